package blocks_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/blocks"
)

func allTrue(g *Graph, dims ...int) *Node { return BroadcastToDims(Const(g, true), dims...) }

func TestDiceMatchesItsWorkedValues(t *testing.T) {
	m := graphtest.New()
	dice := func(scope *model.Scope, g *Graph) []*Node {
		return []*Node{blocks.Dice{}.Activate(scope, Const(g, [][]float32{{-1}, {1}}), allTrue(g, 2))}
	}
	m.Run(dice)
	m.Set("/alpha", func(int) float32 { return 0.25 })
	graphtest.Near(t, "Dice at α = 0.25", m.Run(dice)[0], -0.451706, 0.798294)
	m.Set("/alpha", func(int) float32 { return 1 })
	graphtest.Near(t, "Dice at α = 1", m.Run(dice)[0], -1, 1)
}

func TestOnlyTrainingMovesRunningStatisticsAndPaddingNever(t *testing.T) {
	m := graphtest.New()
	standardise := func(training bool) []float32 {
		return m.Run(func(scope *model.Scope, g *Graph) []*Node {
			m.SetTraining(g, training)
			return []*Node{blocks.Standardise(scope, Const(g, [][]float32{{1}, {5}, {100}}), Const(g, []bool{true, true, false}))}
		})[0][:2]
	}
	graphtest.Near(t, "the output in training", standardise(true), -1, 1)
	deviation := float32(math.Sqrt(1.3))
	graphtest.Near(t, "the output in prediction", standardise(false), 0.7/deviation, 4.7/deviation)
	graphtest.Near(t, "the running mean and variance", slices.Concat(m.Get("/mean"), m.Get("/variance")), 0.3, 1.3)
}

func TestEvolutionCellsAtNoAndFullAttention(t *testing.T) {
	step := func(cell blocks.Evolution, attention float32) (next, state, ordinary, proposal []float32) {
		out := graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
			inputs, state := graphtest.Waves(g, 1, 1, 9), Cos(graphtest.Waves(g, 1, 1, 3))
			_, proposal := blocks.GRUGates(scope, inputs, state)
			return []*Node{cell.Step(scope, inputs, Const(g, [][][]float32{{{attention}}}), state), state, blocks.GRUStep(scope, inputs, state), proposal}
		})
		return out[0], out[1], out[2], out[3]
	}
	for cell, keeps := range map[blocks.Evolution]bool{blocks.AUGRU: true, blocks.AGRU: true, blocks.AIGRU: false, blocks.CodedAUGRU: false} {
		next, state, _, _ := step(cell, 0)
		testenv.Want(t, slices.Equal(next, state) == keeps, string(cell)+" keeps its state at attention 0 only if it gates the update")
		next, _, want, proposal := step(cell, 1)
		if cell == blocks.AGRU || cell == blocks.CodedAUGRU {
			want = proposal
		}
		graphtest.Near(t, string(cell)+" at attention 1", next, want...)
	}
}

func TestBiLSTMSkipsAbsentSlotsInBothDirections(t *testing.T) {
	read := func(x [][]float32, present ...bool) []float32 {
		return graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
			return []*Node{blocks.BiLSTM(scope, InsertAxes(Const(g, x), 0), Const(g, [][]bool{present}))}
		})[0]
	}
	plain, gapped := read([][]float32{{1}, {2}, {3}}, true, true, true), read([][]float32{{9}, {1}, {2}, {9}, {3}}, false, true, true, false, true)
	graphtest.Near(t, "the output with gaps", slices.Concat(gapped[2:6], gapped[8:]), plain...)
	changed := read([][]float32{{1}, {-2}, {3}}, true, true, true)
	testenv.Want(t, changed[1] != plain[1] && changed[4] != plain[4], "a slot reaches the outputs on both sides")
}

