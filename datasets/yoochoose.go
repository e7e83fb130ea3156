package datasets

import "fmt"

// readYoochoose reads the training and the test file, and sets the last day of training aside for validation.
func readYoochoose(paths []string) (*Log, error) {
	t, _, err := readSplit(paths[0], fileOptions{split: SplitFiles{Test: paths[1]}})
	if err != nil {
		return nil, err
	}
	if t.times.micros == nil {
		return nil, fmt.Errorf("%s: there is no time column", paths[0])
	}
	l, err := t.finish()
	if err != nil {
		return nil, err
	}
	var end int64
	for event, part := range l.Supplied {
		if part == Train {
			end = max(end, l.Time[event])
		}
	}
	for session := int32(1); int(session) <= l.Users.Len(); session++ {
		if from, to := l.Span(session); l.Supplied[to-1] == Train && l.Time[to-1] >= end-dayMillis {
			for event := from; event < to; event++ {
				l.Supplied[event] = Valid
			}
		}
	}
	return l, nil
}
