package datasets

import (
	"encoding/gob"
	"io"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/recnb/recnb/internal/store"
)

// A stored log keeps its columns of events as they lie in memory, because decoding them one number at a time would
// take many times longer than reading them. The platform is part of every key, so the byte order is the reader's.
const (
	outlineFile = "log.gob"
	columnsFile = "columns.bin"
)

// outline is a log without its columns of events, and their lengths.
type outline struct {
	Log     Log
	Lengths []int
}

// rawColumn is one of a log's slices of numbers.
type rawColumn interface {
	// take empties the log's slice, and returns its length and its memory.
	take() (int, []byte)
	// allocate gives the log a slice of the given length, and returns its memory.
	allocate(length int) []byte
}

type rawSlice[T int32 | int64 | float32 | bool | Part] struct{ values *[]T }

func (s rawSlice[T]) take() (int, []byte) {
	length, memory := len(*s.values), s.memory()
	*s.values = nil
	return length, memory
}

func (s rawSlice[T]) allocate(length int) []byte {
	if length > 0 {
		*s.values = make([]T, length)
	}
	return s.memory()
}

func (s rawSlice[T]) memory() []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*s.values))), len(*s.values)*int(unsafe.Sizeof(element)))
}

func rawColumns(l *Log) []rawColumn {
	columns := []rawColumn{
		rawSlice[int64]{&l.Time}, rawSlice[int32]{&l.User}, rawSlice[int32]{&l.Item}, rawSlice[int32]{&l.Behaviour},
		rawSlice[int32]{&l.Session}, rawSlice[bool]{&l.Label}, rawSlice[float32]{&l.Rating}, rawSlice[Part]{&l.Supplied},
	}
	for i := range l.Context {
		columns = append(columns, rawSlice[int32]{&l.Context[i].Codes}, rawSlice[int32]{&l.Context[i].Offsets})
	}
	return columns
}

func writeStored(w *store.Work, l *Log) error {
	o := outline{Log: *l}
	o.Log.Context = slices.Clone(l.Context)
	err := w.Write(columnsFile, func(out io.Writer) error {
		for _, c := range rawColumns(&o.Log) {
			length, memory := c.take()
			o.Lengths = append(o.Lengths, length)
			if _, err := out.Write(memory); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.Write(outlineFile, func(out io.Writer) error { return gob.NewEncoder(out).Encode(o) })
}

func readStored(entry store.Entry) (*Log, error) {
	var o outline
	if err := entry.Read(outlineFile, func(in io.Reader) error { return gob.NewDecoder(in).Decode(&o) }); err != nil {
		return nil, err
	}
	f, err := os.Open(entry.Path(columnsFile))
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	var reads errgroup.Group
	var end int64
	for i, c := range rawColumns(&o.Log) {
		memory, start := c.allocate(o.Lengths[i]), end
		end += int64(len(memory))
		reads.Go(func() error {
			_, err := f.ReadAt(memory, start)
			return err
		})
	}
	return &o.Log, reads.Wait()
}
