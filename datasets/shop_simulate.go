package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	minVisits     = 5
	baseLogOdds   = -4.0          // of a click on an item that nothing speaks for
	wantedLogOdds = 6.0           // added for the complement of what was just bought
	openingMillis = 1704067200000 // 2024-01-01 UTC
	hourMillis    = dayMillis / 24
)

// The behaviours, from the shallowest, as codes of an unsorted vocabulary.
const (
	viewed int32 = iota + 1
	favourited
	carted
	bought
)

// Each purpose has its own random stream, so that a knob disturbs only what it governs.
const (
	stockStream uint64 = iota
	noiseStream
	firstShopperStream
	strayStream uint64 = math.MaxUint64
)

func stream(seed, purpose uint64) *rand.Rand {
	// Neighbouring seeds start PCG in neighbouring states; one round through it scatters them.
	scatter := rand.NewPCG(seed, purpose)
	return rand.New(rand.NewPCG(scatter.Uint64(), scatter.Uint64()))
}

// shopper is what lasts of a person, and the state that changes as they shop.
type shopper struct {
	age, budget, gender, region int
	brand, price                int // lasting tastes
	habit                       Habit
	visits                      int

	random    *rand.Rand
	interests []int // categories
	browsing  int   // an index into interests
	wanted    int   // the complement to show next, or -1
	visited   map[int]bool
	now       int64 // Unix milliseconds
}

func newShopper(s ShopSettings, random *rand.Rand) *shopper {
	p := &shopper{
		age: random.IntN(len(ages)), budget: random.IntN(len(priceBands)),
		gender: random.IntN(len(genders)), region: random.IntN(len(regions)),
		brand: random.IntN(len(brands)), price: random.IntN(len(priceBands)),
		random: random, wanted: -1, visited: map[int]bool{},
		now: openingMillis + random.Int64N(60*dayMillis),
	}
	// The log-normal has mean 1. Half of the shop always stays new, so there is something to show.
	p.visits = min(minVisits+int(math.Round(float64(s.Visits-minVisits)*math.Exp(0.7*random.NormFloat64()-0.7*0.7/2))), s.Items/2)

	categories := random.Perm(len(departments))
	if random.Float64() < s.Demographics {
		typical := slices.Index(categories, p.age*len(departments)/len(ages))
		categories[0], categories[typical] = categories[typical], categories[0]
	}
	if random.Float64() < s.Demographics {
		p.price = p.budget
	}
	p.interests, p.browsing = categories[:s.Interests], random.IntN(s.Interests)

	vary := func(usual float64) float64 { return usual * math.Exp(s.Habits*random.NormFloat64()) }
	view, favourite, cart, buy := 0.35, vary(0.1), vary(0.15), vary(0.4)
	total := view + favourite + cart + buy
	p.habit = Habit{View: view / total, Favourite: favourite / total, Cart: cart / total, Buy: buy / total}
	return p
}

// simulation is a shop at work.
type simulation struct {
	ShopSettings
	stock    *stock
	log      Log
	sessions int32
	hidden   hidden
}

// hidden is what the log does not show.
type hidden struct {
	stock    *stock
	shoppers []*shopper
	chance   []float32 // by event
	browsing []int32   // by event: the category, from 1
}

// simulate runs the shop. The settings must have passed checkShop.
func simulate(s ShopSettings) (*Log, hidden) {
	sim := simulation{ShopSettings: s, stock: newStock(s, stream(s.Seed, stockStream))}
	sim.hidden.stock = sim.stock
	for i := range s.Shoppers {
		p := newShopper(s, stream(s.Seed, firstShopperStream+uint64(i)))
		sim.hidden.shoppers = append(sim.hidden.shoppers, p)
		sim.serve(p, int32(i+1))
	}
	sim.strayViews()
	return sim.finish(), sim.hidden
}

// strayViews moves some logged views to random items. The shoppers have acted on the true ones.
func (sim *simulation) strayViews() {
	random := stream(sim.Seed, strayStream)
	for event, behaviour := range sim.log.Behaviour {
		if behaviour == viewed && random.Float64() < sim.StrayViews {
			sim.log.Item[event] = 1 + random.Int32N(int32(sim.Items))
		}
	}
}

// serve logs a shopper's whole history.
func (sim *simulation) serve(p *shopper, user int32) {
	sim.sessions++
	for visit := range p.visits {
		if visit > 0 && p.random.Float64() < 1/sim.SessionLength {
			sim.takeBreak(p)
		}
		article, behaviour := sim.showUntilClick(p, user)
		p.visited[article] = true
		if next := sim.stock.complement(article); behaviour == bought && next >= 0 && !p.visited[next] && p.random.Float64() < sim.Complements {
			p.wanted = next
		}
		if p.random.Float64() < sim.Drift {
			p.drift()
		}
		p.now += 30_000 + p.random.Int64N(240_000)
	}
	p.visited = nil
}

// takeBreak ends a session. The longer the break, the likelier a fresh choice among the interests.
func (sim *simulation) takeBreak(p *shopper) {
	hours := 1 + 20*math.Exp(1.2*p.random.NormFloat64())
	p.now += int64(hours * hourMillis)
	if p.random.Float64() >= math.Exp(-hours/sim.Memory) {
		p.browsing = p.random.IntN(len(p.interests))
	}
	sim.sessions++
}

