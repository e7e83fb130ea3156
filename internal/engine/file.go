package engine

import (
	"bytes"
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
	rest := bytes.NewBuffer(file)
	document, entries, err := readHeader[Document](rest)
	if err != nil {
		return document, nil, err
	}
	room := rest.Len() // or tensors that overlap could fill any amount of memory
	for _, name := range slices.SortedFunc(maps.Keys(entries), cmp.Compare) {
		t, err := entries[name].tensor(name, rest.Bytes())
		if err != nil {
			return document, nil, err
		}
		if room -= len(t.bytes()); room < 0 {
			return document, nil, errDamaged
		}
		tensors = append(tensors, t)
	}
	return document, tensors, nil
}

// ReadInto fills the tensors from what Write stored of ones like them, without a second copy in memory.
func ReadInto[Document any](r io.Reader, tensors Weights) (Document, error) {
	document, entries, err := readHeader[Document](r)
	if err != nil {
		return document, err
	}
	offset := 0
	for _, t := range tensors {
		e, end := entries[t.Name], offset+len(t.bytes())
		if len(entries) != len(tensors) || !slices.Equal(e.Shape, t.Dims) || !slices.Equal(e.Offsets, []int{offset, end}) {
			return document, errors.New("the file is of another model")
		}
		if _, err := io.ReadFull(r, t.bytes()); err != nil {
			return document, fmt.Errorf("%w: %w", errDamaged, err)
		}
		offset = end
	}
	return document, nil
}

func readHeader[Document any](r io.Reader) (document Document, entries map[string]fileEntry, err error) {
	var length int64
	if binary.Read(r, binary.LittleEndian, &length) != nil {
		return document, nil, errDamaged
	}
	header, err := io.ReadAll(io.LimitReader(r, length))
	if err != nil || int64(len(header)) != length {
		return document, nil, errors.Join(errDamaged, err)
	}
	if err := json.Unmarshal(header, &entries); err != nil {
		return document, nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if err := json.Unmarshal([]byte(entries[metadataEntry].Document), &document); err != nil {
		return document, nil, fmt.Errorf("%w: its %q description: %w", errDamaged, documentKey, err)
	}
	delete(entries, metadataEntry)
	return document, entries, nil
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
