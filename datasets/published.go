package datasets

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/display"
	"github.com/recnb/recnb/internal/store"
)

// published is a data set of the catalogue.
type published struct {
	title, folder string
	credit, terms string
	url           string // of a zip archive, or else of the folder that holds the files
	archiveMD5    string // the makers publish no other sum
	byHand        bool   // url is a page for people
	hasSplit      bool
	// Optional files come first: a download that is cut short must not look complete.
	files []publishedFile
	read  func(paths []string) (*Log, error) // one path per file; "" for an absent optional one
}

type publishedFile struct {
	name, sha256 string
	optional     bool   // titles, attributes and candidates
	standIn      string // the pattern of a table, perhaps gzipped, that may take its place
}

func (p published) name() string { return p.title }

func (p published) locate() (located, error) {
	root, err := config.DataDir()
	if err != nil {
		return located{}, err
	}
	dir := filepath.Join(root, p.folder)
	paths := make([]string, len(p.files))
	for i, f := range p.files {
		if paths[i], err = f.find(dir); err != nil {
			return located{}, err
		}
		if paths[i] != "" || f.optional {
			continue
		}
		if err := p.download(dir); err != nil {
			return located{}, fmt.Errorf("%w: %s needs the file %s in %s; get it from %s (not downloaded: %w)",
				ErrMissing, p.title, f.name, config.Shown(dir), p.urlOf(f), err)
		}
		return p.locate()
	}
	return p.describe(paths)
}

// describe hashes the files, and notes each way in which they are not the published ones.
func (p published) describe(paths []string) (located, error) {
	data := located{code: p.read, about: []fact{{"Credit", p.credit}, {"Terms", p.terms}}}
	var departures []string
	for i, f := range p.files {
		if paths[i] == "" {
			departures = append(departures, f.name+" is absent, so what it holds is too")
			continue
		}
		sum, err := hashContent(paths[i])
		if err != nil {
			return located{}, err
		}
		part := store.Part{Name: "content of " + f.name, Value: sum}
		if found := filepath.Base(paths[i]); found != f.name {
			part.Name = "content of the table in place of " + f.name
			departures = append(departures, found+" is read in place of "+f.name)
		} else if f.sha256 != "" && sum != f.sha256 {
			departures = append(departures, f.name+" differs from the published file")
		}
		data.inputs = append(data.inputs, part)
	}
	note := strings.Join(departures, "; ")
	if note != "" {
		data.about = append(data.about, fact{"Files", note})
	}
	data.read = func() (*Log, error) {
		if note != "" {
			display.Notice(p.title + ": " + note + ".")
		}
		return p.read(paths)
	}
	return data, nil
}

// find returns the path of the file or of its stand-in, or "" if dir has neither.
func (f publishedFile) find(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	var standIns []string
	for _, entry := range entries {
		if entry.Name() == f.name {
			return filepath.Join(dir, f.name), nil
		}
		if fits, _ := filepath.Match(f.standIn, strings.TrimSuffix(strings.ToLower(entry.Name()), ".gz")); fits {
			standIns = append(standIns, entry.Name())
		}
	}
	switch len(standIns) {
	case 0:
		return "", nil
	case 1:
		return filepath.Join(dir, standIns[0]), nil
	default:
		return "", fmt.Errorf("%s has no %s and several tables that could take its place (%s); keep one",
			dir, f.name, strings.Join(standIns, ", "))
	}
}
