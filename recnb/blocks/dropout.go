package blocks

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// Dropout zeroes a share rate of x in training and scales up the rest. Outside training it returns x.
func Dropout(scope *model.Scope, x *Node, rate float64) *Node {
	g := x.Graph()
	if rate <= 0 || !scope.IsTraining(g) {
		return x
	}
	keep := GreaterOrEqual(noise(scope, g, x.Shape()), Const(g, uint32(rate*math.MaxUint32)))
	return Where(keep, MulScalar(x, 1/(1-rate)), ZerosLike(x))
}

// noiseSource is one random key per step, and how many numbers the graph has drawn from it.
type noiseSource struct {
	key   *Node
	drawn uint32
}

// noise returns uniform uint32 values by hashing each element's index, which costs far less than a generator's
// round per element. The hash is MurmurHash3's finaliser.
func noise(scope *model.Scope, g *Graph, shape shapes.Shape) *Node {
	source, ok := hook[*noiseSource](g, dropoutHook)
	if !ok {
		key := scope.RandomIntN(g, int32(math.MaxInt32), shapes.Make(dtypes.Int32))
		source = &noiseSource{key: ConvertDType(key, dtypes.Uint32)}
		model.SetGraphParam(g, dropoutHook, source)
	}
	h := IotaFull(g, shapes.Make(dtypes.Uint32, shape.Dimensions...))
	h = Add(h, Add(source.key, Const(g, source.drawn)))
	source.drawn += uint32(shape.Size())
	h = Mul(BitwiseXor(h, BitwiseShiftRightLogicalScalar(h, 16)), Const(g, uint32(0x85ebca6b)))
	return Mul(BitwiseXor(h, BitwiseShiftRightLogicalScalar(h, 13)), Const(g, uint32(0xc2b2ae35)))
}