func TestFeatureAttentionHasASoftmaxForEachFeature(t *testing.T) {
	const slots, features = 4, 2
	attend := func(direction int, flat bool) (mixed []float32, weight func(feature, from, to int) float32) {
		out := graphtest.Scrambled(func(scope *model.Scope, g *Graph) (outputs []*Node) {
			blocks.Watch(g, func(e blocks.Exposed) { outputs = append(outputs, e.Node) })
			v := graphtest.Waves(g, 1, slots, features)
			if flat {
				v = ZerosLike(v)
			}
			s := blocks.FeatureAttention{Direction: direction}.Apply(scope, v, Const(g, [][]bool{{false, true, true, true}}))
			return append(outputs, s)
		})
		return out[1], func(feature, from, to int) float32 { return out[0][(feature*slots+from)*slots+to] }
	}
	mixed, w := attend(1, false)
	graphtest.Near(t, "each feature's total", []float32{w(0, 3, 1) + w(0, 3, 2), w(1, 3, 1) + w(1, 3, 2)}, 1, 1)
	testenv.Want(t, w(0, 3, 1) != w(1, 3, 1), "features have their own weights")
	testenv.Want(t, w(0, 2, 3) == 0 && w(0, 2, 2) == 0 && w(0, 2, 0) == 0, "forwards, a slot sees only earlier real ones")
	testenv.Want(t, slices.Equal(mixed[2:4], []float32{0, 0}), "the first real slot gets exactly 0")
	_, w = attend(-1, false)
	testenv.Want(t, w(0, 2, 1) == 0 && w(0, 2, 3) > 0.999, "backwards, a slot sees only later ones")
	_, w = attend(1, true)
	graphtest.Near(t, "the ratio of weights one slot apart, at equal scores", []float32{w(0, 3, 2) / w(0, 3, 1)}, math.E)
}

func TestCoActionEqualsAnMLPBuiltByHand(t *testing.T) {
	const rows, slots, candidates, units, depth, size = 2, 3, 4, 5, 2, 2 * 6 * 5
	out := graphtest.Run(func(_ *model.Scope, g *Graph) []*Node {
		x, p := graphtest.Waves(g, rows, slots, units), Cos(MulScalar(graphtest.Waves(g, rows, candidates, size), 3))
		y := blocks.CoAction{Units: units, Depth: depth, Powers: 2}.Unit(x, p)
		return append([]*Node{x, p, y}, autodiff.Gradient(ReduceAllSum(y), p)...)
	})
	var want []float32
	for candidate := range rows * candidates {
		for slot := range slots {
			sum := make([]float32, units)
			for power := 1.0; power <= 2; power++ {
				h := make([]float64, units)
				for i := range h {
					h[i] = math.Pow(float64(out[0][(candidate/candidates*slots+slot)*units+i]), power)
				}
				for layer := range slices.Chunk(out[1][candidate*size:][:size], size/depth) {
					next := make([]float64, units)
					for o := range next {
						for i, value := range append(h, 1) {
							next[o] += value * float64(layer[i*units+o])
						}
						next[o] = math.Tanh(next[o])
					}
					h = next
				}
				for i := range sum {
					sum[i] += float32(h[i])
				}
			}
			want = append(want, sum...)
		}
	}
	graphtest.Near(t, "the unit's output", out[2], want...)
	testenv.Want(t, !slices.Contains(out[3], 0), "every number of a candidate's vector is used")
}

// The sizes of the field-wise block's tests, all different.
const (
	fwRows, fwSlots, fwFields, fwWidth = 2, 5, 3, 4
	fwJoined                           = fwFields * fwWidth
)

func fieldInputs(g *Graph) (x, t *Node) {
	return graphtest.Waves(g, fwRows, fwSlots, fwFields, fwWidth), Cos(MulScalar(graphtest.Waves(g, fwRows, 1, fwFields, fwWidth), 3))
}

// fieldWise runs the block with a given memory, and returns its inputs, its output and its field attention.
func fieldWise(block blocks.FieldWise, memory func(f, g int) float32) (m graphtest.Model, x, t, y, attention []float32) {
	build := func(scope *model.Scope, g *Graph) (outputs []*Node) {
		blocks.Watch(g, func(e blocks.Exposed) {
			if e.Name == "field attention" {
				outputs = append(outputs, ReduceSum(e.Node, -1))
			}
		})
		x, t := fieldInputs(g)
		y := block.Apply(scope, x, t)
		return append([]*Node{x, t, y}, outputs...)
	}
	m = graphtest.New()
	m.Run(build)
	m.Set("/memory", func(i int) float32 { return memory(i/fwFields, i%fwFields) - 1.0/fwFields })
	out := append(m.Run(build), nil)
	return m, out[0], out[1], out[2], out[3]
}

