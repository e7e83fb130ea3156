package fingerprint

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// CopyProgram copies the running program into dir, for later or for another machine: GoNB overwrites a cell's
// executable and source at the next cell. Run with env, the copy gives the same fingerprints as this program.
func CopyProgram(dir string) (path string, env []string, err error) {
	p, err := running()
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(dir, "executable")
	if err := copyWithTime(executable(), path); err != nil || p.cellDir == "" {
		return path, nil, err
	}
	cellDir := filepath.Join(dir, filepath.Base(p.cellDir))
	files, err := os.ReadDir(p.cellDir)
	for _, file := range files {
		if strings.HasSuffix(file.Name(), ".go") {
			err = errors.Join(err, copyWithTime(filepath.Join(p.cellDir, file.Name()), filepath.Join(cellDir, file.Name())))
		}
	}
	return path, []string{"GONB_TMP_DIR=" + cellDir}, err
}

// copyWithTime keeps the time, by which source that is newer than its executable is told.
func copyWithTime(from, to string) error {
	info, statErr := os.Stat(from)
	content, readErr := os.ReadFile(from)
	if err := errors.Join(statErr, readErr, os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, info.Mode().Perm()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
