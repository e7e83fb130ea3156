package bipartite_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/bipartite"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/models"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func shopData(shoppers, items int) *nextitem.Data {
	shop := datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers, s.Items, s.Visits = shoppers, items, 12 })
	return testenv.Must(nextitem.Prepare(testenv.Must(shop.Load()), datasets.LeaveOneOut{}, nextitem.Limits{Target: "buy"}))
}

func tinyCML(changes ...func(*models.CML)) *models.CML {
	m := models.NewCML()
	m.Width, m.Layers, m.Batch, m.Epochs, m.Deviation, m.Negatives.Count, m.Contrast.Sample, m.Meta.Users = 4, 2, 24, 3, 1, 4, 16, 8
	for _, change := range changes {
		change(m)
	}
	return m
}

func only(weights engine.Weights, outer bool) engine.Weights {
	return slices.DeleteFunc(weights.Clone(), func(t *engine.Tensor) bool { return bipartite.IsOuter(t.Name) != outer })
}

func flat(weights engine.Weights) (values []float32) {
	for _, t := range weights {
		values = append(values, t.Floats...)
	}
	return values
}

func TestT2AMaskedGraphIsOneBuiltWithoutTheBatch(t *testing.T) {
	data := shopData(40, 50)
	masked := bipartite.NewBench(tinyCML(func(m *models.CML) { m.Mask = true }), data)
	rebuilt := *data
	rebuilt.Kinds = slices.Clone(data.Kinds)
	for _, p := range masked.Pairs(false) {
		rebuilt.Kinds[int(data.Train.Ends[p[0]-1])+slices.Index(data.Train.Of(p[0]), p[1])] = 0
	}
	users, items := masked.Vectors(masked.Weights, false)
	wantUsers, wantItems := bipartite.NewBench(tinyCML(), &rebuilt).Vectors(masked.Weights, true)
	wholeUsers, _ := masked.Vectors(masked.Weights, true)
	testenv.Want(t, graphtest.Alike(users, wantUsers) && graphtest.Alike(items, wantItems), "the two give the same vectors")
	testenv.Want(t, !graphtest.Alike(users, wholeUsers), "the mask changes the vectors")
}

// constantWeights is the weight network with no gradient through its result.
type constantWeights struct{ models.MetaNetwork }

func (c constantWeights) Weigh(scope *model.Scope, t models.Terms) *Node {
	return StopGradient(c.MetaNetwork.Weigh(scope, t))
}

func TestT3EachStepMovesOnlyItsOwnVariables(t *testing.T) {
	data := shopData(40, 50)
	for _, mode := range []behaviour.Mode{behaviour.Authors, behaviour.Bilevel} {
		b := bipartite.NewBench(tinyCML(func(m *models.CML) { m.Meta.Mode = mode }), data)
		memory := b.Weights.Clone()
		for _, tensor := range memory {
			clear(tensor.Floats)
		}
		step := engine.Step{Weights: b.Weights.Clone(), First: memory.Clone(), Second: memory.Clone(), Number: 1, RateShare: 1}
		clone := b.MetaSteps(step)
		testenv.Want(t, !reflect.DeepEqual(only(clone, false), only(b.Weights, false)), "the clone moved")
		for _, tensor := range clone {
			if !bipartite.IsOuter(tensor.Name) {
				clear(tensor.Floats) // which would show below, if it shared memory with the model
			}
		}
		for _, change := range [][2]engine.Weights{{b.Weights, step.Weights}, {memory, step.First}, {memory, step.Second}} {
			testenv.Want(t, reflect.DeepEqual(only(change[0], false), only(change[1], false)), string(mode)+" leaves the GNN and its optimiser alone")
			testenv.Want(t, !reflect.DeepEqual(only(change[0], true), only(change[1], true)), string(mode)+" moves the weight network")
		}
	}

	b := bipartite.NewBench(tinyCML(func(m *models.CML) { m.L2 = 0.1 }), data)
	b.SkipMetaSteps()
	trained := b.Train()
	testenv.Want(t, reflect.DeepEqual(only(trained, true), only(b.Weights, true)), "step 3 leaves the weight network alone")
	testenv.Want(t, !reflect.DeepEqual(only(trained, false), only(b.Weights, false)), "step 3 moves the GNN")

	_, third := b.Gradient(0)
	_, first := b.Gradient(1)
	_, constant := bipartite.NewBench(tinyCML(func(m *models.CML) { m.Weigher = constantWeights{} }), data).Gradient(1)
	testenv.Want(t, graphtest.Alike(flat(only(third, false)), flat(only(constant, false))), "step 3 takes the weights as constants")
	testenv.Want(t, !graphtest.Alike(flat(only(first, false)), flat(only(constant, false))), "step 1 does not")
}

