package backend

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"
)

// Check starts the back end that Name selects, has it compute one value, and returns its name.
func Check() (string, error) {
	name, err := Name()
	if err != nil {
		return "", err
	}
	engine, err := Open(name)
	if err != nil {
		return "", err
	}
	square, err := graph.CallOnce(engine, graph.Square, float32(3))
	if err != nil {
		return "", fmt.Errorf("running on %s: %w", name, err)
	}
	if square.Value() != float32(9) {
		return "", fmt.Errorf("%s computes 3 squared as %v", name, square.Value())
	}
	return name, nil
}
