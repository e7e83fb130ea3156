package blocks

import (
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/model/initializer"
)

// Activation is the bend in a hidden layer.
type Activation interface {
	// Activate maps x [..., D] to the same shape. present [...] is false for padding, which no statistic may count.
	Activate(scope *model.Scope, x, present *Node) *Node
}

// ReLU is max(x, 0).
type ReLU struct{}

// Activate implements Activation. The gradient reads the output, which the next layer keeps anyway, not x.
func (ReLU) Activate(_ *model.Scope, x, _ *Node) *Node {
	return withGradient(x, activation.Relu, func(y, ofY *Node) *Node { return Where(GreaterThan(y, ZerosLike(y)), ofY, ZerosLike(y)) })
}

// Sigmoidal is the sigmoid, which the authors of DIN use in their code's activation unit.
type Sigmoidal struct{}

// Activate implements Activation.
func (Sigmoidal) Activate(_ *model.Scope, x, _ *Node) *Node { return Sigmoid(x) }

// PReLU passes x above 0, and a learned share α of it below.
type PReLU struct{}

// Activate implements Activation.
func (PReLU) Activate(scope *model.Scope, x, _ *Node) *Node {
	return Where(IsPositive(x), x, Mul(alpha(scope, x), x))
}

// Dice is PReLU with a soft gate that sits at each unit's mean, not at 0.
type Dice struct{}

// Activate is p·x + (1 - p)·α·x, where p is the sigmoid of the standardised x.
func (Dice) Activate(scope *model.Scope, x, present *Node) *Node {
	p := Sigmoid(Standardise(scope, x, present))
	return Mul(x, Add(p, Mul(OneMinus(p), alpha(scope, x))))
}

func alpha(scope *model.Scope, x *Node) *Node {
	return ExpandLeftToRank(Weights(scope, x, "alpha", x.Shape().Dim(-1)), x.Rank())
}

// runningShare is how far a training step moves a running statistic towards its batch's.
const runningShare = 0.1

// Standardise gives each unit of x [..., D] mean 0 and variance 1. Training takes these from the batch's vectors that are
// present [...]; prediction takes their running means, so that a score does not depend on its batch.
func Standardise(scope *model.Scope, x, present *Node) *Node {
	g, units := x.Graph(), x.Shape().Dim(-1)
	running := func(name string, start model.VariableInitializer) *model.Variable {
		return scope.WithInitializer(start).VariableWithShape(name, shapes.Make(x.DType(), 1, units)).SetTrainable(false)
	}
	runningMean, runningVariance := running("mean", initializer.Zero), running("variance", initializer.One)
	flat, mean, variance := Reshape(x, -1, units), runningMean.NodeValue(g), runningVariance.NodeValue(g)
	if scope.IsTraining(g) {
		shares := ConvertDType(Reshape(present, 1, -1), x.DType())
		shares = Div(shares, MaxScalar(ReduceAllSum(shares), 1))
		oldMean, oldVariance, share := mean, variance, Scalar(g, x.DType(), runningShare)
		mean = MatMul(shares, flat)
		variance = MatMul(shares, Square(Sub(flat, mean)))
		runningMean.SetNodeValue(Blend(oldMean, mean, share))
		runningVariance.SetNodeValue(Blend(oldVariance, variance, share))
	}
	return ReshapeLike(Mul(Sub(flat, mean), Rsqrt(AddScalar(variance, 1e-8))), x)
}

// MLP describes hidden layers that end in one number.
type MLP struct {
	Hidden     []int // the width of each layer
	Activation Activation
	Dropout    float64 // after each layer
}

// Apply maps x [..., D] to [...]. present [...] is false for padding.
func (m MLP) Apply(scope *model.Scope, x, present *Node) *Node {
	for i, width := range m.Hidden {
		layer := scope.In("layer %d", i+1)
		x = Dropout(scope, m.Activation.Activate(layer, Dense(layer, x, width), present), m.Dropout)
	}
	return Squeeze(Dense(scope.In("output"), x, 1), -1)
}
