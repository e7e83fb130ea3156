package graphs

import "math"

// itemFeatures lists the places where each item's multi-hot vector is 1, and returns the vector's width.
func itemFeatures(fields []Field, rows int, withItem bool) (features lists[int32], width int) {
	values, tables := multiHot(fields, rows)
	return sortedSets(rows, func(places []int32, item int32) []int32 {
		if withItem {
			places = append(places, item) // the values begin after the items
		}
		return append(places, values.row(item)...)
	}), tables.rows()
}

// triangleCosines compares the candidates of a pool by the mean features of their vertices. It serves one goroutine.
type triangleCosines struct {
	features lists[int32] // by item
	pool     []ranked
	vectors  []sparseVector // by candidate, made on first use
	places   []int32        // holds the vectors
	// One candidate is spread out, since it is compared with several picks in a row.
	spread int     // -1 for none
	dense  []int32 // by feature
}

// sparseVector lists a place once for each vertex that has it.
type sparseVector struct {
	made    bool
	places  []int32
	squared float64 // its length
}

func newTriangleCosines(features lists[int32], width int) triangleCosines {
	return triangleCosines{features: features, spread: -1, dense: make([]int32, width)}
}

func (c *triangleCosines) reset(pool []ranked) {
	c.clearDense()
	c.pool, c.places = pool, c.places[:0]
	c.vectors = append(c.vectors[:0], make([]sparseVector, len(pool))...)
}

// between is the cosine of two candidates, or 0 if either has no features. It is fastest while j stays the same.
func (c *triangleCosines) between(i, j int) float64 {
	if !c.vectors[i].made {
		c.spreadOut(i)
	}
	if c.spread != j {
		c.spreadOut(j)
	}
	return c.dot(c.vectors[i].places) / math.Sqrt(max(c.vectors[i].squared*c.vectors[j].squared, 1))
}

func (c *triangleCosines) spreadOut(candidate int) {
	c.clearDense()
	v := &c.vectors[candidate]
	if !v.made {
		start := len(c.places)
		for _, item := range c.pool[candidate].key {
			c.places = append(c.places, c.features.row(item)...)
		}
		v.places = c.places[start:]
	}
	for _, place := range v.places {
		c.dense[place]++
	}
	if c.spread = candidate; !v.made {
		v.made, v.squared = true, c.dot(v.places)
	}
}

func (c *triangleCosines) clearDense() {
	if c.spread >= 0 {
		for _, place := range c.vectors[c.spread].places {
			c.dense[place] = 0
		}
	}
	c.spread = -1
}

func (c *triangleCosines) dot(places []int32) float64 {
	var sum int32
	for _, place := range places {
		sum += c.dense[place]
	}
	return float64(sum)
}
