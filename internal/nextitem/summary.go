package nextitem

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/ranking"
)

// Summary is the little that is needed of Data to find a stored run and to describe its protocol.
type Summary struct {
	Sizes
	Stats                 ranking.Stats
	UsersRepeat           bool
	ValidCases, TestCases int
	// Of the test cases: those whose user or target has no training event, and those whose target is a repeat.
	ColdUsers, ColdTargets, RepeatedTargets int
	// The most supplied negatives that a test case has, and the test cases that have none.
	MostSupplied, Unsupplied int
	// Behaviours has the target first. It is nil on the next-item task.
	Behaviours []BehaviourCounts
	// Hashes of what training reads, of what evaluation reads, and of the cases with their candidates.
	TrainingHash, EvaluationHash, CasesHash string
}

// Summarise counts and hashes the data.
func Summarise(d *Data) (Summary, error) {
	s := Summary{Sizes: d.Sizes, Stats: d.Stats, UsersRepeat: d.UsersRepeat, ValidCases: len(d.Valid), TestCases: len(d.Test)}
	s.Behaviours = d.countBehaviours()
	supplied := SampledNegatives(d, Rules{Supplied: true})
	for _, c := range d.Test {
		if d.Supplied == nil || len(supplied(c)) == 0 {
			s.Unsupplied++
		} else {
			s.MostSupplied = max(s.MostSupplied, len(supplied(c)))
		}
		if int(c.User) > d.Users {
			s.ColdUsers++
		}
		if d.Target(c) == 0 {
			s.ColdTargets++
		} else if slices.Contains(d.Taken(c, Rules{}), d.Target(c)) {
			s.RepeatedTargets++
		}
	}
	s.TrainingHash = engine.HashOf(func(w io.Writer) {
		_, _ = fmt.Fprintf(w, "%q %q %q %v", d.UserIDs[:d.Users+1], d.ItemIDs, d.Titles(), d.UsersRepeat)
		engine.WriteInts(w, d.Train.Ends, d.Train.Events, d.Kinds)
		for _, c := range d.checkedCases() {
			question := d.Question(c)
			engine.WriteInts(w, []int32{question.User, d.Target(c)}, question.History, d.Taken(c, Rules{}))
		}
	})
	s.CasesHash = engine.HashOf(func(w io.Writer) {
		_, _ = fmt.Fprintf(w, "%q %q %v %v", d.UserIDs, d.ItemIDs, d.Valid, d.Test)
		_ = binary.Write(w, binary.LittleEndian, d.Auxiliary)
		engine.WriteInts(w, d.All.Ends, d.All.Events, d.Counts)
		engine.WriteInts(w, d.Supplied...)
	})
	s.EvaluationHash = engine.HashOf(func(w io.Writer) {
		_, _ = fmt.Fprint(w, s.CasesHash, d.Newest)
		_ = binary.Write(w, binary.LittleEndian, d.Hidden)
	})
	return s, nil
}
