package graphs

import (
	"cmp"
	"math"
	"slices"
)

// profiles groups users by their sets of attribute values. It gives each user a row, so that a profile's members are
// together, in a seeded order.
type profiles struct {
	users  []int32      // by row
	of     []int32      // by row: the profile
	first  []int32      // [profiles+1]: the first row of each
	values lists[int32] // by profile
	nodes  int          // values are below this
}

func newProfiles(fields []Field, userRows int, seed uint64) *profiles {
	// With the fields of fewest values first, profiles that sort together have the most in common.
	fields = slices.Clone(fields)
	slices.SortStableFunc(fields, func(a, b Field) int { return cmp.Compare(a.Values, b.Values) })
	values, tables := multiHot(fields, userRows)
	p := &profiles{users: make([]int32, userRows), of: make([]int32, userRows), nodes: tables.rows()}
	for user := range p.users {
		p.users[user] = int32(user)
	}
	slices.SortFunc(p.users, func(a, b int32) int {
		if order := slices.Compare(values.row(a), values.row(b)); order != 0 {
			return order
		}
		return cmp.Compare(mix(seed, uint64(a)), mix(seed, uint64(b)))
	})
	for row, user := range p.users {
		if row == 0 || !slices.Equal(values.row(user), values.row(p.users[row-1])) {
			p.first = append(p.first, int32(row))
		}
		p.of[row] = int32(len(p.first) - 1)
	}
	p.values = sortedSets(len(p.first), func(into []int32, profile int32) []int32 {
		return append(into, values.row(p.users[p.first[profile]])...)
	})
	p.first = append(p.first, int32(userRows))
	return p
}

// nearest lists for each profile itself and then the K nearest others, which between them hold K nearest users.
func (p *profiles) nearest(settings SimilaritySettings) (near [][]int32, exact bool) {
	index := newOverlapIndex(p.values, p.nodes, settings.Effort, settings.Seed)
	near = make([][]int32, p.values.rows())
	inParallel(len(near), func() func(int32) {
		search := index.newSearch()
		return func(profile int32) {
			others := search.nearest(profile, settings.K, nil, byCosine)
			near[profile] = append(make([]int32, 0, 1+len(others)), profile)
			for _, r := range others {
				near[profile] = append(near[profile], otherSet(r))
			}
		}
	})
	return near, index.exact
}

// appendAlike appends the rows of up to K other users, taking the near profiles in turn. Each user starts at a
// different member, so that none is chosen by all.
func (p *profiles) appendAlike(rows []int32, row int32, near []int32, settings SimilaritySettings) []int32 {
	for _, profile := range near {
		first, size := p.first[profile], int(p.first[profile+1]-p.first[profile])
		start := int(mix(settings.Seed, pairKey(row, first)) % uint64(size))
		for i := 0; i < size && len(rows) < settings.K; i++ {
			if other := first + int32((start+i)%size); other != row {
				rows = append(rows, other)
			}
		}
	}
	return rows
}

// profileCosines compares one profile with others. It serves one goroutine.
type profileCosines struct {
	values  lists[int32]
	current int32
	has     []uint8 // by value: 1 if the current profile has it
}

func (p *profiles) newCosines() *profileCosines {
	return &profileCosines{values: p.values, has: make([]uint8, p.nodes)}
}

func (c *profileCosines) from(profile int32) {
	for _, value := range c.values.row(c.current) {
		c.has[value] = 0
	}
	c.current = profile
	for _, value := range c.values.row(profile) {
		c.has[value] = 1
	}
}

func (c *profileCosines) to(profile int32) float64 {
	values, shared := c.values.row(profile), 0
	for _, value := range values {
		shared += int(c.has[value])
	}
	return float64(shared) / math.Sqrt(float64(max(len(values)*len(c.values.row(c.current)), 1)))
}
