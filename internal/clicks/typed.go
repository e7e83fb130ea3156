package clicks

import (
	"slices"

	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/ranking"
)

// typedPause is the time between the clicks of a typed-in history, in milliseconds.
const typedPause = 60_000

// Typed makes data of typed-in histories, each with an example for every item from 1 to items. The clicks are a minute
// apart, in one session, and have no context.
func Typed(schema Schema, items int, questions ...ranking.Question) (*Data, []Example) {
	d := &Data{Schema: schema, Items: items, Events: Events{User: []int32{0}, Item: []int32{0}, Time: []int64{0}, Before: []int32{0}}}
	var examples []Example
	histories, users := make([][]int32, len(questions)), []int32{0}
	for i, question := range questions {
		for before, item := range slices.Concat(question.History, []int32{0}) { // the last event is the request
			histories[i] = append(histories[i], int32(len(d.User)))
			d.User, d.Item = append(d.User, int32(i+1)), append(d.Item, item)
			d.Time, d.Before = append(d.Time, int64(before)*typedPause), append(d.Before, int32(before))
		}
		for item := range int32(items) {
			examples = append(examples, Example{Event: int32(len(d.User) - 1), Item: item + 1})
		}
		users = append(users, question.User)
	}
	d.Clicks, d.Session = ranking.NewHistories(len(d.User)-1, histories...), make([]int32, len(d.User))
	d.Fields = slices.Clone(schema.Fields)
	for i := range d.Fields {
		switch f := &d.Fields[i]; f.Of {
		case click.OfEvent:
			f.Codes = make([]int32, len(d.User))
		case click.OfUser:
			f.Codes = lookUp(f.Codes, users)
		case click.OfItem:
		}
	}
	return d, examples
}