func normalised(values []float64) (out []float32) {
	mean, square := 0.0, 0.0
	for _, v := range values {
		mean, square = mean+v/fwJoined, square+v*v/fwJoined
	}
	for _, v := range values {
		out = append(out, float32((v-mean)/math.Sqrt(square-mean*mean+1e-6)))
	}
	return out
}

// The loops read one behaviour at a time, so this also shows that no behaviour reaches another's output.
func TestFieldWiseEqualsPlainLoops(t *testing.T) {
	for _, memory := range []func(f, g int) float32{func(f, g int) float32 { return float32(f-2*g) / 3 }, func(int, int) float32 { return 0 }} {
		m, x, target, y, attention := fieldWise(blocks.FieldWise{}, memory)
		w := m.Get("/attention/weights")
		var want []float32
		for slot := range fwRows * fwSlots {
			var match, odds, out [fwJoined]float64
			var totals [fwWidth]float64
			for i := range match {
				for g := range fwFields {
					match[i] += float64(x[slot*fwJoined+i] * memory(i/fwWidth, g) * target[slot/fwSlots*fwJoined+g*fwWidth+i%fwWidth])
				}
			}
			for i := range odds {
				for k := range fwWidth {
					odds[i] += match[i/fwWidth*fwWidth+k] * float64(w[k*fwWidth+i%fwWidth])
				}
				odds[i] = math.Exp(odds[i])
				totals[i%fwWidth] += odds[i]
			}
			for i := range out {
				out[i] = float64(x[slot*fwJoined+i]) + fwFields*odds[i]/totals[i%fwWidth]*match[i]
			}
			want = append(want, normalised(out[:])...)
		}
		graphtest.Near(t, "the block's output", y, want...)
		graphtest.Near(t, "each behaviour's total attention", attention, slices.Repeat([]float32{1}, fwRows*fwSlots)...)
		parameters := 0
		for _, size := range m.Sizes() {
			parameters += size
		}
		testenv.Want(t, parameters == fwFields*fwFields+fwWidth*fwWidth+2*fwJoined, "the block has F² + k² + 2d parameters")
	}
}

func TestOneMemoryEntryMatchesOneFieldWithOneOther(t *testing.T) {
	_, x, target, match, _ := fieldWise(blocks.FieldWise{NoAttention: true, NoSkip: true, NoNorm: true}, func(f, g int) float32 {
		if f == 1 && g == 2 {
			return 1
		}
		return 0
	})
	want := make([]float32, fwJoined)
	for k := range fwWidth {
		want[fwWidth+k] = x[fwWidth+k] * target[2*fwWidth+k]
	}
	graphtest.Near(t, "the first behaviour's match", match[:fwJoined], want...)
}

func TestEveryReadingOfFieldWiseLearnsFromItsStart(t *testing.T) {
	for _, reading := range []blocks.FieldReading{blocks.Scaled, blocks.Unscaled, blocks.Gate, blocks.Pairwise} {
		for _, fields := range []int{1, fwFields} {
			gradients := graphtest.Gradients(func(scope *model.Scope, g *Graph) *Node {
				x, target := fieldInputs(g)
				y := blocks.FieldWise{Reading: reading}.Apply(scope, SliceAxis(x, 2, AxisRange(0, fields)), SliceAxis(target, 2, AxisRange(0, fields)))
				return ReduceAllSum(Mul(y, graphtest.Waves(g, y.Shape().Dimensions...)))
			})
			for name, values := range gradients {
				graphtest.Finite(t, name, values)
			}
			testenv.Want(t, fields == 1 || gradients["/memory"] != nil && gradients["/attention/weights"] != nil, "the memory and attention of "+string(reading)+" get gradients")
		}
	}
}

func TestFieldWiseRefusesUnequalWidths(t *testing.T) {
	defer func() {
		err, _ := recover().(error)
		testenv.WantError(t, err, "all of one width")
	}()
	graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
		x, _ := fieldInputs(g)
		return []*Node{blocks.FieldWise{}.Apply(scope, x, Zeros(g, shapes.Make(dtypes.Float32, fwRows, 1, fwFields, fwWidth+1)))}
	})
}
