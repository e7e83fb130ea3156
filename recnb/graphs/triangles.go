package graphs

import (
	"fmt"
	"math"
	"slices"
)

// maxOrder is the farthest that a triangle lies from its centre.
const maxOrder = 2

// TriangleSearch bounds the search for an item's triangles, so that a hub costs no more than any other item.
//
// Order 0 always gives the Pool most relevant triangles. Orders 1 and 2 do if no node lies in more than Pool
// triangles and no node has more than Fanout others one hop away, nor, for order 2, two hops away. Otherwise they
// give the most relevant of the triangles that were read, and at order 2 a vertex that is two hops away only by
// edges that were not followed counts as three hops away. A triangle never gets the wrong order.
type TriangleSearch struct {
	// Pool is how many candidates are kept for a centre and an order. It is also how many of a node's triangles,
	// those of largest inner weight, other centres read.
	Pool int
	// Fanout is how many nodes are followed at each hop, heaviest first.
	Fanout int
	// BloomRate, unless 0, puts a Bloom filter with that rate of false positives before the exact edge test.
	// It changes no result.
	BloomRate float64
}

// Triangle is three items that are all joined, as seen from a centre.
type Triangle struct {
	Items [3]int32 // rising
	// Inner is the mean weight of the three edges.
	Inner float32
	// Outer is the sum of the vertices' weights to the centre over the sum of their hops from it. At order 2 a
	// vertex's weight is the lighter edge of its best path of two hops.
	Outer float32
	// Relevance is the square root of Inner times Outer.
	Relevance float32
}

// TrianglesAround lists the candidates of one centre and order, most relevant first. The order of a triangle is the
// number of hops from the centre to its nearest vertex: 0, 1 or 2. For all centres, use [NewTriangleIndex].
func TrianglesAround(g Graph, centre int32, order int, search TriangleSearch) ([]Triangle, error) {
	shared, err := newSharedSearch(g, search, []int{order})
	if err != nil {
		return nil, err
	}
	if centre < 0 || int(centre) >= g.Nodes() {
		return nil, fmt.Errorf("the centre is %d, but items run from 1 to %d", centre, g.Nodes()-1)
	}
	s := shared.newSearcher()
	pool := s.own(centre)
	if order > 0 {
		sources := s.walk(centre, order)
		for _, source := range sources {
			s.own(source.key[0])
		}
		pool = s.gather(sources, order)
	}
	triangles := make([]Triangle, len(pool))
	for i, c := range pool {
		a, b, d := c.key[0], c.key[1], c.key[2]
		inner := innerWeight(g.Weight(a, b), g.Weight(a, d), g.Weight(b, d))
		triangles[i] = Triangle{c.key, inner, c.score / inner, relevance(c)}
	}
	return triangles, nil
}

// innerWeight sums in float64, so that a triangle has the same weight from each of its vertices.
func innerWeight(a, b, c float32) float32 {
	return float32((float64(a) + float64(b) + float64(c)) / 3)
}

// relevance takes the root that ranking does without: a candidate's score is inner times outer.
func relevance(candidate ranked) float32 { return float32(math.Sqrt(float64(candidate.score))) }

// sharedSearch is what all goroutines of a search read.
type sharedSearch struct {
	TriangleSearch
	graph, upward Graph
	filter        *edgeFilter
	// By node, for orders above 0 only.
	followed [][]ranked // its Fanout heaviest neighbours
	offers   [][]ranked // its Pool triangles of largest inner weight, scored by that; filled by searcher.own
}

func newSharedSearch(g Graph, search TriangleSearch, orders []int) (*sharedSearch, error) {
	if search.Pool < 1 || search.Fanout < 1 {
		return nil, fmt.Errorf("a search for triangles needs a Pool and a Fanout of at least 1, got %+v", search)
	}
	for i, order := range orders {
		if order < 0 || order > maxOrder || slices.Contains(orders[:i], order) {
			return nil, fmt.Errorf("the orders are %v, want distinct ones from 0 to %d", orders, maxOrder)
		}
	}
	err := g.checkItemGraph()
	if err != nil {
		return nil, err
	}
	s := &sharedSearch{TriangleSearch: search, graph: g, upward: g.upward()}
	if search.BloomRate != 0 {
		if s.filter, err = newEdgeFilter(g, search.BloomRate); err != nil {
			return nil, err
		}
	}
	if slices.Max(orders) > 0 {
		s.followed, s.offers = make([][]ranked, g.Nodes()), make([][]ranked, g.Nodes())
		g.eachHeaviest(search.Fanout, func(node int32, heaviest []ranked) { s.followed[node] = slices.Clone(heaviest) })
	}
	return s, nil
}

