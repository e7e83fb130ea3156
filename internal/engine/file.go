package engine

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"unsafe"
)

// Tensors are stored in the safetensors format, with a JSON document of the caller's under this metadata key.
const (
	metadataEntry = "__metadata__"
	documentKey   = "recnb"
)

type fileEntry struct {
	DType   string `json:"dtype,omitempty"`
	Shape   []int  `json:"shape,omitzero"`
	Offsets []int  `json:"data_offsets,omitempty"`
	// Document is set in the metadata entry alone.
	Document string `json:"recnb,omitempty"`
}

// bytes is a view of the values. Go's supported targets for XLA are little-endian, as the format is.
func (t *Tensor) bytes() []byte {
	if t.Ints != nil {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(t.Ints))), 4*len(t.Ints))
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(t.Floats))), 4*len(t.Floats))
}

// Write stores the tensors with a document that describes them.
func Write[Document any](w io.Writer, document Document, tensors Weights) error {
	text, err := json.Marshal(document)
	if err != nil {
		return err
	}
	entries, offset := map[string]fileEntry{metadataEntry: {Document: string(text)}}, 0
	for _, t := range tensors {
		entry := fileEntry{DType: "F32", Shape: append([]int{}, t.Dims...), Offsets: []int{offset, offset + len(t.bytes())}}
		if t.Ints != nil {
			entry.DType = "I32"
		}
		entries[t.Name], offset = entry, entry.Offsets[1]
	}
	header, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)); err != nil {
		return err
	}
	for _, t := range tensors {
		if _, err := w.Write(t.bytes()); err != nil {
			return err
		}
	}
	return nil
}

var errDamaged = errors.New("the file is cut short, damaged, or not a recnb model")

// Read parses what Write stored.
func Read[Document any](file []byte) (document Document, tensors Weights, err error) {
	if len(file) < 8 || binary.LittleEndian.Uint64(file) > uint64(len(file)-8) {
		return document, nil, errDamaged
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	var entries map[string]fileEntry
	if err := json.Unmarshal(file[8:end], &entries); err != nil {
		return document, nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if err := json.Unmarshal([]byte(entries[metadataEntry].Document), &document); err != nil {
		return document, nil, fmt.Errorf("%w: its %q description: %w", errDamaged, documentKey, err)
	}
	delete(entries, metadataEntry)
	for _, name := range slices.SortedFunc(maps.Keys(entries), cmp.Compare) {
		t, err := entries[name].tensor(name, file[end:])
		if err != nil {
			return document, nil, err
		}
		tensors = append(tensors, t)
	}
	return document, tensors, nil
}

func (e fileEntry) tensor(name string, data []byte) (*Tensor, error) {
	size := 1
	for _, dim := range e.Shape {
		if dim < 0 || dim > 0 && size > len(data)/dim {
			return nil, errDamaged
		}
		size *= dim
	}
	if len(e.Offsets) != 2 || e.Offsets[0] < 0 || e.Offsets[1] > len(data) || e.Offsets[0] != e.Offsets[1]-4*size {
		return nil, errDamaged
	}
	t := &Tensor{Name: name, Dims: e.Shape}
	switch e.DType {
	case "F32":
		t.Floats = make([]float32, size)
	case "I32":
		t.Ints = make([]int32, size)
	default:
		return nil, errDamaged
	}
	copy(t.bytes(), data[e.Offsets[0]:e.Offsets[1]])
	return t, nil
}
