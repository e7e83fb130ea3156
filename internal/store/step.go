package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
)

// Part is one ingredient of a key, such as {"Dropout", "0.2"} or {"code of models.SASRec", "ab12…"}.
type Part struct{ Name, Value string }

// Step describes a result by everything that can change it.
type Step struct {
	Kind  string // log, task, run or scores
	Name  string // for people, such as "SASRec on MovieLens-100K"; not in the key
	Parts []Part

	// Volatile says why Parts cannot describe the result in full. Such a step is computed every
	// time, and a step that uses its result must be volatile too, or take its Entry's Key as a part.
	Volatile string
}

// Key is a hash of the step's Kind and of its Parts, in order.
func (s Step) Key() string {
	text := fmt.Appendf(nil, "%q", s.Kind)
	for _, part := range s.Parts {
		text = fmt.Appendf(text, "%q%q", part.Name, part.Value)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

var keyPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