// freeWeights has a variable for each term's weight, so that its gradient is the term's effect on the held-out loss.
type freeWeights struct{}

func (freeWeights) Weigh(scope *model.Scope, t models.Terms) *Node {
	return OnePlus(ReshapeLike(blocks.Weights(scope, t.Losses, "free", t.Losses.Shape().Size()), t.Losses))
}

func TestT4TheBilevelGradientIsTheNumericalOne(t *testing.T) {
	const cloneRate = 3
	for _, weigher := range []models.Weigher{freeWeights{}, models.MetaNetwork{}} {
		b := bipartite.NewBench(tinyCML(func(m *models.CML) {
			m.Weigher, m.Activation, m.Contrast.Strength, m.Deviation = weigher, nil, 0.5, 5
			m.Meta.Mode, m.Meta.CloneRate, m.Meta.Held = behaviour.Bilevel, cloneRate, 0.3
		}), shopData(40, 50))
		_, gradient := b.HeldOutGradient()
		compared := 0
		for _, g := range gradient {
			at := slices.Index(g.Floats, slices.MaxFunc(g.Floats, func(a, b float32) int { return int(math.Copysign(1, float64(a*a-b*b))) }))
			if g.Floats[at]*g.Floats[at] < 1e-8 { // below what float32 can show
				continue
			}
			lossAt := func(shift float32) float32 {
				weight := &b.Weights.Find(g.Name).Floats[at]
				defer func(before float32) { *weight = before }(*weight)
				*weight += shift
				loss, _ := b.HeldOutGradient()
				return loss
			}
			const shift = 0.01
			if numerical := (lossAt(shift) - lossAt(-shift)) / (2 * shift) / cloneRate; math.Abs(float64(numerical/g.Floats[at]-1)) > 0.1 {
				t.Errorf("%s: the gradient is %g, and numerically %g", g.Name, g.Floats[at], numerical)
			}
			compared++
		}
		testenv.Want(t, compared >= 2, fmt.Sprintf("%T has gradients large enough to compare: %d", weigher, compared))
		for _, p := range b.Pairs(true) {
			testenv.Want(t, !slices.Contains(b.Pairs(false), p), "a meta event is no label of the batch")
		}
	}
}

type weightsOfOne struct{}

func (weightsOfOne) Weigh(_ *model.Scope, t models.Terms) *Node { return OnesLike(t.Losses) }

func TestT5WithWeightsOfOneAndNoContrastItIsTheAblation(t *testing.T) {
	train := func(weigher models.Weigher) []float32 {
		b := bipartite.NewBench(tinyCML(func(m *models.CML) { m.Contrast.Strength, m.Weigher = 0, weigher }), shopData(40, 50))
		return flat(b.Train())
	}
	testenv.Want(t, graphtest.Alike(train(weightsOfOne{}), train(nil)), "the trained weights are the same")
}

func TestT6TheSampleHoldsDistinctUsersOfTheBatch(t *testing.T) {
	b := bipartite.NewBench(tinyCML(func(m *models.CML) { m.Batch = 500 }), shopData(10, 50))
	users := slices.DeleteFunc(slices.Sorted(slices.Values(b.Sample())), func(user int32) bool { return user == 0 })
	testenv.Want(t, len(users) > 5 && len(b.Pairs(false)) > 20 && len(slices.Compact(slices.Clone(users))) == len(users), "no user comes twice")
}

