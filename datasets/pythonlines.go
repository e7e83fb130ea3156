package datasets

import (
	"encoding/json/jsontext"
	"strconv"
	"strings"
	"unicode/utf8"
)

// requoted turns a Python dictionary of strings, numbers and lists into JSON, from which it differs only in its strings.
// Amazon's metadata of 2014 has one on each line. From a broken string on, the line is left for the JSON reader to refuse.
func requoted(line string) string {
	var json []byte
	for {
		start := strings.IndexAny(line, `'"`)
		if start < 0 {
			return string(json) + line
		}
		text, rest, ok := pythonString(line[start:])
		quoted, err := jsontext.AppendQuote(append(json, line[:start]...), text)
		if !ok || err != nil {
			return string(json) + line
		}
		json, line = quoted, rest
	}
}

// pythonString reads the string that literal starts with. An escape such as \xe9 is a byte of UTF-8 in Python 2, and a
// letter in Python 3.
func pythonString(literal string) (text, rest string, ok bool) {
	var asBytes, asLetters []byte
	quote := literal[0]
	for rest = literal[1:]; rest == "" || rest[0] != quote; {
		r, multibyte, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil || !utf8.ValidString(rest[:len(rest)-len(tail)]) {
			return "", "", false
		}
		if asLetters, rest = utf8.AppendRune(asLetters, r), tail; multibyte {
			asBytes = utf8.AppendRune(asBytes, r)
		} else {
			asBytes = append(asBytes, byte(r))
		}
	}
	if utf8.Valid(asBytes) {
		return string(asBytes), rest[1:], true
	}
	return string(asLetters), rest[1:], true
}
