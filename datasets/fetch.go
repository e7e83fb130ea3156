package datasets

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/display"
)

// FetchAll downloads the catalogue's files that the data folder lacks, so that no later step needs the network.
// It says where to get a data set whose host asks for an account. One failure does not stop the others.
func FetchAll() error {
	var sources []Source
	for _, listed := range catalogue() {
		sources = append(sources, listed.Source)
	}
	return fetchEach(sources)
}

func fetchEach(sources []Source) error {
	root, err := config.DataDir()
	if err != nil {
		return err
	}
	var failures []error
	for _, source := range sources {
		if set, byHand := source.origin.(inDataFolder); byHand {
			if _, err := set.find(); err != nil {
				display.Notice(err.Error())
			}
		}
		p, isPublished := source.origin.(published)
		if !isPublished {
			continue
		}
		dir := filepath.Join(root, p.folder)
		switch lacking := slices.IndexFunc(p.files, func(f publishedFile) bool {
			path, err := f.find(dir)
			return path == "" && err == nil && (!f.optional || !p.byHand)
		}); {
		case lacking < 0:
			display.Notice(fmt.Sprintf("%s is in %s.", p.title, dir))
		case p.byHand:
			display.Notice(fmt.Sprintf("%s must be fetched by hand: get %s from %s and put it in %s.", p.title, p.files[lacking].name, p.url, dir))
		default:
			if err := p.download(dir); err != nil {
				failures = append(failures, fmt.Errorf("%s was not downloaded from %s: %w", p.title, p.url, err))
			}
		}
	}
	return errors.Join(failures...)
}
