package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// department is a category with its products, in pairs of a trigger and its complement.
type department struct {
	category string
	daypart  int // when it sells best
	products [6]string
}

// Interests drift down this list, and from its end to its start.
var departments = [...]department{
	{"camping", 2, [6]string{"tent", "sleeping bag", "stove", "gas cartridge", "lantern", "batteries"}},
	{"cycling", 1, [6]string{"bicycle", "helmet", "tyre", "pump", "bike rack", "pannier"}},
	{"running", 1, [6]string{"running shoes", "running socks", "sports watch", "chest strap", "running vest", "water flask"}},
	{"music", 3, [6]string{"guitar", "guitar strings", "turntable", "record brush", "microphone", "mic stand"}},
	{"gaming", 0, [6]string{"console", "controller", "keyboard", "wrist rest", "board game", "expansion pack"}},
	{"computing", 0, [6]string{"laptop", "laptop sleeve", "printer", "ink", "monitor", "monitor arm"}},
	{"photography", 0, [6]string{"camera", "memory card", "lens", "lens filter", "tripod", "ball head"}},
	{"art", 3, [6]string{"easel", "canvas", "watercolours", "brushes", "fountain pen", "notebook"}},
	{"coffee", 1, [6]string{"espresso machine", "milk jug", "grinder", "coffee beans", "dripper", "paper filters"}},
	{"cooking", 3, [6]string{"chef's knife", "whetstone", "wok", "spatula", "stand mixer", "dough hook"}},
	{"garden", 2, [6]string{"planter", "potting soil", "hose", "spray nozzle", "bird feeder", "bird seed"}},
	{"tools", 2, [6]string{"drill", "drill bits", "sander", "sandpaper", "glue gun", "glue sticks"}},
}

var (
	brands     = [...]string{"Alder", "Birch", "Cedar", "Elm", "Hazel", "Maple", "Rowan", "Willow"}
	priceBands = [...]string{"low", "middle", "high"}
	colours    = [...]string{"black", "blue", "green", "grey", "red", "white"}
	tags       = [...]string{"eco", "gift", "imported", "limited", "new"}
	ages       = [...]string{"18-24", "25-34", "35-44", "45-54", "55-64", "65+"}
	genders    = [...]string{"female", "male", "unstated"}
	regions    = [...]string{"east", "north", "south", "west"}
	dayparts   = [...]string{"night", "morning", "afternoon", "evening"} // six hours each, UTC
)

// article is an item for sale. Articles count from 0, and their raw ids from "1".
// An even one is a trigger, and the next one is its complement.
type article struct {
	category, product, brand, edition int
	price, colour                     int
	tags                              []string
	appeal                            float64 // log-odds
}

func (a article) productName() string { return departments[a.category].products[a.product] }

func (a article) title() string {
	title := brands[a.brand] + " " + a.productName()
	if a.edition > 0 {
		return fmt.Sprint(title, " ", a.edition+1)
	}
	return title
}

// shelf draws articles by popularity.
type shelf struct {
	articles   []int
	cumulative []float64
}

func (s *shelf) add(article int, weight float64) {
	if n := len(s.cumulative); n > 0 {
		weight += s.cumulative[n-1]
	}
	s.articles, s.cumulative = append(s.articles, article), append(s.cumulative, weight)
}

func (s *shelf) draw(random *rand.Rand) int {
	at, _ := slices.BinarySearch(s.cumulative, random.Float64()*s.cumulative[len(s.cumulative)-1])
	return s.articles[at]
}

// stock is everything that the shop sells.
type stock struct {
	articles   []article
	all        shelf
	byCategory [len(departments)]shelf
}

func newStock(s ShopSettings, random *rand.Rand) *stock {
	st := &stock{articles: make([]article, s.Items)}
	for i, rank := range random.Perm(s.Items) {
		// Pairs are dealt to the categories in turn, so that a shop of any size stocks them all.
		round := i / 2 / len(departments)
		a := article{
			category: i / 2 % len(departments), product: round%3*2 + i%2,
			brand: round / 3 % len(brands), edition: round / 3 / len(brands),
			price: random.IntN(len(priceBands)), colour: random.IntN(len(colours)),
			appeal: s.Quality * random.NormFloat64(),
		}
		for _, tag := range tags {
			if random.Float64() < 0.3 {
				a.tags = append(a.tags, tag)
			}
		}
		st.articles[i] = a
		weight := math.Pow(float64(rank+1), -s.LongTail)
		st.all.add(i, weight)
		st.byCategory[a.category].add(i, weight)
	}
	return st
}

// complement returns the article that goes with a bought one, or -1.
func (st *stock) complement(article int) int {
	if article%2 == 1 || article+1 == len(st.articles) {
		return -1
	}
	return article + 1
}

// describe gives a log the titles and fields of all articles.
func (st *stock) describe(l *Log) {
	l.Items, l.Titles = numbered(len(st.articles)), []string{""}
	for _, a := range st.articles {
		l.Titles = append(l.Titles, a.title())
	}
	l.ItemFields = Fields{
		trait("category", l.Items, st.articles, func(a article) string { return departments[a.category].category }),
		trait("product", l.Items, st.articles, article.productName),
		trait("brand", l.Items, st.articles, func(a article) string { return brands[a.brand] }),
		trait("price", l.Items, st.articles, func(a article) string { return priceBands[a.price] }),
		trait("colour", l.Items, st.articles, func(a article) string { return colours[a.colour] }),
		attribute("tags", l.Items, func(id string) []string { return st.articles[place(id)].tags }),
	}
}

// numbered is the vocabulary of the ids "1" to "n".
func numbered(n int) Vocabulary {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = strconv.Itoa(i + 1)
	}
	return Vocabulary{ids}
}

// place is the position, from 0, of a numbered id.
func place(id string) int {
	n, _ := strconv.Atoi(id)
	return n - 1
}

// trait is a single-valued field of numbered articles or shoppers.
func trait[T any](name string, owners Vocabulary, all []T, value func(T) string) Field {
	return attribute(name, owners, func(id string) []string { return []string{value(all[place(id)])} })
}
