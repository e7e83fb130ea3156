package datasets

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/recnb/recnb/internal/store"
)

// ShopSettings are the knobs of the simulated shop. The comments give the defaults;
// zero turns a mechanism off, unless they say otherwise. Strengths are added to the log-odds of a click.
type ShopSettings struct {
	Seed     uint64 // 1
	Shoppers int    // 2000
	Items    int    // 576: twelve categories of six products by eight brands
	Visits   int    // 30: the mean number of items that a shopper clicks

	LongTail float64 // 0.7: the item of rank r is shown in proportion to r^-LongTail
	Quality  float64 // 0.4: the standard deviation of the items' own appeal
	Repeats  float64 // 0.02: how often an item already visited is shown, relative to a new one

	Taste        float64 // 1.2: the strength of the lasting taste for one brand; a price band has half
	Interests    int     // 3: how many categories a shopper cares about at a time; at least 1
	Interest     float64 // 1.5: the strength of those categories
	Focus        float64 // 2: the further strength of the one being browsed, which is also shown more
	Drift        float64 // 0.05: the chance, after a visit, that the browsed interest moves on to the next category
	Demographics float64 // 0.7: the chance that age sets the first interest, and that budget sets the price band

	SessionLength float64 // 5: mean visits per session; a session browses one interest. 1 turns sessions off
	Memory        float64 // 24: after a break of h hours, the last interest is resumed with chance exp(-h/Memory)
	TimeEffect    float64 // 1: the strength of a category in its own part of the day

	Complements float64 // 0.9: the chance that a bought item's complement is shown, and wanted, next
	Habits      float64 // 1: how much shoppers differ in their chances to favourite, cart and buy
	StrayViews  float64 // 0: the share of views that are logged on a random item; 1 makes that behaviour pure noise
	NoiseFields int     // 5: context fields that affect nothing
}

func defaultShop() ShopSettings {
	return ShopSettings{
		Seed: 1, Shoppers: 2000, Items: 576, Visits: 30,
		LongTail: 0.7, Quality: 0.4, Repeats: 0.02,
		Taste: 1.2, Interests: 3, Interest: 1.5, Focus: 2, Drift: 0.05, Demographics: 0.7,
		SessionLength: 5, Memory: 24, TimeEffect: 1,
		Complements: 0.9, Habits: 1, NoiseFields: 5,
	}
}

// Shop is a simulated shop, in which every pattern is planted and [Source.Truth] knows it.
// Each event is an impression. A clicked one is a visit, and carries the deepest behaviour
// reached: view, favourite, cart or buy. The changes are applied to the default settings.
func Shop(changes ...func(*ShopSettings)) Source {
	settings := defaultShop()
	for _, change := range changes {
		change(&settings)
	}
	return Source{origin: shopOrigin{settings}}
}

type shopOrigin struct{ settings ShopSettings }

func (o shopOrigin) name() string {
	var changed []string
	defaults := knobs(defaultShop())
	for i, knob := range knobs(o.settings) {
		if knob != defaults[i] {
			changed = append(changed, knob.Name+"="+knob.Value)
		}
	}
	if changed == nil {
		return "Simulated shop"
	}
	return "Simulated shop (" + strings.Join(changed, ", ") + ")"
}

func (o shopOrigin) locate() (located, error) {
	return located{
		inputs: knobs(o.settings),
		code:   simulate,
		read: func() (*Log, error) {
			l, _ := simulate(o.settings)
			return l, nil
		},
		about: []fact{simulatedFact()},
	}, checkShop(o.settings)
}

func simulatedFact() fact { return fact{"Kind", "simulated: its results say nothing about real data"} }

func knobs(s ShopSettings) []store.Part {
	var parts []store.Part
	for field, value := range reflect.ValueOf(s).Fields() {
		parts = append(parts, store.Part{Name: field.Name, Value: fmt.Sprint(value)})
	}
	return parts
}

func checkShop(s ShopSettings) error {
	for _, knob := range []struct {
		name             string
		value, low, high float64
	}{
		{"Shoppers", float64(s.Shoppers), 1, 1e6},
		{"Items", float64(s.Items), 2 * float64(len(departments)), 1e7},
		{"Visits", float64(s.Visits), minVisits, float64(s.Items / 2)},
		{"Shoppers times Visits", float64(s.Shoppers) * float64(s.Visits), 1, 5e6},
		{"LongTail", s.LongTail, 0, 2}, {"Quality", s.Quality, 0, 2}, {"Repeats", s.Repeats, 0, 1},
		{"Taste", s.Taste, 0, 10}, {"Interests", float64(s.Interests), 1, float64(len(departments))},
		{"Interest", s.Interest, 0, 10}, {"Focus", s.Focus, 0, 10}, {"Drift", s.Drift, 0, 1},
		{"Demographics", s.Demographics, 0, 1}, {"SessionLength", s.SessionLength, 1, 1000},
		{"Memory", s.Memory, 0, 1e6}, {"TimeEffect", s.TimeEffect, 0, 10},
		{"Complements", s.Complements, 0, 1}, {"Habits", s.Habits, 0, 5}, {"StrayViews", s.StrayViews, 0, 1},
		{"NoiseFields", float64(s.NoiseFields), 0, 100},
	} {
		if within := knob.value >= knob.low && knob.value <= knob.high; !within {
			return fmt.Errorf("the shop's %s is %.10g; it must be from %.0f to %.0f", knob.name, knob.value, knob.low, knob.high)
		}
	}
	return nil
}
