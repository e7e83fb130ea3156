package datasets

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
)

// sparseEntry is a stored cell of a sparse matrix.
type sparseEntry struct{ row, column, value int64 }

// readSparse reads a SciPy matrix of whole numbers, in COO or CSR form, from a pickle. It runs no code from the file.
func readSparse(data io.Reader) (entries []sparseEntry, err error) {
	// The pickle's values have no static types, and one of another shape fails an assertion or an index below.
	defer func() {
		if cause := recover(); cause != nil {
			entries, err = nil, fmt.Errorf("it is not a pickled SciPy matrix in COO or CSR form: %v", cause)
		}
	}()
	whole, err := io.ReadAll(data)
	if err != nil {
		return nil, err
	}
	if err := checkPickleLengths(whole); err != nil {
		return nil, fmt.Errorf("it is not a whole pickle: %w", err)
	}
	unpickler := pickle.NewUnpickler(bytes.NewReader(whole))
	unpickler.FindClass = func(_, name string) (any, error) { return &pythonObject{class: name}, nil }
	loaded, err := unpickler.Load()
	if err != nil {
		return nil, fmt.Errorf("it is not a whole pickle: %w", err)
	}
	matrix := loaded.(*pythonObject)
	array := func(name string) []int64 { return matrix.state.(*types.Dict).MustGet(name).(*pythonObject).numbers() }
	var rows, columns []int64
	values := array("data")
	switch form, _, _ := strings.Cut(matrix.class, "_"); form {
	case "coo":
		rows, columns = array("row"), array("col")
	case "csr":
		rows, columns = make([]int64, len(values)), array("indices")
		starts := array("indptr")
		for row := range len(starts) - 1 {
			for at := starts[row]; at < starts[row+1]; at++ {
				rows[at] = int64(row)
			}
		}
	default:
		return nil, errors.New("it holds a " + matrix.class + ", not a SciPy matrix in COO or CSR form")
	}
	for at, value := range values {
		entries = append(entries, sparseEntry{rows[at], columns[at], value})
	}
	return entries, nil
}

// pythonObject records what a pickle would build: a class, the arguments that it was called with, and its state.
type pythonObject struct {
	class     string
	arguments []any
	state     any
}

// Call stands for calling the class.
func (o *pythonObject) Call(arguments ...any) (any, error) {
	return &pythonObject{class: o.class, arguments: arguments}, nil
}

// PyNew stands for making an instance of the class.
func (o *pythonObject) PyNew(arguments ...any) (any, error) { return o.Call(arguments...) }

// PySetState keeps the state.
func (o *pythonObject) PySetState(state any) error {
	o.state = state
	return nil
}

// numbers decodes a NumPy array, whose state is its version, shape, type, memory order and bytes.
func (o *pythonObject) numbers() (numbers []int64) {
	state := *o.state.(*types.Tuple)
	element, data := state[2].(*pythonObject), state[4].([]byte)
	kind := element.state.(*types.Tuple).Get(1).(string) + element.arguments[0].(string)
	for len(data) > 0 {
		switch kind {
		case "<i4":
			numbers, data = append(numbers, int64(int32(binary.LittleEndian.Uint32(data)))), data[4:]
		case "<i8":
			numbers, data = append(numbers, int64(binary.LittleEndian.Uint64(data))), data[8:]
		case "<f8":
			numbers, data = append(numbers, int64(math.Float64frombits(binary.LittleEndian.Uint64(data)))), data[8:]
		default:
			panic("an array has the type " + kind)
		}
	}
	return numbers
}
