package store

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// usedVariable names a file to which programs add the key of each result that they use.
const usedVariable = "RECNB_USED_KEYS"

// Used returns the results that are found or computed while work runs, here or by the programs that it starts.
func (s *Store) Used(work func() error) ([]Entry, error) {
	list, err := os.CreateTemp("", "recnb-used")
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = os.Remove(list.Name()), os.Unsetenv(usedVariable) }()
	if err := errors.Join(list.Close(), os.Setenv(usedVariable, list.Name())); err != nil {
		return nil, err
	}
	if err := work(); err != nil {
		return nil, err
	}
	keys, readErr := os.ReadFile(list.Name())
	entries, listErr := s.List()
	return slices.DeleteFunc(entries, func(e Entry) bool { return !strings.Contains(string(keys), e.Key) }), errors.Join(readErr, listErr)
}

func noteUse(key string) error {
	path := os.Getenv(usedVariable)
	if path == "" {
		return nil
	}
	list, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return unlessMissing(err) // nobody is listening any more
	}
	_, err = fmt.Fprintln(list, key)
	return errors.Join(err, list.Close())
}
