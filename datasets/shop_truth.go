package datasets

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// Truth is what the simulated shop knows and its log does not say.
// Events and indices are those of the same Source's Load, filters included.
type Truth struct {
	Log      *Log
	Settings ShopSettings

	Chance   []float32 // by event: the true probability of a click
	Interest Field     // by event: the category being browsed
	Tastes   Fields    // by user index: the favoured "brand" and "price"
	Habits   []Habit   // by user index

	Pairs []Pair // empty where Complements is 0
	// Dayparts gives each category's value of the context field "daypart" in which it sells best.
	// It is empty where TimeEffect is 0.
	Dayparts map[string]string
	// Noise names the fields that affect nothing at any setting.
	Noise []string
}

// Habit is a shopper's chances that a visit ends in each behaviour. They add up to 1.
type Habit struct{ View, Favourite, Cart, Buy float64 }

// Pair is a planted pair of item indices: buying Trigger makes a shopper want Complement next.
type Pair struct{ Trigger, Complement int32 }

// Truth simulates the shop again and returns what lies behind its log. It fails for real data.
func (s Source) Truth() (*Truth, error) {
	shop, simulated := s.origin.(shopOrigin)
	if !simulated {
		return nil, fmt.Errorf("%s is not the simulated shop, so its truth is unknown", s.Name())
	}
	if err := checkShop(shop.settings); err != nil {
		return nil, err
	}
	l, h := simulate(shop.settings)
	l, kept, err := applyFilters(l, s.filters)
	if err != nil {
		return nil, err
	}
	for _, events := range kept {
		h.chance, h.browsing = pick(h.chance, events), pick(h.browsing, events)
	}
	t := &Truth{
		Log: l, Settings: shop.settings, Chance: h.chance, Habits: []Habit{{}}, Dayparts: map[string]string{},
		Noise: append([]string{"colour", "tags", "gender", "region"}, l.Context[1:].Names()...),
		Tastes: Fields{
			trait("brand", l.Users, h.shoppers, func(p *shopper) string { return brands[p.brand] }),
			trait("price", l.Users, h.shoppers, func(p *shopper) string { return priceBands[p.price] }),
		},
	}
	interest := column{codes: h.browsing}
	for _, d := range departments {
		interest.ids = append(interest.ids, d.category)
		if t.Settings.TimeEffect > 0 {
			t.Dayparts[d.category] = dayparts[d.daypart]
		}
	}
	t.Interest = interest.field("interest")
	for _, id := range l.Users.ids {
		t.Habits = append(t.Habits, h.shoppers[place(id)].habit)
	}
	for i, id := range l.Items.ids {
		complement, found := l.Items.Index(fmt.Sprint(h.stock.complement(place(id)) + 1))
		if found && t.Settings.Complements > 0 {
			t.Pairs = append(t.Pairs, Pair{int32(i + 1), complement})
		}
	}
	return t, nil
}

// BestAUC is the AUC of the true click probabilities on the given events, or on all for nil.
// No model can expect more. It is NaN unless the events have both labels.
func (t *Truth) BestAUC(events []int32) float64 {
	if events == nil {
		events = historyOrder(t.Log, nil)
	}
	if len(events) == 0 {
		return math.NaN()
	}
	scores, labels := make([]float64, len(events)), pick(t.Log.Label, events)
	for i, event := range events {
		scores[i] = float64(t.Chance[event])
	}
	stat.SortWeightedLabeled(scores, labels, nil)
	hits, falseAlarms, _ := stat.ROC(nil, scores, labels, nil)
	return integrate.Trapezoidal(falseAlarms, hits)
}