// searcher finds the candidates of one centre at a time. It serves one goroutine, and a pool that it returns is valid
// until it is asked for the next.
type searcher struct {
	*sharedSearch
	enumerator            enumerator
	pool, offered, nearby top
	ring                  []ringNode // by node; zero for those that walk did not reach
	reached               []int32
}

// ringNode is where a node lies from the centre of a search of some order.
type ringNode struct {
	weight float32 // to the centre, if the node is exactly that many hops away
	nearer bool    // fewer hops away, so its triangles are of a lower order
	read   bool    // its offers have been gathered
}

func (s *sharedSearch) newSearcher() *searcher {
	return &searcher{sharedSearch: s, enumerator: newEnumerator(s.graph, s.upward, s.filter), ring: make([]ringNode, s.graph.Nodes())}
}

// own returns the centre's pool of order 0, and records its offers.
func (s *searcher) own(centre int32) []ranked {
	s.pool.reset(s.Pool)
	s.offered.reset(s.Pool)
	s.enumerator.through(centre, func(a, b int32, toA, toB, opposite float32) {
		items, inner := sortedTriple(centre, a, b), innerWeight(toA, toB, opposite)
		s.pool.add(ranked{inner * ((toA + toB) / 2), items})
		if s.offers != nil {
			s.offered.add(ranked{inner, items})
		}
	})
	if s.offers != nil {
		s.offers[centre] = slices.Clone(s.offered.sorted())
	}
	return s.pool.sorted()
}

// walk fills the ring for order 1 or 2, and returns the Fanout heaviest nodes on it.
func (s *searcher) walk(centre int32, order int) []ranked {
	for _, node := range s.reached {
		s.ring[node] = ringNode{}
	}
	neighbours, weights := s.graph.Row(centre)
	s.reached = append(append(s.reached[:0], centre), neighbours...)
	s.ring[centre].nearer = true
	if order == 1 {
		for i, node := range neighbours {
			s.ring[node].weight = weights[i]
		}
		return s.followed[centre]
	}
	for _, node := range neighbours {
		s.ring[node].nearer = true
	}
	for _, first := range s.followed[centre] {
		for _, second := range s.followed[first.key[0]] {
			if node := &s.ring[second.key[0]]; !node.nearer {
				if node.weight == 0 {
					s.reached = append(s.reached, second.key[0])
				}
				node.weight = max(node.weight, min(first.score, second.score))
			}
		}
	}
	s.nearby.reset(s.Fanout)
	for _, node := range s.reached[1+len(neighbours):] {
		s.nearby.add(rankNeighbour(node, s.ring[node].weight))
	}
	return s.nearby.sorted()
}

// gather returns the pool among the offers of the sources that walk returned.
func (s *searcher) gather(sources []ranked, order int) []ranked {
	s.pool.reset(s.Pool)
	ring := s.ring
	for _, source := range sources {
		for _, offer := range s.offers[source.key[0]] {
			a, b, c := ring[offer.key[0]], ring[offer.key[1]], ring[offer.key[2]]
			// A vertex off the ring is joined to one on it, and so is one hop farther.
			hops := 3*order + offRing(a) + offRing(b) + offRing(c)
			score := offer.score * ((a.weight + b.weight + c.weight) / float32(hops))
			if score >= s.pool.floor.score && !a.nearer && !b.nearer && !c.nearer && !s.gathered(offer) {
				s.pool.add(ranked{score, offer.key})
			}
		}
		ring[source.key[0]].read = true
	}
	return s.pool.sorted()
}

func offRing(node ringNode) int {
	if node.weight == 0 {
		return 1
	}
	return 0
}

// gathered reports whether an earlier source offered the same triangle.
func (s *searcher) gathered(offer ranked) bool {
	for _, vertex := range offer.key {
		if s.ring[vertex].read {
			if offers := s.offers[vertex]; len(offers) > 0 && offer.notAfter(offers[len(offers)-1]) {
				return true
			}
		}
	}
	return false
}
