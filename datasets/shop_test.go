package datasets

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/plots"
)

func smallShop(changes ...func(*ShopSettings)) Source {
	return Shop(append([]func(*ShopSettings){func(s *ShopSettings) { s.Shoppers = 500 }}, changes...)...)
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if inside := got >= low && got <= high; !inside {
		t.Errorf("%s is %.4g, want %g to %g", what, got, low, high)
	}
}

// mean averages numbers, or the truth of conditions.
type mean struct{ sum, n float64 }

func (m *mean) add(x float64) { m.sum, m.n = m.sum+x, m.n+1 }

func (m *mean) count(condition bool) {
	if m.n++; condition {
		m.sum++
	}
}

func (m *mean) value() float64 { return m.sum / m.n }

func (t *Truth) itemHas(field string, event int) string {
	return t.Log.ItemValues(field, t.Log.Item[event])[0]
}

func (t *Truth) browsed(event int) string { return t.Interest.Values.ID(t.Interest.Codes[event]) }

// overVisits averages what measure records for each pair of a user's consecutive visits.
func overVisits(t *Truth, measure func(m *mean, previous, event int)) float64 {
	var m mean
	previous := -1
	for event, user := range t.Log.User {
		if t.Log.Positive(event) {
			if previous >= 0 && t.Log.User[previous] == user {
				measure(&m, previous, event)
			}
			previous = event
		}
	}
	return m.value()
}

// lift is the click rate where a condition holds, over the rate where it does not.
func lift(t *Truth, condition func(event int) bool) float64 {
	rates := map[bool]*mean{false: {}, true: {}}
	for event, clicked := range t.Log.Label {
		rates[condition(event)].count(clicked)
	}
	return rates[true].value() / rates[false].value()
}

// dispersion is near 1 where all groups share one rate, and larger where they differ.
func dispersion(groups []mean) float64 {
	var all, squares mean
	for _, g := range groups {
		all.sum, all.n = all.sum+g.sum, all.n+g.n
	}
	rate := all.value()
	for _, g := range groups {
		if g.n > 0 {
			excess := g.sum - g.n*rate
			squares.add(excess * excess / (g.n * rate * (1 - rate)))
		}
	}
	return squares.value()
}

func clickDispersion(t *Truth, group func(event int) int32, groups int) float64 {
	rates := make([]mean, groups+1)
	for event, clicked := range t.Log.Label {
		rates[group(event)].count(clicked)
	}
	return dispersion(rates)
}

// plainShop has every mechanism off.
func plainShop(s *ShopSettings) {
	*s = ShopSettings{Seed: 1, Shoppers: 150, Items: 576, Visits: 30, Interests: 1, SessionLength: 1}
}

