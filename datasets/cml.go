package datasets

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// cmlBehaviours spells out the behaviours that CML's file names shorten.
var cmlBehaviours = map[string]string{"pv": "view", "fav": "favourite"}

// readCML reads a matrix of users by items for each behaviour, train_mat_BEHAVIOUR.pkl, whose values are Unix times, and then
// the matrix of test purchases, which has no times.
func readCML(paths []string) (*Log, error) {
	train, test := table{file: EventsFile}, table{file: TestFile}
	last := len(paths) - 1
	for _, path := range paths[:last] {
		behaviour := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "train_mat_"), ".pkl")
		if err := train.addMatrix(path, cmp.Or(cmlBehaviours[behaviour], behaviour), "user", "item", "behaviour", "time"); err != nil {
			return nil, err
		}
	}
	if err := test.addMatrix(paths[last], "buy", "user", "item", "behaviour"); err != nil {
		return nil, err
	}
	if err := train.join(&test, Test); err != nil {
		return nil, err
	}
	l, err := train.finish()
	if err != nil {
		return nil, err
	}
	validateOnNewest(l)
	return l, nil
}

// addMatrix adds each entry as a row of its user, item, behaviour and value, or as many of these as the header names.
func (t *table) addMatrix(path, behaviour string, header ...string) error {
	if t.header == nil {
		if err := t.setHeader(0, header); err != nil {
			return err
		}
	}
	return input{path: path}.withBytes(func(c content) error {
		entries, err := readSparse(c)
		if err != nil {
			return err
		}
		spell := func(n int64) string { return strconv.FormatInt(n, 10) }
		for i, e := range entries {
			if err := t.addRow(i+1, []string{spell(e.row), spell(e.column), behaviour, spell(e.value)}[:len(header)]); err != nil {
				return fmt.Errorf("with each entry as a line, %w", err)
			}
		}
		return t.check()
	})
}
