package graphs

import "fmt"

// DualSettings shape DG-ENN's graphs.
type DualSettings struct {
	Users SimilaritySettings
	// ItemCF, unless 0, is the k of [ItemCFTransitions], which then takes the place of [Transitions].
	ItemCF int
}

// DefaultDual has [DefaultSimilarity] and plain transitions.
func DefaultDual() DualSettings { return DualSettings{Users: DefaultSimilarity()} }

// Dual is all of DG-ENN's graphs, not yet normalised.
type Dual struct {
	UserFields []Graph // each over [users; the field's values]
	ItemFields []Graph // each over [items; the field's values]
	UserUser   Graph
	ItemItem   Graph
	UserItem   Graph // over [users; items]
	// ExactUsers is the Exact of the [UserNeighbours] that UserUser was made from.
	ExactUsers bool
}

// NewDual builds DG-ENN's graphs. Either list of fields may be empty.
func NewDual(past Past, userFields, itemFields []Field, settings DualSettings) (Dual, error) {
	var d Dual
	var err error
	if d.UserItem, err = UserItem(past); err != nil {
		return Dual{}, err
	}
	if d.UserFields, err = graphPerField(userFields, past.userRows()); err != nil {
		return Dual{}, fmt.Errorf("the users' fields: %w", err)
	}
	if d.ItemFields, err = graphPerField(itemFields, past.itemRows()); err != nil {
		return Dual{}, fmt.Errorf("the items' fields: %w", err)
	}
	if settings.ItemCF == 0 {
		d.ItemItem, err = Transitions(past)
	} else {
		d.ItemItem, err = ItemCFTransitions(past, settings.ItemCF)
	}
	if err != nil {
		return Dual{}, err
	}
	similar, err := SimilarUsers(past, userFields, settings.Users)
	if err != nil {
		return Dual{}, err
	}
	d.ExactUsers = similar.Exact
	d.UserUser, err = similar.Graph()
	return d, err
}

func graphPerField(fields []Field, rows int) ([]Graph, error) {
	if err := checkFields(fields, rows); err != nil {
		return nil, err
	}
	var graphs []Graph
	for j := range fields {
		graphs = append(graphs, attributeGraph(fields[j:j+1], rows))
	}
	return graphs, nil
}

// Union puts all the graphs in one, over [users; items; each user field's values; each item field's values].
// GCN, KGAT and HGAT run on it, and an edge's relation follows from the tables of its two ends.
func (d Dual) Union() (Graph, error) {
	const users, items = 0, 1
	parts := []placed{{d.UserItem, []int{users, items}}, {d.UserUser, []int{users}}, {d.ItemItem, []int{items}}}
	tables := stackOf(d.UserUser.Nodes()).with(d.ItemItem.Nodes())
	for owner, fields := range [][]Graph{users: d.UserFields, items: d.ItemFields} {
		for _, g := range fields {
			parts = append(parts, placed{g, []int{owner, len(tables) - 1}})
			tables = tables.with(g.Nodes() - int(tables[owner+1]-tables[owner]))
		}
	}
	return unite(tables, parts)
}
