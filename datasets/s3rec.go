package datasets

import (
	"bufio"
	"encoding/json"
	"slices"
	"strconv"
)

// readS3Rec reads the two files of a data set prepared for S3-Rec: attributes by item, and histories.
func readS3Rec(paths []string) (*Log, error) {
	l, err := readFile(paths[1])
	if err != nil || paths[0] == "" {
		return l, err
	}
	var attributes map[string][]int
	if err := withText(paths[0], func(text *bufio.Reader) error { return json.NewDecoder(text).Decode(&attributes) }); err != nil {
		return nil, err
	}
	l.ItemFields = Fields{attribute("attribute", l.Items, func(id string) (values []string) {
		// LastFM lists a tag once for each user who gave it.
		for _, number := range slices.Compact(slices.Sorted(slices.Values(attributes[id]))) {
			values = append(values, strconv.Itoa(number))
		}
		return values
	})}
	return l, nil
}

// readLastFM reads attributes, candidates and histories.
func readLastFM(paths []string) (*Log, error) {
	l, err := readS3Rec([]string{paths[0], paths[2]})
	if err != nil || paths[1] == "" {
		return l, err
	}
	return l, addCandidates(l, paths[1])
}
