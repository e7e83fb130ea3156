package datasets

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

// keysOfJSONLines lists every key in order of appearance. It takes a pass of its own, as the last line may bring a new one.
func keysOfJSONLines(text io.Reader) ([]string, error) {
	keys, seen := []string{}, map[string]bool{}
	var objects objectReader
	err := eachLine(text, func(number int, line string) error {
		return objects.read(number, line, func(key string, _ jsontext.Value) error {
			if !seen[key] {
				keys, seen[key] = append(keys, key), true
			}
			if len(keys) > tabular.MaxColumns {
				return tabular.ErrTooWide
			}
			return nil
		})
	})
	return keys, err
}

// readJSONLines passes each line's object to a sink as a row, with the keys for a header.
func readJSONLines(text io.Reader, keys []string, sink tabular.Sink) error {
	columns := map[string]int{}
	for at, key := range keys {
		columns[key] = at
	}
	if err := sink.Header(0, keys); err != nil {
		return err
	}
	row := make([]string, len(keys))
	var objects objectReader
	return eachLine(text, func(number int, line string) error {
		clear(row)
		err := objects.read(number, line, func(key string, value jsontext.Value) (err error) {
			row[columns[key]], err = spellJSON(value)
			return err
		})
		if err != nil {
			return err
		}
		return sink.Row(number, row)
	})
}

var errNoObject = errors.New("each line must be one JSON object")

// objectReader keeps its buffers from line to line.
type objectReader struct {
	line    bytes.Buffer
	decoder jsontext.Decoder
}

// read calls do for each member of the one object on a line.
func (r *objectReader) read(number int, line string, do func(key string, value jsontext.Value) error) error {
	if strings.HasPrefix(line, "{'") {
		line = requoted(line)
	}
	r.line.Reset()
	r.line.WriteString(line)
	r.decoder.Reset(&r.line)
	err := r.members(do)
	if err == nil {
		return nil
	}
	offset := r.decoder.InputOffset()
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		// The cause is not wrapped: a line that ends too soon does not mean that the file does.
		offset, err = bad.ByteOffset, errors.New(bad.Err.Error()+"; each line must be one whole JSON object, in UTF-8")
	}
	return fmt.Errorf("line %d, column %d: %w", number, offset+1, err)
}

func (r *objectReader) members(do func(key string, value jsontext.Value) error) error {
	if r.decoder.PeekKind() != '{' {
		return errNoObject
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return err
	}
	for {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			break
		}
		key := token.String()
		value, err := r.decoder.ReadValue()
		if err == nil {
			err = do(key, value)
		}
		if err != nil {
			return err
		}
	}
	if len(bytes.TrimSpace(r.decoder.UnreadBuffer())) > 0 {
		return errNoObject
	}
	return nil
}

// spellJSON writes a value as a cell. A number keeps its digits, an array becomes a list, and an object stays JSON.
func spellJSON(value jsontext.Value) (string, error) {
	switch value.Kind() {
	case 'n':
		return "", nil
	case '"':
		text, err := jsontext.AppendUnquote(nil, value)
		return string(text), err
	case '[':
		return spellArray(value)
	}
	return string(value), nil
}

// spellArray flattens nested arrays.
func spellArray(array jsontext.Value) (string, error) {
	var cells []string
	for elements := jsontext.NewDecoder(bytes.NewReader(array)); ; {
		if kind := elements.PeekKind(); kind == '[' || kind == ']' {
			if _, err := elements.ReadToken(); err != nil || elements.StackDepth() == 0 {
				return strings.Join(cells, tabular.ListSeparator), err
			}
			continue
		}
		element, err := elements.ReadValue()
		if err != nil {
			return "", err
		}
		cell, err := spellJSON(element)
		if err != nil {
			return "", err
		}
		cells = append(cells, cell)
	}
}
