package engine

// Vocabulary tells the engine more about an input's ids than that each names a row.
type Vocabulary struct {
	Sets Sets
	// L2, if not nil, adds so much of each row to its gradient, once in a step that touches it.
	L2 []float32
}

// Sets gives ids to sets of rows, for fields with several values. Such an id reads the mean of its rows. The host takes
// that mean, so a graph costs the same however many values a field has.
type Sets struct {
	After int32     // the first set has the id after this one
	Rows  [][]int32 `json:",omitempty"`
	// Shares, if not nil, weighs the rows of each set.
	Shares [][]float32 `json:"-"`
}

// Of returns the rows of a set, or nil for the id of a single row.
func (s Sets) Of(id int32) []int32 {
	if s.Rows == nil || id <= s.After {
		return nil
	}
	return s.Rows[id-s.After-1]
}

// share is the weight of a set's row number i.
func (s Sets) share(id int32, i int) float32 {
	if s.Shares != nil {
		return s.Shares[id-s.After-1][i]
	}
	return 1 / float32(len(s.Rows[id-s.After-1]))
}
