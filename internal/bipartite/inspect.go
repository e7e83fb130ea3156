package bipartite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/blocks"
)

// inspectedTogether is the size of an inspected batch for a model that takes no sample.
const inspectedTogether = 256

// Inspect hands visit, for each user by raw id, the tensors that the model exposes under a name, without their Row axis.
// A contrast depends on who else is there, so each user is a row, and a member of the sample, in a batch that others fill up.
// The graph is whole.
func (m *Model) Inspect(data *nextitem.Data, weights engine.Weights, name string, ids []string, visit func([]engine.Glimpse)) error {
	users := make([]int32, len(ids))
	for i, id := range ids {
		if users[i] = int32(slices.Index(data.UserIDs[:data.Users+1], id)); users[i] < 1 {
			return fmt.Errorf("the user %q is not in the training data", id)
		}
	}
	p, err := m.programsOn(data)
	if err != nil {
		return err
	}
	device, err := backend.Open(m.backend)
	if err != nil {
		return err
	}
	plan := m.network.Plan()
	plan.Mask, plan.Meta = false, nil
	together := min(cmp.Or(plan.Sample, inspectedTogether), data.Users)
	size := shape{together, together}
	program, found, err := engine.TraceExposed(device, name, func(t *tracer) { p.objective(t, size, graph.StopGradient) })
	if err != nil {
		return err
	}
	runner, err := program.Runner(weights)
	if err != nil {
		return err
	}
	batches, err := newBatcher(p.edges, plan, 0)
	if err != nil {
		return err
	}
	for asked := range slices.Chunk(users, together) {
		b := batches.around(asked, size)
		err := runner.Run(b, func(outputs [][]float32) {
			for _, user := range asked {
				tensors := make([]engine.Glimpse, len(found))
				for i, e := range found {
					tensors[i] = glimpse(e, outputs[i], data, slices.Index(b.users, user), together)
				}
				visit(tensors)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// around returns a batch of some users and random others, whose rows are its sample.
func (b *batcher) around(asked []int32, size shape) *batch {
	random, users := engine.Stream(b.seed, "inspection", 0), slices.Compact(slices.Sorted(slices.Values(asked)))
	for _, other := range random.Perm(int(b.rows - 1)) {
		if user := int32(other + 1); len(users) < size.rows && !slices.Contains(asked, user) {
			users = append(users, user)
		}
	}
	rows := make([]pair, len(users))
	for i, user := range users {
		rows[i] = pair{user, pickOne(b.histories[0].Of(user), random)}
	}
	next := b.draw(rows, size, random)
	next.sampleUsers = next.users
	return next
}

func glimpse(e blocks.Exposed, values []float32, data *nextitem.Data, row, rows int) engine.Glimpse {
	g := engine.Cut(e, values, func(axis blocks.Axis, size int) (int, int, bool) {
		if axis == blocks.Row && size == rows {
			return row, 1, false
		}
		return 0, size, true
	})
	if names := data.BehaviourNames; names != nil {
		g.Labels = map[blocks.Axis][]string{behaviour.Each: names, behaviour.Auxiliary: names[1:]}
	}
	return g
}
