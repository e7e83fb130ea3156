package datasets

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

// headBytes is how much of a text is looked at to tell how it is written.
const headBytes = 64 << 10

// decode passes the input's table to a sink. Text other than JSON goes to readText, with its first lines.
func (in input) decode(sink tabular.Sink, readText func(text *bufio.Reader, head []string) error) error {
	var jsonKeys []string
	err := in.withBytes(func(c content) error {
		if c.magic() == xlsMagic {
			return errors.New("it is an xls workbook, or one with a password; save it as xlsx without one, or as CSV UTF-8")
		}
		if strings.HasPrefix(c.magic(), pickleMagic) {
			return errors.New(`it is a Python pickle; save the table as CSV UTF-8, or open CML's matrices by their folder`)
		}
		if kind := c.kind(); kind != "" {
			return decodeBinary(c, kind, sink)
		}
		text := c.text()
		head, err := peekHead(text)
		if err != nil {
			return err
		}
		if startsAsJSON(head, "{") {
			jsonKeys, err = keysOfJSONLines(text)
			return err
		}
		lines := strings.Split(head, "\n")
		return readText(text, lines[:min(len(lines), tabular.HeaderLines)])
	})
	if err != nil || jsonKeys == nil {
		return err
	}
	return in.withBytes(func(c content) error { return readJSONLines(c.text(), jsonKeys, sink) })
}

// decodeWithHeader is decode for a table that must have a header. noHeader makes the error from the first line of one without.
func (in input) decodeWithHeader(sink tabular.Sink, noHeader func(first []string) error) error {
	return in.decode(sink, func(text *bufio.Reader, head []string) error {
		layout, ok := findLayout(head, sink.IsHeader)
		if !ok {
			return noHeader(head[:1])
		}
		return layout.read(text, sink)
	})
}

// decoderOf names the remedy for a format that the program does not link.
func decoderOf(kind tabular.Kind) (tabular.Decoder, error) {
	if decode := tabular.Lookup(kind); decode != nil {
		return decode, nil
	}
	return nil, fmt.Errorf(`to read %[1]s files, add this line to the program or to a cell: import _ "github.com/recnb/recnb/datasets/%[1]s"`, kind)
}

func decodeBinary(c content, kind tabular.Kind, sink tabular.Sink) (err error) {
	decode, err := decoderOf(kind)
	if err != nil {
		return err
	}
	data, err := c.seekable()
	if err != nil {
		return err
	}
	// The formats' libraries panic on some damaged files.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the %s file is damaged: %v", kind, cause)
		}
	}()
	return decode(data, sink)
}

// peekHead returns the start of a text, and refuses what no reader here takes.
func peekHead(text *bufio.Reader) (string, error) {
	peeked, err := text.Peek(headBytes)
	switch head := string(peeked); {
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case strings.TrimSpace(head) == "" && err != nil:
		return "", errors.New("the file is empty")
	case strings.TrimSpace(head) == "":
		return "", fmt.Errorf("the first %d KiB are empty lines", headBytes>>10)
	case strings.ContainsRune(head, 0):
		return "", errors.New("the file is not UTF-8 text: it is binary, or UTF-16 without a byte-order mark; save it as CSV UTF-8")
	case strings.ContainsRune(head, '\r') && !strings.ContainsRune(head, '\n'):
		return "", errors.New("lines end in a bare carriage return; save the file as CSV UTF-8")
	case startsAsJSON(head, "["):
		return "", errors.New("the file is one JSON array; save it as JSON Lines, with one object on each line")
	default:
		return head, nil
	}
}

// startsAsJSON tells an object or an array of them from a title or an id that starts with a bracket.
func startsAsJSON(head, bracket string) bool {
	rest, found := strings.CutPrefix(strings.TrimSpace(head), bracket)
	return found && strings.IndexAny(strings.TrimSpace(rest), `"'{}`) == 0
}
