package engine

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
)

// Stream returns the random numbers of one purpose, such as "negatives" in one epoch. Streams are independent, so
// a change to what one purpose draws leaves all others as they were.
func Stream(seed uint64, purpose string, index int) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %s %d", seed, purpose, index))))
}
