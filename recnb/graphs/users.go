package graphs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// SimilaritySettings say which users are neighbours. The similarity of two users is ClickWeight times the cosine of
// their sets of clicked items, plus AttributeWeight times the cosine of their sets of attribute values.
type SimilaritySettings struct {
	K                            int // neighbours for each user
	ClickWeight, AttributeWeight float64
	// Effort bounds the search, as the mean number of fellow clickers read for each click. See [SimilarUsers].
	Effort int
	// Seed breaks ties, which are common among users with few clicks and the same attributes.
	Seed uint64
}

// DefaultSimilarity is 10 neighbours by clicks and attributes in equal parts.
func DefaultSimilarity() SimilaritySettings {
	return SimilaritySettings{K: 10, ClickWeight: 0.5, AttributeWeight: 0.5, Effort: 64}
}

func (s SimilaritySettings) check() error {
	if s.K < 1 || s.Effort < 1 {
		return fmt.Errorf("similar users need a K and an Effort of at least 1, got %+v", s)
	}
	if sum := s.ClickWeight + s.AttributeWeight; !(min(s.ClickWeight, s.AttributeWeight) >= 0 && sum > 0 && sum <= math.MaxFloat32) {
		return fmt.Errorf("the weights of clicks and attributes are %v and %v, want finite ones, neither negative and not both 0",
			s.ClickWeight, s.AttributeWeight)
	}
	return nil
}

// UserNeighbours lists each user's most similar others, with their similarities as weights.
type UserNeighbours struct {
	NeighbourTable
	// Exact is true if the search was complete, so that nobody left out is more similar than somebody listed.
	Exact bool
}

// SimilarUsers finds each user's K most similar others, leaving out those of similarity 0. It compares a user with
// those who clicked the same items, and with K users from the nearest profiles. A profile is a distinct set of
// attribute values.
//
// The search is exact if sum(n*n) <= Effort * max(sum(n), 320000) holds both for n the number of each item's clickers
// and for n the number of profiles with each attribute value.
//
// It is therefore exact if no item has more than Effort clickers and no value is in more than Effort profiles.
// Otherwise the longest lists are read only in part, around the user's own profile, and a neighbour can be missed.
// The similarities that are listed are always exact.
func SimilarUsers(past Past, fields []Field, settings SimilaritySettings) (UserNeighbours, error) {
	if err := cmp.Or(settings.check(), past.check(), checkFields(fields, past.userRows())); err != nil {
		return UserNeighbours{}, err
	}
	k := settings.K
	p := newProfiles(fields, past.userRows(), settings.Seed)
	nearProfiles, profilesExact := p.nearest(settings)
	// Rows follow the profiles, so that a list that is read in part is read among users who are alike.
	clicked := sortedSets(past.userRows(), func(items []int32, row int32) []int32 {
		return append(items, past.histories[p.users[row]]...)
	})
	clicks := newOverlapIndex(clicked, past.itemRows(), settings.Effort, settings.Seed)
	table := newNeighbourTable(past.userRows(), k)
	inParallel(past.userRows(), func() func(int32) {
		search, attributes := clicks.newSearch(), p.newCosines()
		attributeScore := func(profile int32) float64 { return settings.AttributeWeight * attributes.to(profile) }
		by := scoring{weight: settings.ClickWeight, bonus: func(other int32) float64 { return attributeScore(p.of[other]) }}
		var alike []int32
		return func(row int32) {
			profile := p.of[row]
			near := nearProfiles[profile]
			attributes.from(profile)
			by.firstPeer, by.endPeers, by.peerBonus, by.ceiling = p.first[profile], p.first[profile+1], attributeScore(profile), 0
			if len(near) > 1 {
				by.ceiling = attributeScore(near[1])
			}
			alike = p.appendAlike(alike[:0], row, near, settings)
			for i, r := range search.nearest(row, k, alike, by) {
				at := int(p.users[row])*k + i
				table.IDs[at], table.Weights[at] = p.users[otherSet(r)], r.score
			}
		}
	})
	return UserNeighbours{table, clicks.exact && profilesExact}, nil
}

// Graph joins two users by an edge of weight 1 if either lists the other.
func (n UserNeighbours) Graph() (Graph, error) {
	if n.K < 1 || len(n.IDs) == 0 || len(n.IDs)%n.K != 0 || slices.Min(n.IDs) < 0 || int(slices.Max(n.IDs)) >= len(n.IDs)/n.K {
		return Graph{}, fmt.Errorf("%d ids are not a table of %d neighbours for each user", len(n.IDs), n.K)
	}
	return fromEdges(stackOf(len(n.IDs)/n.K), keepHeavier, func(yield func(Edge) bool) {
		for at, other := range n.IDs {
			if other != 0 && !yield(Edge{int32(at / n.K), other, 1}) {
				return
			}
		}
	}), nil
}
