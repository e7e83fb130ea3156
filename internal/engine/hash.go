package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
)

// HashOf hashes what write writes. Writing to a hash cannot fail.
func HashOf(write func(io.Writer)) string {
	sum := sha256.New()
	write(sum)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// WriteInts writes lists to a hash, each with its length.
func WriteInts[Int int32 | int64](w io.Writer, lists ...[]Int) {
	for _, list := range lists {
		_ = binary.Write(w, binary.LittleEndian, int64(len(list)))
		_ = binary.Write(w, binary.LittleEndian, list)
	}
}
