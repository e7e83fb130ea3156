package datasets

import (
	"bytes"
	"errors"
	"strings"
)

var errPickleLength = errors.New("a value is longer than the rest of the file")

// checkPickleLengths walks a pickle's opcodes, because the unpickler allocates whatever length a damaged file states.
// It leaves every other fault to the unpickler.
func checkPickleLengths(data []byte) error {
	const stop, frame = '.', 0x95
	for len(data) > 0 && data[0] != stop {
		opcode := data[0]
		// size is 1, 2, 4 or 8 if the opcode is in the first, second, third or fourth list.
		size := func(lists ...string) int {
			for i, list := range lists {
				if strings.IndexByte(list, opcode) >= 0 {
					return 1 << i
				}
			}
			return 0
		}
		// The bytes of the argument, or else of its length.
		fixed, counted := size("Khq\x80\x82", "M\x83", "Jjr\x84", "G"), size("CU\x8a\x8c", "", "BTX\x8b", "\x8d\x8e\x95\x96")
		if data = data[1:]; fixed+counted > len(data) {
			return errPickleLength
		}
		var length uint64
		for i, b := range data[:counted] {
			length |= uint64(b) << (8 * i)
		}
		if data = data[fixed+counted:]; length > uint64(len(data)) {
			return errPickleLength
		}
		if opcode != frame { // which holds further opcodes
			data = data[length:]
		}
		for range size("FILPSVgp", "ci") { // lines of text
			_, data, _ = bytes.Cut(data, []byte("\n"))
		}
	}
	return nil
}