func TestEachKnobPlantsItsEffect(t *testing.T) {
	inBrowsed := func(t *Truth) float64 {
		return lift(t, func(e int) bool { return t.itemHas("category", e) == t.browsed(e) })
	}
	favoured := func(field string) func(*Truth) float64 {
		return func(t *Truth) float64 {
			return lift(t, func(e int) bool { return t.itemHas(field, e) == t.Tastes.Values(field, int(t.Log.User[e]))[0] })
		}
	}
	// Where a measure needs another mechanism, "with" turns that on in both shops.
	type settings = *ShopSettings
	for _, c := range []struct {
		name        string
		with, on    func(settings)
		measure     func(*Truth) float64
		off, wanted [2]float64
	}{
		{"Taste for a brand", nil, func(s settings) { s.Taste = 1.2 }, favoured("brand"), [2]float64{0.9, 1.1}, [2]float64{2.7, 3.6}},
		{"Taste for a price", nil, func(s settings) { s.Taste = 1.2 }, favoured("price"), [2]float64{0.9, 1.1}, [2]float64{1.6, 2}},
		{"Interest", nil, func(s settings) { s.Interest = 1.5 }, inBrowsed, [2]float64{0.85, 1.15}, [2]float64{3.7, 4.8}},
		{"Focus", nil, func(s settings) { s.Focus = 2 }, inBrowsed, [2]float64{0.85, 1.15}, [2]float64{5.5, 8}},
		{"TimeEffect", nil, func(s settings) { s.TimeEffect = 1 }, func(t *Truth) float64 {
			return lift(t, func(e int) bool {
				return t.Log.Context.Values("daypart", e)[0] == dayparts[departments[place(t.Log.Items.ID(t.Log.Item[e]))/2%12].daypart]
			})
		}, [2]float64{0.9, 1.1}, [2]float64{2.4, 2.9}},
		{"Quality", nil, func(s settings) { s.Quality = 0.4 }, func(t *Truth) float64 {
			return clickDispersion(t, func(e int) int32 { return t.Log.Item[e] }, t.Log.Items.Len())
		}, [2]float64{0.8, 1.2}, [2]float64{1.8, 3}},
		{"LongTail", nil, func(s settings) { s.LongTail = 0.7 }, func(t *Truth) float64 {
			shown := make([]float64, t.Log.Items.Len())
			for _, item := range t.Log.Item {
				shown[item-1]++
			}
			return slices.Max(shown) / stat.Mean(shown, nil)
		}, [2]float64{1, 1.3}, [2]float64{10, 40}},
		{"Repeats", nil, func(s settings) { s.Repeats = 1 }, func(t *Truth) float64 {
			c := countPositives(t.Log, nil)
			return float64(c.repeats) / float64(c.positives)
		}, [2]float64{0, 0}, [2]float64{0.02, 0.06}},
		{"Interests", func(s settings) { s.Interest = 8 }, func(s settings) { s.Interests = 4 }, func(t *Truth) float64 {
			return overVisits(t, func(m *mean, a, b int) { m.count(t.itemHas("category", a) == t.itemHas("category", b)) })
		}, [2]float64{0.5, 0.8}, [2]float64{0.18, 0.28}},
		{"Drift", nil, func(s settings) { s.Drift = 0.2 }, func(t *Truth) float64 {
			return overVisits(t, func(m *mean, a, b int) {
				at := slices.IndexFunc(departments[:], func(d department) bool { return d.category == t.browsed(a) })
				m.count(t.browsed(b) == departments[(at+1)%12].category)
			})
		}, [2]float64{0, 0}, [2]float64{0.18, 0.22}},
		{"Demographics", nil, func(s settings) { s.Demographics = 0.7 }, func(t *Truth) float64 {
			var m mean
			for user := int32(1); int(user) <= t.Log.Users.Len(); user++ {
				first, _ := t.Log.Span(user)
				m.count(t.browsed(first) == departments[2*slices.Index(ages[:], t.Log.UserValues("age", user)[0])].category)
				m.count(t.Tastes.Values("price", int(user))[0] == t.Log.UserValues("budget", user)[0])
			}
			return m.value()
		}, [2]float64{0.13, 0.29}, [2]float64{0.68, 0.84}},
		{"SessionLength", nil, func(s settings) { s.SessionLength = 5 }, func(t *Truth) float64 {
			return overVisits(t, func(m *mean, a, b int) { m.count(t.Log.Time[b]-t.Log.Time[a] < hourMillis/2) })
		}, [2]float64{0, 0}, [2]float64{0.77, 0.83}},
		{"Memory", func(s settings) { s.Interests = 4 }, func(s settings) { s.Memory = 24 }, func(t *Truth) float64 {
			resumed := func(short bool) float64 {
				return overVisits(t, func(m *mean, a, b int) {
					if (t.Log.Time[b]-t.Log.Time[a] < 20*hourMillis) == short {
						m.count(t.browsed(a) == t.browsed(b))
					}
				})
			}
			return resumed(true) - resumed(false)
		}, [2]float64{-0.05, 0.05}, [2]float64{0.3, 0.5}},
		{"Complements", nil, func(s settings) { s.Complements = 0.9 }, func(t *Truth) float64 {
			return overVisits(t, func(m *mean, a, b int) {
				if t.Log.Item[a]%2 == 1 && t.Log.Behaviours.ID(t.Log.Behaviour[a]) == "buy" {
					m.count(t.Log.Item[b] == t.Log.Item[a]+1)
				}
			})
		}, [2]float64{0, 0.01}, [2]float64{0.7, 0.85}},
		{"Habits", nil, func(s settings) { s.Habits = 1 }, func(t *Truth) float64 {
			buys := make([]mean, t.Log.Users.Len()+1)
			overVisits(t, func(_ *mean, _, e int) { buys[t.Log.User[e]].count(t.Log.Behaviours.ID(t.Log.Behaviour[e]) == "buy") })
			return dispersion(buys)
		}, [2]float64{0.7, 1.3}, [2]float64{4, 10}},
	} {
		t.Run(c.name, func(t *testing.T) {
			changes := []func(settings){plainShop}
			if c.with != nil {
				changes = append(changes, c.with)
			}
			within(t, "off", c.measure(testenv.Must(Shop(changes...).Truth())), c.off[0], c.off[1])
			within(t, "on", c.measure(testenv.Must(Shop(append(changes, c.on)...).Truth())), c.wanted[0], c.wanted[1])
		})
	}
}

