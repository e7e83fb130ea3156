package engine

import (
	"fmt"

	"github.com/gomlx/compute"
)

// Of the operations that take two tensors, only the product behind MatMul and Einsum fails without naming their shapes.
// A graph that fails in one is traced again on a namingBackend, just for the message.
const (
	productName = "DotGeneral"
	withShapes  = "; got shapes "
)

type namingBackend struct{ compute.Backend }

func (b namingBackend) Builder(name string) compute.Builder {
	return namingBuilder{b.Backend.Builder(name)}
}

type namingBuilder struct{ compute.Builder }

func (b namingBuilder) Main() compute.Function { return namingFunction{b.Builder.Main()} }

type namingFunction struct{ compute.Function }

func (f namingFunction) DotGeneral(lhs compute.Value, lhsContracting, lhsBatch []int, rhs compute.Value, rhsContracting, rhsBatch []int,
	config compute.DotGeneralConfig,
) (compute.Value, error) {
	product, err := f.Function.DotGeneral(lhs, lhsContracting, lhsBatch, rhs, rhsContracting, rhsBatch, config)
	if err == nil {
		return product, nil
	}
	left, _ := f.Shape(lhs) // both are values of this function
	right, _ := f.Shape(rhs)
	return nil, fmt.Errorf("%w%s%s and %s", err, withShapes, left, right)
}