// drift replaces the browsed interest by the next category that is not an interest yet.
func (p *shopper) drift() {
	for step := 1; step < len(departments); step++ {
		if next := (p.interests[p.browsing] + step) % len(departments); !slices.Contains(p.interests, next) {
			p.interests[p.browsing] = next
			return
		}
	}
}

// showUntilClick logs impressions up to a click, and returns that article and how far the shopper went with it.
func (sim *simulation) showUntilClick(p *shopper, user int32) (article int, behaviour int32) {
	for behaviour == 0 {
		article = sim.choose(p)
		chance := sim.clickChance(p, article)
		if p.random.Float64() < chance {
			behaviour = p.behave()
		}
		l := &sim.log
		l.User, l.Item, l.Time = append(l.User, user), append(l.Item, int32(article+1)), append(l.Time, p.now)
		l.Label, l.Behaviour = append(l.Label, behaviour != 0), append(l.Behaviour, behaviour)
		l.Session = append(l.Session, sim.sessions)
		sim.hidden.chance = append(sim.hidden.chance, float32(chance))
		sim.hidden.browsing = append(sim.hidden.browsing, int32(p.interests[p.browsing]+1))
		p.wanted = -1
		p.now += 1000 + p.random.Int64N(4000)
	}
	return article, behaviour
}

// choose picks the article to show: a wanted complement, or else a popular one from the browsed category or the whole shop.
func (sim *simulation) choose(p *shopper) int {
	if p.wanted >= 0 {
		return p.wanted
	}
	browsedShare := 0.6 * sim.Focus / (1 + sim.Focus)
	for {
		from := &sim.stock.all
		if p.random.Float64() < browsedShare {
			from = &sim.stock.byCategory[p.interests[p.browsing]]
		}
		if article := from.draw(p.random); !p.visited[article] || p.random.Float64() < sim.Repeats {
			return article
		}
	}
}

// clickChance is the true probability of a click: the sigmoid of the strengths that apply.
func (sim *simulation) clickChance(p *shopper, article int) float64 {
	a := &sim.stock.articles[article]
	logOdds := baseLogOdds + a.appeal
	add := func(strength float64, applies bool) {
		if applies {
			logOdds += strength
		}
	}
	add(sim.Taste, a.brand == p.brand)
	add(sim.Taste/2, a.price == p.price)
	add(sim.Interest, slices.Contains(p.interests, a.category))
	add(sim.Focus, a.category == p.interests[p.browsing])
	add(sim.TimeEffect, departments[a.category].daypart == daypart(p.now))
	add(wantedLogOdds, article == p.wanted)
	return 1 / (1 + math.Exp(-logOdds))
}

func daypart(millis int64) int { return int(millis % dayMillis / (6 * hourMillis)) }

// behave draws the deepest behaviour of a visit.
func (p *shopper) behave() int32 {
	switch u, h := p.random.Float64(), p.habit; {
	case u < h.Buy:
		return bought
	case u < h.Buy+h.Cart:
		return carted
	case u < h.Buy+h.Cart+h.Favourite:
		return favourited
	default:
		return viewed
	}
}

// finish adds the vocabularies and fields to the logged events.
func (sim *simulation) finish() *Log {
	l, shoppers := &sim.log, sim.hidden.shoppers
	l.Users, l.Sessions = numbered(len(shoppers)), numbered(int(sim.sessions))
	l.Behaviours = Vocabulary{[]string{"view", "favourite", "cart", "buy"}}
	sim.stock.describe(l)
	l.UserFields = Fields{
		trait("age", l.Users, shoppers, func(p *shopper) string { return ages[p.age] }),
		trait("budget", l.Users, shoppers, func(p *shopper) string { return priceBands[p.budget] }),
		trait("gender", l.Users, shoppers, func(p *shopper) string { return genders[p.gender] }),
		trait("region", l.Users, shoppers, func(p *shopper) string { return regions[p.region] }),
	}
	addContext := func(name string, values []string, value func(millis int64) int) {
		codes := make([]int32, l.Len())
		for event, at := range l.Time {
			codes[event] = int32(value(at) + 1)
		}
		l.Context = append(l.Context, Field{Name: name, Values: Vocabulary{values}, Codes: codes, Ahead: true})
	}
	addContext("daypart", dayparts[:], daypart)
	addContext("weekday", []string{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"},
		func(at int64) int { return int(time.UnixMilli(at).UTC().Weekday()) })
	noise := stream(sim.Seed, noiseStream)
	for i := range sim.NoiseFields {
		name, values := noiseField(i)
		addContext(name, values, func(int64) int { return noise.IntN(len(values)) })
	}
	// This sorts the vocabularies, and drops any article that was never shown.
	return pickEvents(l, historyOrder(l, nil))
}

func noiseField(i int) (name string, values []string) {
	named := [][]string{
		{"device", "phone", "tablet", "desktop"},
		{"channel", "direct", "search", "email", "social"},
		{"weather", "sun", "cloud", "rain", "snow"},
		{"page", "home", "list", "detail", "offers"},
		{"banner", "A", "B", "C", "D", "E"},
	}
	if i < len(named) {
		return named[i][0], named[i][1:]
	}
	return fmt.Sprint("noise ", i+1), numbered(8).ids
}
