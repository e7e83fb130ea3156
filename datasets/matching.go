package datasets

import (
	"fmt"
	"slices"

	"github.com/recnb/recnb/internal/store"
)

// MatchingFields is a simulated log of impressions with one planted pair of fields. The item and the context fields
// "field 1", "field 2" and so on, count in all, each take one of 20 values at random. An impression is clicked exactly if
// its "field 3" equals "field 1" of one of the user's last 8 clicks. A user's first 8 impressions are all clicked.
func MatchingFields(count int) Source { return Source{origin: matchingFields(count)} }

type matchingFields int

func (m matchingFields) name() string { return fmt.Sprintf("Simulated matching of %d fields", int(m)) }

func (m matchingFields) locate() (located, error) {
	if m < 4 || m > 100 {
		return located{}, fmt.Errorf("MatchingFields takes from 4 to 100 fields, not %d", int(m))
	}
	return located{
		inputs: []store.Part{{Name: "fields", Value: fmt.Sprint(int(m))}},
		code:   simulateMatching,
		read:   func() (*Log, error) { return simulateMatching(int(m)), nil },
		about:  []fact{simulatedFact()},
	}, nil
}

func simulateMatching(fields int) *Log {
	const users, impressions, values, memory = 200, 300, 20, 8
	l, random := &Log{Users: numbered(users), Items: numbered(values)}, stream(1, 0)
	for f := 1; f < fields; f++ {
		l.Context = append(l.Context, Field{Name: fmt.Sprint("field ", f), Values: numbered(values), Ahead: true})
	}
	for user := range int32(users) {
		var remembered []int32
		for range impressions {
			event := l.Len()
			l.User, l.Item = append(l.User, user+1), append(l.Item, 1+random.Int32N(values))
			for f := range l.Context {
				l.Context[f].Codes = append(l.Context[f].Codes, 1+random.Int32N(values))
			}
			clicked := len(remembered) < memory || slices.Contains(remembered[len(remembered)-memory:], l.Context[2].Codes[event])
			if l.Label = append(l.Label, clicked); clicked {
				remembered = append(remembered, l.Context[0].Codes[event])
			}
		}
	}
	return l
}
