package clicks

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/metrics"
)

// Summary is the little that is needed of Data to find a stored run and to describe its protocol.
type Summary struct {
	Stats                 click.Stats
	Fields                []Field // without Codes and Sets
	Timed                 bool
	ValidCases, TestCases int
	TestClicks            int
	ColdUsers             int            // test examples whose user has no training event
	ColdEvents            int            // held-out events whose item has none
	Popularity            metrics.Values // of click.Popularity on the test examples
	// Hashes of all that a model reads, and of the held-out examples alone.
	Hash, CasesHash string
}

// Summarise counts and hashes the data.
func Summarise(d *Data) (Summary, error) {
	s := Summary{Stats: d.Stats, Timed: d.Timed, ValidCases: len(d.Valid), TestCases: len(d.Test)}
	for _, e := range d.Test {
		if e.Clicked {
			s.TestClicks++
		}
		if int(d.User[e.Event]) > d.Users {
			s.ColdUsers++
		}
	}
	for _, item := range d.Item[1:] {
		if d.Known(item) == 0 {
			s.ColdEvents++
		}
	}
	s.CasesHash = engine.HashOf(func(w io.Writer) {
		_, _ = fmt.Fprintf(w, "%q %q", d.UserIDs, d.ItemIDs)
		engine.WriteInts(w, d.User)
		writeExamples(w, d.Valid)
		writeExamples(w, d.Test)
	})
	s.Hash = engine.HashOf(func(w io.Writer) {
		_, _ = fmt.Fprintf(w, "%s %q %v %v %v %v", s.CasesHash, d.Titles(), d.Newest, d.Labelled, d.Popular, d.Sessions)
		engine.WriteInts(w, d.Item, d.Session, d.Before, d.Clicks.Ends, d.Clicks.Events)
		engine.WriteInts(w, d.Time)
		writeExamples(w, d.Train)
		for _, f := range d.Fields {
			s.Fields = append(s.Fields, Field{Name: f.Name, Of: f.Of, Ahead: f.Ahead, Values: f.Values})
			_, _ = fmt.Fprintf(w, "%q %s %v %v %v", f.Name, f.Of, f.Ahead, f.Values, f.Sets)
			engine.WriteInts(w, f.Codes)
		}
	})
	popular := &Model{counter: click.Popularity{}}
	answers, err := popular.Answer(countedWeights(popular.counter, d), d, d.Test)
	if err != nil {
		return s, err
	}
	s.Popularity, err = metrics.OfClicks(answers)
	return s, err
}

func writeExamples(w io.Writer, examples []Example) {
	events, items, clicked := make([]int32, len(examples)), make([]int32, len(examples)), make([]bool, len(examples))
	for i, e := range examples {
		events[i], items[i], clicked[i] = e.Event, e.Item, e.Clicked
	}
	engine.WriteInts(w, events, items)
	_ = binary.Write(w, binary.LittleEndian, clicked)
}