func TestDefaultShop(t *testing.T) {
	truth := testenv.Must(Shop().Truth())
	l := truth.Log
	same(t, "the stored log equals a second simulation", testenv.Must(Shop().Load()), l)
	c := countPositives(l, nil)
	within(t, "visits", float64(c.positives), 55_000, 65_000)
	within(t, "share of repeats", float64(c.repeats)/float64(c.positives), 0, 0.02)
	within(t, "fields", float64(len(l.ItemFields)+len(l.UserFields)+len(l.Context)), 17, 17)
	same(t, "a pair", []string{l.Title(truth.Pairs[0].Trigger), l.Title(truth.Pairs[0].Complement)}, []string{"Alder tent", "Alder sleeping bag"})
	same(t, "distinct titles", len(slices.Compact(slices.Sorted(slices.Values(l.Titles)))), 577)
	within(t, "sessions that a 30-minute gap marks", overVisits(truth, func(m *mean, a, b int) {
		m.count((l.Time[b]-l.Time[a] > hourMillis/2) == (l.Session[a] != l.Session[b]))
	}), 1, 1)
	within(t, "lift in a category's own daypart", lift(truth, func(e int) bool {
		return truth.Dayparts[truth.itemHas("category", e)] == l.Context.Values("daypart", e)[0]
	}), 1.3, 2)

	var clicks, chances [10]mean
	var buys, habits [2]mean
	for event, chance := range truth.Chance {
		tenth := min(int(chance*10), 9)
		clicks[tenth].count(l.Label[event])
		chances[tenth].add(float64(chance))
		same(t, "only visits have a behaviour", l.Behaviour[event] != 0, l.Positive(event))
		if habit := truth.Habits[l.User[event]]; l.Positive(event) {
			buys[int(habit.Buy*2)].count(l.Behaviours.ID(l.Behaviour[event]) == "buy")
			habits[int(habit.Buy*2)].add(habit.Buy)
		}
	}
	for i := range clicks {
		within(t, "click rate less true chance", clicks[i].value()-chances[i].value(), -0.02, 0.02)
	}
	for i := range buys {
		within(t, "buy rate less true habit", buys[i].value()-habits[i].value(), -0.02, 0.02)
	}
	for _, f := range l.Context[2:] {
		same(t, f.Name+" is listed as noise", slices.Contains(truth.Noise, f.Name), true)
		within(t, "effect of "+f.Name, lift(truth, func(e int) bool { return f.Codes[e] == 1 }), 0.97, 1.03)
	}
	within(t, "best AUC", truth.BestAUC(nil), 0.85, 0.92)
}

func TestBestAUC(t *testing.T) {
	truth := Truth{Log: &Log{Label: []bool{true, false, true, false}}, Chance: []float32{0.9, 0.5, 0.5, 0.1}}
	same(t, "three pairs right and one tied", truth.BestAUC([]int32{0, 1, 2, 3}), 0.875)
	same(t, "one class", math.IsNaN(truth.BestAUC([]int32{0, 2})), true)
	within(t, "with every mechanism off", testenv.Must(Shop(plainShop).Truth()).BestAUC(nil), 0.5, 0.5)
}

func TestNoiseFieldsAndSeed(t *testing.T) {
	base, noisy := testenv.Must(smallShop().Load()), testenv.Must(smallShop(func(s *ShopSettings) { s.NoiseFields = 8 }).Load())
	same(t, "context fields", len(noisy.Context), 10)
	same(t, "same events with more noise", spell(noisy) == spell(base), true)
	same(t, "same events with another seed", spell(testenv.Must(smallShop(func(s *ShopSettings) { s.Seed = 2 }).Load())) == spell(base), false)
}

func TestTruthFollowsFilters(t *testing.T) {
	source := smallShop().SampleUsers(100, 1).KCore(5)
	whole, part := testenv.Must(smallShop().Truth()), testenv.Must(source.Truth())
	same(t, "log", part.Log, testenv.Must(source.Load()))
	for event, user := range part.Log.User {
		wholeUser, _ := whole.Log.Users.Index(part.Log.Users.ID(user))
		from, to := whole.Log.Span(wholeUser)
		at := from + slices.Index(whole.Log.Time[from:to], part.Log.Time[event])
		same(t, "chance", part.Chance[event], whole.Chance[at])
		same(t, "interest", part.browsed(event), whole.browsed(at))
		same(t, "habit", part.Habits[user], whole.Habits[wholeUser])
	}
	for _, pair := range part.Pairs {
		same(t, "complement", place(part.Log.Items.ID(pair.Complement)), place(part.Log.Items.ID(pair.Trigger))+1)
	}
}

func TestPlantedPairs(t *testing.T) {
	same(t, "rows", len(testenv.Must(smallShop().PlantedPairs(4).Figures())[0].(plots.Table).Rows), 4)
	_, isNote := testenv.Must(smallShop(func(s *ShopSettings) { s.Complements = 0 }).PlantedPairs(4).Figures())[0].(plots.Note)
	same(t, "a note without complements", isNote, true)
	_, err := Beauty().PlantedPairs(4).Figures()
	testenv.WantError(t, err, "not the simulated shop")
}

func TestShopLimits(t *testing.T) {
	for knob, change := range map[string]func(*ShopSettings){
		"Items": func(s *ShopSettings) { s.Items = 3 }, "Drift": func(s *ShopSettings) { s.Drift = math.NaN() },
		"Visits": func(s *ShopSettings) { s.Items = 40 }, "Shoppers": func(s *ShopSettings) { s.Shoppers = 5_000_000 },
	} {
		_, err := Shop(change).Load()
		testenv.WantError(t, err, knob, "must be from")
	}
	tiny := testenv.Must(smallShop(func(s *ShopSettings) { s.Items, s.Visits, s.Interests, s.Repeats, s.LongTail = 25, 12, 12, 0, 2 }).Load())
	same(t, "items of the smallest shop", tiny.Items.Len(), 25)
}

func BenchmarkShop(b *testing.B) {
	for b.Loop() {
		simulate(defaultShop())
	}
}
