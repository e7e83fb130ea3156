package settings

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// spelled is a type that writes and reads its own text, such as an enumeration or a time.
type spelled interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// isScalar reports whether a value of type t is one word or number.
func isScalar(t reflect.Type) bool {
	kind := t.Kind()
	return reflect.Bool <= kind && kind <= reflect.Complex128 || kind == reflect.String || t == reflect.TypeFor[time.Time]()
}

// formatScalar writes an addressable scalar so that different values differ and parseScalar reads it back.
func formatScalar(v reflect.Value) string {
	switch value := v.Addr().Interface().(type) {
	case *time.Duration:
		return value.String()
	case spelled:
		text, err := value.MarshalText()
		again := reflect.New(v.Type())
		if v.Kind() == reflect.Struct || err == nil && again.Interface().(spelled).UnmarshalText(text) == nil && again.Elem().Equal(v) {
			return string(text)
		}
	}
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case strings.EqualFold(strings.TrimSpace(v.String()), none) || strings.HasPrefix(v.String(), `"`):
		return strconv.Quote(v.String())
	}
	return v.String()
}

// parseScalar sets v from text, or returns an error that holds what v takes, such as "a whole number".
func parseScalar(v reflect.Value, text string) error {
	word := strings.ToLower(strings.TrimSpace(text))
	switch value := v.Addr().Interface().(type) {
	case *time.Duration:
		duration, err := time.ParseDuration(word)
		*value = duration
		return takes(err == nil, "a duration such as 90s")
	case spelled:
		err := value.UnmarshalText([]byte(text))
		return takes(err == nil, fmt.Sprintf("a %s (%v)", v.Type().Name(), err))
	}
	if word == "auto" {
		word = "-1"
	}
	switch {
	case v.CanInt():
		n, err := strconv.ParseInt(word, 10, v.Type().Bits())
		v.SetInt(n)
		return takes(err == nil, "a whole number"+inRange(err))
	case v.CanUint():
		n, err := strconv.ParseUint(word, 10, v.Type().Bits())
		v.SetUint(n)
		return takes(err == nil, "a whole number from 0 up"+inRange(err))
	case v.CanFloat():
		x, err := strconv.ParseFloat(word, v.Type().Bits())
		v.SetFloat(x)
		return takes(err == nil && !math.IsNaN(x), "a number such as 0.5"+inRange(err))
	case v.CanComplex():
		z, err := strconv.ParseComplex(word, v.Type().Bits())
		v.SetComplex(z)
		return takes(err == nil, "a complex number")
	case v.Kind() == reflect.Bool:
		truth, err := strconv.ParseBool(strings.NewReplacer("yes", "1", "on", "1", "no", "0", "off", "0").Replace(word))
		v.SetBool(truth)
		return takes(err == nil, "true or false")
	}
	v.SetString(unquote(text))
	return nil
}

func takes(ok bool, what string) error {
	if ok {
		return nil
	}
	return errors.New(what)
}

func inRange(err error) string {
	if errors.Is(err, strconv.ErrRange) {
		return " that fits its type"
	}
	return ""
}

func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return plain
	}
	return text
}

// formatItem is formatScalar for an element of a list or a map's key, where text needs quotes.
func formatItem(v reflect.Value) string {
	if v.Kind() == reflect.String {
		return strconv.Quote(v.String())
	}
	return formatScalar(v)
}

// cut splits text at the first separator that is not inside a leading quoted string.
func cut(text, separator string) (before, after string) {
	quoted, _ := strconv.QuotedPrefix(text)
	before, after, _ = strings.Cut(text[len(quoted):], separator)
	return quoted + before, after
}

// splitList splits "[64, 32]" or "64,32" into its items.
func splitList(text string) []string {
	var items []string
	rest := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "["), "]")
	for rest = strings.TrimSpace(rest); rest != ""; rest = strings.TrimSpace(rest) {
		var item string
		item, rest = cut(rest, ",")
		items = append(items, strings.TrimSpace(item))
	}
	return items
}
