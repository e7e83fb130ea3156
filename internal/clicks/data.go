// Package clicks trains and evaluates click models: it turns a log into examples, lays them out in batches, and scores them.
package clicks

import (
	"slices"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/ranking"
)

// Field is a column of ids, numbered from the training events alone. A value that training never saw is 0.
type Field struct {
	Name   string
	Of     click.Owner
	Ahead  bool // it is known before the click
	Values int
	Sets   engine.Sets
	Codes  []int32 // by item, user or event
}

// Schema is all that a trained model must know of its data to read a new history.
type Schema struct {
	Fields          []Field
	Timed, Sessions bool // whether the log has times, and session ids
}

// Events are the rows of a log that the task uses. They count from 1; element 0 of each column is padding.
type Events struct {
	User, Item []int32
	Time       []int64 // Unix milliseconds; nil without times
	Session    []int32 // nil without session ids
	Before     []int32 // how many of the user's Clicks came strictly before
	Row        []int32 // in the log
}

// Example asks whether an item was clicked at an event, whose history and context it has.
type Example struct {
	Event   int32
	Item    int32 // 0 in training for a negative that each epoch draws anew
	Clicked bool
}

// Data is a log split for the click task. Users and items with training events are numbered first.
type Data struct {
	Schema
	Events
	nextitem.Names
	Users, Items int // those with training events
	Stats        click.Stats

	Clicks             ranking.Histories // each user's events that a model may read, as events, not items
	Train, Valid, Test []Example         // in the order of their events
	Newest             int               // if above 0, a history has at most so many clicks
	Labelled           int               // if above 0, only so many of a user's newest training clicks give a network labels

	// Of the clicks among the training events, hidden ones too: all items, and each user's, sorted.
	Clicked ranking.Histories
	Popular bool // negatives are drawn by popularity
}

// History is a view of the clicks that came strictly before an event, oldest first.
func (d *Data) History(event int32) []int32 {
	history := slices.Clip(d.Clicks.Of(d.User[event])[:d.Before[event]])
	if d.Newest > 0 {
		return newest(history, d.Newest)
	}
	return history
}

func newest(history []int32, count int) []int32 { return history[max(0, len(history)-count):] }

// Saved is the schema without what only the log's own events and held-out rows need.
func (d *Data) Saved() *Schema {
	saved := d.Schema
	saved.Fields = slices.Clone(saved.Fields)
	for i := range saved.Fields {
		f := &saved.Fields[i]
		f.Codes = f.Codes[:savedRows(f.Of, d.Users, d.Items)]
	}
	return &saved
}

// Fits is false for the schema of a damaged file.
func (s *Schema) Fits(users, items int) bool {
	return !slices.ContainsFunc(s.Fields, func(f Field) bool { return len(f.Codes) != savedRows(f.Of, users, items) })
}

func savedRows(of click.Owner, users, items int) int {
	return map[click.Owner]int{click.OfItem: items + 1, click.OfUser: users + 1}[of]
}

// Counts returns how often each item was clicked in training, and how often it was, or is expected to be, shown.
func (d *Data) Counts() (clicked, shown []float64) {
	clicked, shown = make([]float64, d.Items+1), make([]float64, d.Items+1)
	for _, e := range d.Train {
		if shown[e.Item]++; e.Clicked {
			clicked[e.Item]++
		}
	}
	drawn := shown[0]
	for item := 1; item <= d.Items; item++ {
		if d.Popular {
			shown[item] += drawn * clicked[item] / float64(len(d.Clicked.Events))
		} else {
			shown[item] += drawn / float64(d.Items)
		}
	}
	shown[0] = 0
	return clicked, shown
}

// Known is the item, or 0 if training never saw it.
func (d *Data) Known(item int32) int32 {
	if int(item) > d.Items {
		return 0
	}
	return item
}
