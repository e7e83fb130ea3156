package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/clicks"
)

// history is one user's training items, oldest first, and validation target (0 for none).
type history struct {
	Items  []int32 `json:"items"`
	Target int32   `json:"target"`
}

// exportHistories splits a log as the next-item task does, and leaves out the test events.
func exportHistories(w workload) (json.RawMessage, error) {
	events, err := w.load()
	if err != nil {
		return nil, err
	}
	parts, err := datasets.LeaveOneOut{}.Assign(events)
	if err != nil {
		return nil, err
	}
	users := make([]history, events.Users.Len())
	for event, part := range parts {
		user := &users[events.User[event]-1]
		switch {
		case !events.Positive(event):
		case part == datasets.Train:
			user.Items = append(user.Items, events.Item[event])
		case part == datasets.Valid:
			user.Target = events.Item[event]
		}
	}
	return json.Marshal(users)
}

// examples are columns. A history is a range of clickData.Clicks.
type examples struct {
	User  []int32 `json:"user"`
	Item  []int32 `json:"item"`
	Label []int32 `json:"label"`
	Start []int32 `json:"start"`
	End   []int32 `json:"end"`
}

type clickData struct {
	Items  int      `json:"items"`
	Clicks []int32  `json:"clicks"`
	Train  examples `json:"train"`
	Valid  examples `json:"valid"`
}

// exportExamples gives the click task's training examples, and those by which its curve is validated.
func exportExamples(w workload) (json.RawMessage, error) {
	events, err := w.load()
	if err != nil {
		return nil, err
	}
	data, err := clicks.Prepare(events, datasets.NewestShare{}, clicks.Options{Kept: []string{"item"}})
	if err != nil {
		return nil, err
	}
	out, starts, lengths := clickData{Items: data.Items}, map[int32]int32{}, map[int32]int32{}
	checked := data.CheckedExamples()
	if w.Paced {
		checked = nil
	}
	for _, list := range [][]clicks.Example{data.Train, checked} {
		for _, e := range list {
			lengths[data.User[e.Event]] = max(lengths[data.User[e.Event]], data.Before[e.Event])
		}
	}
	for user := int32(1); int(user) < len(data.UserIDs); user++ {
		starts[user] = int32(len(out.Clicks))
		for _, event := range data.Clicks.Of(user)[:lengths[user]] {
			out.Clicks = append(out.Clicks, data.Known(data.Item[event]))
		}
	}
	columns := func(list []clicks.Example) examples {
		to := examples{[]int32{}, []int32{}, make([]int32, len(list)), []int32{}, []int32{}}
		for i, e := range list {
			user := data.User[e.Event]
			to.User, to.Item = append(to.User, user), append(to.Item, e.Item)
			to.Start, to.End = append(to.Start, starts[user]), append(to.End, starts[user]+data.Before[e.Event])
			if e.Clicked {
				to.Label[i] = 1
			}
		}
		return to
	}
	out.Train, out.Valid = columns(data.Train), columns(checked)
	return json.Marshal(out)
}

// exportAtomicFiles writes a log as RecBole's files, by their suffix. An event's place stands for its time.
func exportAtomicFiles(w workload) (json.RawMessage, error) {
	events, err := w.load()
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	text.WriteString("user_id:token\titem_id:token\trating:float\ttimestamp:float\n")
	for event := range events.Len() {
		first, _ := events.Span(events.User[event])
		fmt.Fprintf(&text, "%d\t%d\t%g\t%d\n", events.User[event], events.Item[event], events.Rating[event], event-first)
	}
	files := map[string]string{"inter": text.String()}
	if w.Task == ratings {
		files["user"] = atomicTable("user_id", events.Users.Len(), events.UserFields)
		files["item"] = atomicTable("item_id", events.Items.Len(), events.ItemFields)
	}
	return json.Marshal(files)
}

func atomicTable(id string, rows int, fields datasets.Fields) string {
	lines := make([]string, rows+1)
	for row := range lines {
		lines[row] = fmt.Sprint(row)
	}
	lines[0] = id + ":token"
	for i, f := range fields {
		kind := "token"
		for row := 1; row <= rows; row++ {
			if lines[row] += "\t" + strings.Trim(fmt.Sprint(f.At(row)), "[]"); len(f.At(row)) > 1 {
				kind = "token_seq"
			}
		}
		lines[0] += fmt.Sprintf("\t%s_%d:%s", id, i, kind)
	}
	return strings.Join(lines, "\n") + "\n"
}
