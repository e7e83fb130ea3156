package datasets

import (
	"errors"
	"iter"
)

// rowFunc takes one row. The cells' slice may be reused after it returns.
type rowFunc func(line int, cells []string) error

// batch is rows on their way from one goroutine to another.
type batch struct {
	cells       []string
	lines, ends []int // by row; an end is an index into cells
	size        int
}

// batchSize counts bytes of text and cells. It keeps a batch within a core's cache.
const batchSize = 64 << 10

var errStopped = errors.New("the rows are no longer wanted")

// splitAhead does what split(take) does, but splits the next rows on another core while take works on the last ones.
// preview, which may be nil, sees each batch of rows before take does.
func splitAhead(split func(rowFunc) error, take rowFunc, preview func(column func(at int) iter.Seq[string])) error {
	const batches = 4
	empty, full, stop := make(chan *batch, batches), make(chan *batch, batches), make(chan struct{})
	for range batches {
		empty <- &batch{}
	}
	var splitErr error
	go func() {
		defer close(full)
		b := <-empty
		splitErr = split(func(line int, cells []string) error {
			if b.add(line, cells); b.size < batchSize {
				return nil
			}
			full <- b
			select {
			case b = <-empty:
				return nil
			case <-stop:
				return errStopped
			}
		})
		if !errors.Is(splitErr, errStopped) {
			full <- b
		}
	}()
	var takeErr error
	for b := range full { // to the end, so that the file is no longer read when this returns
		if takeErr != nil {
			continue
		}
		if preview != nil {
			preview(b.column)
		}
		if takeErr = b.drain(take); takeErr == nil {
			empty <- b
		} else {
			close(stop)
		}
	}
	if takeErr != nil {
		return takeErr
	}
	return splitErr
}

func (b *batch) add(line int, cells []string) {
	b.cells = append(b.cells, cells...)
	b.lines, b.ends = append(b.lines, line), append(b.ends, len(b.cells))
	for _, cell := range cells {
		b.size += 1 + len(cell)
	}
}

// column yields a cell of each row that is long enough to have it.
func (b *batch) column(at int) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for _, end := range b.ends {
			if start+at < end && !yield(b.cells[start+at]) {
				return
			}
			start = end
		}
	}
}

func (b *batch) drain(take rowFunc) error {
	start := 0
	for i, end := range b.ends {
		if err := take(b.lines[i], b.cells[start:end:end]); err != nil {
			return err
		}
		start = end
	}
	*b = batch{cells: b.cells[:0], lines: b.lines[:0], ends: b.ends[:0]}
	return nil
}
