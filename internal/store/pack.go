package store

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// A pack is a zip archive of an index and, as KEY/NAME, the files of each result.
const (
	indexFile     = "recnb-pack.json"
	maxIndexBytes = 64 << 20
	maxPackBytes  = 16 << 30 // unpacked
)

// packedKinds leaves out logs, tasks and graphs, which are copies of the data and quick to make again.
var packedKinds = []string{"run", "scores"}

var plainName = regexp.MustCompile(`^\w[\w.-]{0,99}$`)

type packIndex struct {
	Format  int
	Smoke   bool // keys do not tell smoke results from real ones
	Results []packedResult
}

type packedResult struct {
	Step  Step
	Files []string
}

func (s *Store) isSmoke() bool { return filepath.Base(s.dir) == smokeFolder }

// Pack writes the runs and scores among the entries as one file for Import, and returns them.
func (s *Store) Pack(out io.Writer, entries []Entry) ([]Entry, error) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		return e.Step.Volatile != "" || !slices.Contains(packedKinds, e.Step.Kind)
	})
	archive, index := zip.NewWriter(out), packIndex{Format: Format, Smoke: s.isSmoke()}
	for _, entry := range entries {
		files, err := os.ReadDir(entry.Path(""))
		if err != nil {
			return nil, err
		}
		result := packedResult{Step: entry.Step}
		for _, file := range files {
			member, err := archive.Create(entry.Key + "/" + file.Name())
			if err == nil {
				err = entry.Read(file.Name(), func(in io.Reader) error { return copyAll(member, in) })
			}
			if err != nil {
				return nil, err
			}
			result.Files = append(result.Files, file.Name())
		}
		index.Results = append(index.Results, result)
	}
	member, err := archive.Create(indexFile)
	if err != nil {
		return nil, err
	}
	return entries, errors.Join(json.NewEncoder(member).Encode(index), archive.Close())
}

// Import adds the results of a pack, and returns them. Those that the store had already stay, and are Cached.
// It checks the whole pack before it adds any. Paths come from keys that it computes itself, never from the archive.
func (s *Store) Import(path string) ([]Entry, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole pack: %w", path, err)
	}
	defer func() { _ = archive.Close() }()
	members := packMembers{}
	for _, file := range archive.File {
		members[file.Name] = file
	}
	index, err := members.check(s.isSmoke())
	if err != nil {
		return nil, fmt.Errorf("nothing was imported from %s: %w", path, err)
	}
	var entries []Entry
	for _, result := range index.Results {
		entry, err := s.Get(result.Step, func(w *Work) (err error) {
			for _, name := range result.Files {
				err = errors.Join(err, w.Write(name, func(out io.Writer) error { return members.copy(out, result.Step.Key()+"/"+name) }))
			}
			return err
		})
		if err != nil {
			return entries, err
		}
		s.release(entry.Key) // or a large pack would hold a descriptor for each result
		entries = append(entries, entry)
	}
	return entries, nil
}

// packMembers is an archive's files by name.
type packMembers map[string]*zip.File

// copy fails if the member's size or checksum is not what the archive declares.
func (m packMembers) copy(out io.Writer, name string) error {
	in, err := m[name].Open()
	if err == nil {
		err = errors.Join(copyAll(out, in), in.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (m packMembers) index() (index packIndex, err error) {
	file := m[indexFile]
	if file == nil || file.UncompressedSize64 > maxIndexBytes {
		return index, fmt.Errorf("a pack has a %s of at most %d MiB", indexFile, maxIndexBytes>>20)
	}
	var text bytes.Buffer
	if err := m.copy(&text, indexFile); err != nil {
		return index, err
	}
	return index, json.Unmarshal(text.Bytes(), &index)
}

// check returns the index, once every result in it is known to be whole.
func (m packMembers) check(smoke bool) (packIndex, error) {
	index, err := m.index()
	switch {
	case err != nil:
		return index, err
	case index.Format != Format:
		return index, fmt.Errorf("it has format %d, and this recnb reads format %d", index.Format, Format)
	case index.Smoke != smoke:
		return index, errors.New("it was made with another RECNB_EFFORT")
	}
	var names []string
	room := uint64(maxPackBytes)
	for _, result := range index.Results {
		if step := result.Step; !slices.Contains(packedKinds, step.Kind) || step.Volatile != "" || len(result.Files) == 0 {
			return index, fmt.Errorf("%q is no stored run and no scores", step.Name)
		}
		key := result.Step.Key()
		for _, name := range result.Files {
			file := m[key+"/"+name]
			switch {
			case !plainName.MatchString(name):
				return index, fmt.Errorf("%q is not a plain file name", name)
			case file == nil:
				return index, fmt.Errorf("it lacks the file %s of %q", name, result.Step.Name)
			case file.UncompressedSize64 > room:
				return index, fmt.Errorf("it unpacks to more than %d GiB", maxPackBytes>>30)
			}
			names, room = append(names, file.Name), room-file.UncompressedSize64
		}
	}
	for _, name := range names {
		if err := m.copy(io.Discard, name); err != nil {
			return index, err
		}
	}
	return index, nil
}

func copyAll(out io.Writer, in io.Reader) error {
	_, err := io.Copy(out, in)
	return err
}
