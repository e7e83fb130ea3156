package blocks

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"
)

// looped is unrolled as a While, which has no gradient in GoMLX. A second loop runs the steps backwards.
func looped(start *Node, step Step, inputs []*Node) *Node {
	l := loop{count: inputs[0].Shape().Dim(0), variables: variablesOf(start, step, inputs)}
	states := l.run([]*Node{start, BroadcastPrefix(ZerosLike(start), l.count)}, func(t *Node, carried []*Node) []*Node {
		state := step(carried[0], slotsAt(inputs, t))
		return []*Node{state, withSlot(carried[1], t, state)}
	})[1]

	learned := slices.Concat([]*Node{start}, floats(inputs), l.values(start))
	return withGradients(states, learned, func(ofStates *Node) []*Node {
		before := Slice(Concatenate([]*Node{InsertAxes(start, 0), states}, 0), AxisRange(0, l.count))
		zeros := make([]*Node, len(learned))
		for i, node := range learned {
			zeros[i] = ZerosLike(node)
		}
		return l.run(zeros, func(round *Node, sums []*Node) []*Node {
			t := Sub(Const(round.Graph(), int32(l.count-1)), round)
			own := slotsAt(slices.Concat([]*Node{ofStates, before}, inputs), t)
			ofNext, state, slot := Add(sums[0], own[0]), own[1], own[2:]
			gradients := autodiff.Gradient(ReduceAllSum(Mul(step(state, slot), ofNext)), slices.Concat([]*Node{state}, floats(slot), l.values(t))...)
			for k := 1; k < len(gradients); k++ {
				if k < len(gradients)-len(l.variables) {
					gradients[k] = withSlot(sums[k], t, gradients[k])
				} else {
					gradients[k] = Add(sums[k], gradients[k])
				}
			}
			return gradients
		})
	})
}

// variablesOf traces one step outside any loop, which also makes its variables, and returns those.
func variablesOf(start *Node, step Step, inputs []*Node) (variables []*model.Variable) {
	g := start.Graph()
	given := append(slotsAt(inputs, Const(g, int32(0))), Identity(start))
	next, owners := step(given[len(inputs)], given[:len(inputs)]), map[*Node]*model.Variable{}
	if store := model.GetStore(g); store != nil {
		for v := range store.IterVariables() {
			if v.InUseByGraph(g) {
				owners[v.NodeValue(g)] = v
			}
		}
	}
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(node *Node) {
		switch {
		case seen[node] || slices.Contains(given, node) || node.Type() == NodeTypeConstant:
		case owners[node] != nil:
			variables = append(variables, owners[node])
		case node.Id() < given[0].Id():
			exceptions.Panicf("a step of Scan reads a tensor of shape %s from outside; pass it among the inputs", node.Shape())
		default:
			for _, input := range node.Inputs() {
				visit(input)
			}
		}
		seen[node] = true
	}
	visit(next)
	return variables
}

// loop is a While of count rounds that reads some variables.
type loop struct {
	count     int
	variables []*model.Variable
}

func (l loop) values(in *Node) (values []*Node) {
	for _, v := range l.variables {
		values = append(values, v.NodeValue(in))
	}
	return values
}

func (l loop) bind(values []*Node) {
	for i, v := range l.variables {
		v.SetNodeValue(values[i])
	}
}

// run gives body the round, from 0, and what the round before returned. The variables are carried along too, since go-xla
// cannot add a tensor from outside the loop to one inside.
func (l loop) run(first []*Node, body func(round *Node, carried []*Node) []*Node) []*Node {
	g, values, end := first[0].Graph(), l.values(first[0]), 1+len(first)
	defer l.bind(values)
	first = slices.Concat([]*Node{Const(g, int32(0))}, first, values)
	closure := func(build func(all []*Node) []*Node) *Function {
		return NewClosure(g, func(g *Graph) []*Node {
			all := make([]*Node, len(first))
			for i, node := range first {
				all[i] = Parameter(g, fmt.Sprint("carried", i), node.Shape())
			}
			return build(all)
		})
	}
	more := closure(func(all []*Node) []*Node { return []*Node{LessThan(all[0], Const(g, int32(l.count)))} })
	return While(more, closure(func(all []*Node) []*Node {
		l.bind(all[end:])
		return slices.Concat([]*Node{OnePlus(all[0])}, body(all[0], all[1:end]), all[end:])
	}), first...)[1:end]
}

// slotsAt takes slot t out of each tensor [L, ...]. A gradient reaches a slot, and does not go on to its tensor.
func slotsAt(tensors []*Node, t *Node) []*Node {
	slots := make([]*Node, len(tensors))
	for i, x := range tensors {
		dims := x.Shape().Dimensions[1:]
		slots[i] = Identity(StopGradient(Reshape(DynamicSlice(x, corner(x, t), append([]int{1}, dims...)), dims...)))
	}
	return slots
}

func withSlot(x, t, slot *Node) *Node {
	return DynamicUpdateSlice(x, InsertAxes(slot, 0), corner(x, t))
}

// corner is the index at which slot t of x begins.
func corner(x, t *Node) []*Node {
	return append([]*Node{t}, slices.Repeat([]*Node{Const(t.Graph(), int32(0))}, x.Rank()-1)...)
}

func floats(nodes []*Node) []*Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *Node) bool { return !node.DType().IsFloat() })
}