func TestT9SparsePropagationMatchesTheDenseEquations(t *testing.T) {
	data := shopData(12, 30)
	m := tinyCML(func(m *models.CML) {
		m.Normalised, m.Activation, m.Identity = false, blocks.Sigmoidal{}, false
	})
	b := bipartite.NewBench(m, data)
	t.Setenv("GOMLX_BACKEND", "go")
	want := graphtest.Run(func(_ *model.Scope, g *Graph) []*Node {
		variable := func(name string) *Node {
			tensor := b.Weights.Find("/" + name)
			return Reshape(Const(g, tensor.Floats), tensor.Dims...)
		}
		mean := make([]float32, (data.Users+1)*(data.Items+1)) // of the behaviours' matrices
		for _, h := range data.ByBehaviour() {
			for user := 1; user <= data.Users; user++ {
				for _, item := range h.Of(int32(user)) {
					mean[user*(data.Items+1)+int(item)] += 1 / float32(len(data.BehaviourNames))
				}
			}
		}
		a, x, y := Reshape(Const(g, mean), data.Users+1, -1), []*Node{variable("users")}, []*Node{variable("items")}
		for l := range m.Layers {
			x = append(x, Sigmoid(MatMul(MatMul(a, y[l]), variable(fmt.Sprintf("users' layer %d/weights", l+1)))))
			y = append(y, Sigmoid(MatMul(MatMul(Transpose(a, 0, 1), x[l]), variable(fmt.Sprintf("items' layer %d/weights", l+1)))))
		}
		return []*Node{MatMul(Concatenate(x[1:], 1), variable("users' output/weights")), MatMul(Concatenate(y[1:], 1), variable("items' output/weights"))}
	})
	users, items := b.Vectors(b.Weights, true)
	testenv.Want(t, graphtest.Alike(users, want[0]) && graphtest.Alike(items[m.Width:], want[1][m.Width:]), "the vectors are the same")
}

// watched is CML that keeps each graph in which it propagates.
type watched struct {
	*models.CML
	graphs []*Graph
}

func (w *watched) Embed(scope *model.Scope, g behaviour.Edges) behaviour.Vectors {
	w.graphs = append(w.graphs, g.Degrees.Graph())
	return w.CML.Embed(scope, g)
}

func TestT9NothingIsAsLargeAsUsersByItemsAndScoringDoesNotPropagate(t *testing.T) {
	data, network := shopData(1200, 1500), &watched{CML: tinyCML()}
	testenv.Must(0, bipartite.Settle(network, behaviour.Stats{Stats: data.Stats}))
	m := bipartite.NewModel(network, data.Sizes, "go")
	weights := testenv.Must(m.Fit(data, 1, true, engine.Session{})).Weights
	testenv.Want(t, len(network.graphs) == 3, "one program serves steps 1 and 3, one step 2, and one the checks")
	for _, g := range network.graphs {
		for _, node := range g.Nodes() {
			if node.NumOutputs() == 1 && node.Shape().Size() > data.Users*data.Users/4 {
				t.Fatalf("%s is too large for %d users", node, data.Users)
			}
		}
	}
	vectors := slices.DeleteFunc(weights, func(t *engine.Tensor) bool { return !strings.HasSuffix(t.Name, " vectors") })
	testenv.Must(nextitem.Evaluate(testenv.Must(m.Scorer(vectors)), data, data.Test, nextitem.Rules{}))
	testenv.Want(t, len(network.graphs) == 3, "evaluation reads two tables")
}

// failing keeps one checkpoint, and then ends the run.
type failing struct{ kept *strings.Builder }

func (f failing) Checkpoint(write func(io.Writer) error) error {
	if f.kept.Len() > 0 {
		return nil
	}
	return errors.Join(write(f.kept), errors.New("interrupted"))
}

func (f failing) Resume(read func(io.Reader) error) (bool, error) {
	if f.kept.Len() == 0 {
		return false, nil
	}
	return true, read(strings.NewReader(f.kept.String()))
}

func TestAResumedRunEndsLikeAnUnbrokenOne(t *testing.T) {
	data := shopData(40, 50)
	m := bipartite.NewModel(tinyCML(func(m *models.CML) { m.CheckEvery = 1 }), data.Sizes, "go")
	session := engine.Session{Checkpoints: failing{&strings.Builder{}}}
	_, err := m.Fit(data, 1, false, session)
	testenv.WantError(t, err, "interrupted")
	resumed, unbroken := testenv.Must(m.Fit(data, 1, false, session)), testenv.Must(m.Fit(data, 1, false, engine.Session{}))
	testenv.Want(t, reflect.DeepEqual(resumed.Weights, unbroken.Weights) && resumed.Curve[2].Loss == unbroken.Curve[2].Loss, "the runs agree")
}
