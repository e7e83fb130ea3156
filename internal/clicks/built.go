package clicks

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/graphs"
)

// Recipe says what to build from a task's past. It has a Relater or a Grapher.
type Recipe struct {
	Relater click.Relater
	Grapher click.Grapher
	Rules   click.GraphRules // with Refresh set only for the refresh itself
}

// Name is the type that builds it.
func (r Recipe) Name() string {
	return reflect.Indirect(cmp.Or(reflect.ValueOf(r.Relater), reflect.ValueOf(r.Grapher))).Type().Name()
}

// Built is what a Recipe makes.
type Built struct {
	Relations click.Relations
	Graphs    []graphs.Graph
}

// Source has what recipes make: it builds that, or finds it in the store or in a saved model.
type Source func(Recipe) (Built, error)

// Build follows a recipe.
func (d *Data) Build(r Recipe) (b Built, err error) {
	known, err := d.ForGraphs(r.Rules, r.Rules.Refresh)
	if err != nil {
		return b, err
	}
	if r.Relater != nil {
		b.Relations, err = r.Relater.Relate(known)
	} else {
		b.Graphs, err = r.Grapher.Graphs(known)
	}
	return b, err
}

// The names of a saved model's tensors for a Relater.
func relationNames(relater string) (ids, weights string) {
	return "relations/" + relater + "/ids", "relations/" + relater + "/weights"
}

// SavedIn is the Source of a trained model, which needs its Relations and no other graph.
func SavedIn(weights engine.Weights) Source {
	return func(r Recipe) (Built, error) {
		idsName, weightsName := relationNames(r.Name())
		ids, shares := weights.Find(idsName), weights.Find(weightsName)
		if ids == nil || shares == nil || len(ids.Dims) != 3 {
			return Built{}, fmt.Errorf("the trained model has no relations from a %s", r.Name())
		}
		return Built{Relations: click.Relations{Groups: ids.Dims[1], Members: ids.Dims[2], IDs: ids.Ints, Weights: shares.Floats}}, nil
	}
}

// relations are a model's Relations, each fetched once.
type relations struct {
	source Source
	rules  click.GraphRules
	items  int
	mutex  sync.Mutex
	found  []*relation
}

type relation struct {
	Recipe
	click.Relations
}

// of panics on an error, as is usual while a graph is traced.
func (all *relations) of(relater click.Relater) *relation {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	recipe := Recipe{Relater: relater, Rules: click.GraphRules{Past: all.rules.Past, Leak: all.rules.Leak}}
	if at := slices.IndexFunc(all.found, func(r *relation) bool { return r.Name() == recipe.Name() }); at >= 0 {
		if !reflect.DeepEqual(all.found[at].Relater, relater) {
			panic(fmt.Errorf("a model can use a %s with one set of settings only", recipe.Name()))
		}
		return all.found[at]
	}
	built, err := all.source(recipe)
	if err != nil {
		panic(err)
	}
	r := built.Relations
	if size := (all.items + 1) * r.Groups * r.Members; min(r.Groups, r.Members) < 1 || len(r.IDs) != size || len(r.Weights) != size ||
		slices.Min(r.IDs) < 0 || int(slices.Max(r.IDs)) > all.items {
		panic(fmt.Errorf("the relations from a %s are not [%d, Groups, Members] of items", recipe.Name(), all.items+1))
	}
	all.found = append(all.found, &relation{recipe, r})
	return all.found[len(all.found)-1]
}

// tensors are what a saved model keeps of the relations.
func (all *relations) tensors() (saved engine.Weights) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	for _, r := range all.found {
		ids, weights := relationNames(r.Name())
		dims := []int{all.items + 1, r.Groups, r.Members}
		saved = append(saved, &engine.Tensor{Name: ids, Dims: dims, Ints: r.IDs}, &engine.Tensor{Name: weights, Dims: dims, Floats: r.Weights})
	}
	return saved
}

// total is the weight of a group's members. Groups count through all items.
func (r *relation) total(group int) (sum float32) {
	for at := group * r.Members; at < (group+1)*r.Members; at++ {
		if r.IDs[at] > 0 {
			sum += r.Weights[at]
		}
	}
	return sum
}

// sets makes each group a set of a field's values, with each value's share.
func (r *relation) sets(f Field) engine.Sets {
	groups := len(r.IDs) / r.Members
	sets := engine.Sets{After: int32(f.Values), Rows: make([][]int32, groups), Shares: make([][]float32, groups)}
	for group := range groups {
		rows, shares, total := []int32{}, []float32{}, r.total(group)
		for at := group * r.Members; at < (group+1)*r.Members && total > 0; at++ {
			values := f.valuesOf(r.IDs[at])
			for _, value := range values {
				place := slices.Index(rows, value)
				if place < 0 {
					place, rows, shares = len(rows), append(rows, value), append(shares, 0)
				}
				shares[place] += r.Weights[at] / total / float32(len(values))
			}
		}
		sets.Rows[group], sets.Shares[group] = rows, shares
	}
	return sets
}

type groupsKey struct {
	of    *relation
	side  click.Side
	first int32
}

// groups lists the groups of each slot or candidate of a batch, counted through all items from first.
func (r *relation) groups(b *Batch, side click.Side, first int32) []int32 {
	key := groupsKey{r, side, first}
	if groups, ok := b.groups[key]; ok {
		return groups
	}
	items := b.Items
	if side == click.OfHistory {
		items = lookUp(b.data.Item, b.Slots)
	}
	groups := make([]int32, 0, len(items)*r.Groups)
	for _, item := range items {
		for group := range int32(r.Groups) {
			groups = append(groups, first+b.data.Known(item)*int32(r.Groups)+group)
		}
	}
	b.groups[key] = groups
	return groups
}
