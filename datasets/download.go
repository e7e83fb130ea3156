package datasets

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/display"
)

// The catalogue's largest download has 6 MB, so each is held and checked in memory.
const (
	maxDownloadBytes = 64 << 20
	downloadTimeout  = 10 * time.Minute
)

func (p published) urlOf(f publishedFile) string {
	if p.archiveMD5 != "" || p.byHand {
		return p.url
	}
	return p.url + f.name
}

// download puts the files that dir lacks there, each one checked and whole. It replaces none.
func (p published) download(dir string) error {
	if p.byHand {
		return errors.New("its host asks for an account")
	}
	if config.Offline() {
		return errors.New("RECNB_OFFLINE is set")
	}
	get := func(f publishedFile) ([]byte, error) { return fetch(p.urlOf(f)) }
	if p.archiveMD5 != "" {
		archive, err := fetchArchive(p.url, p.archiveMD5)
		if err != nil {
			return err
		}
		get = func(f publishedFile) ([]byte, error) { return fs.ReadFile(archive, p.folder+"/"+f.name) }
	}
	for _, f := range p.files {
		target := filepath.Join(dir, f.name)
		if _, err := os.Lstat(target); err == nil {
			continue
		}
		content, err := get(f)
		if err != nil {
			return err
		}
		if sum := fmt.Sprintf("%x", sha256.Sum256(content)); f.sha256 != "" && sum != f.sha256 {
			return fmt.Errorf("the checksum of %s is %s, not %s", f.name, sum, f.sha256)
		}
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if err := renameio.WriteFile(target, content, 0o644); err != nil {
			return err
		}
	}
	display.Notice(fmt.Sprintf("%s is now in %s. Credit: %s. Terms: %s.", p.title, dir, p.credit, p.terms))
	return nil
}

func fetchArchive(url, wantMD5 string) (*zip.Reader, error) {
	content, err := fetch(url)
	if err != nil {
		return nil, err
	}
	if sum := fmt.Sprintf("%x", md5.Sum(content)); sum != wantMD5 {
		return nil, fmt.Errorf("the checksum of %s is %s, not %s", path.Base(url), sum, wantMD5)
	}
	return zip.NewReader(bytes.NewReader(content), int64(len(content)))
}

func fetch(url string) ([]byte, error) {
	response, err := (&http.Client{Timeout: downloadTimeout}).Get(url)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	progress := display.NewProgress("Downloading " + path.Base(url))
	defer progress.Close("")
	var content bytes.Buffer
	for content.Len() <= maxDownloadBytes {
		if _, err := io.CopyN(&content, response.Body, 64<<10); errors.Is(err, io.EOF) {
			return content.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
		done := 0.0
		if response.ContentLength > 0 {
			done = float64(content.Len()) / float64(response.ContentLength)
		}
		progress.Update(done, fmt.Sprintf("%.1f MB", float64(content.Len())/1e6))
	}
	return nil, fmt.Errorf("the server sent more than %d MiB", maxDownloadBytes>>20)
}
