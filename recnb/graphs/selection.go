package graphs

import (
	"math/rand/v2"
	"slices"
)

// Selection is a way to choose an item's triangles from its pool of candidates.
type Selection string

// The selections that TGIN compares.
const (
	Diverse      Selection = "diverse" // by [SelectDiverse]
	MostRelevant Selection = "most relevant"
	Random       Selection = "random"
)

// selector chooses from one pool at a time. It serves one goroutine.
type selector struct {
	settings IndexSettings
	cosines  triangleCosines

	relevance []float64
	dpp       greedyDPP
	picks     []int
}

// choose returns positions in the pool, in a slice that is valid until the next call.
func (s *selector) choose(pool []ranked, centre int32, order int) []int {
	n := min(s.settings.Triangles, len(pool))
	if s.settings.Selection == Diverse {
		s.cosines.reset(pool)
		s.relevance = s.relevance[:0]
		for _, candidate := range pool {
			s.relevance = append(s.relevance, float64(relevance(candidate)))
		}
		return s.dpp.pick(s.relevance, s.cosines.between, n, s.settings.Theta)
	}
	s.picks = s.picks[:0]
	for i := range pool {
		s.picks = append(s.picks, i)
	}
	if s.settings.Selection == Random {
		random := rand.New(rand.NewPCG(s.settings.Seed, uint64(centre)*(maxOrder+1)+uint64(order)))
		for i := range n {
			j := i + random.IntN(len(pool)-i)
			s.picks[i], s.picks[j] = s.picks[j], s.picks[i]
		}
		slices.Sort(s.picks[:n])
	}
	return s.picks[:n]
}
