package settings

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/recnb/recnb/internal/store"
)

// Flatten lists every field of model, unexported ones too, in a stable order, under paths such as
// "Dropout", "Loss" and "Loss.Penalty". An interface gives its dynamic type's lower-cased name and
// then its fields, and a function its name; the code behind both is package fingerprint's concern.
// If a field has no text, as with a channel, volatile says so, for store.Step.Volatile.
func Flatten(model any) (parts []store.Part, volatile string) {
	if model == nil {
		return nil, ""
	}
	f := flatten(model, false)
	return f.parts, f.volatile
}

func flatten(model any, zeros bool) *flattener {
	f := &flattener{zeros: zeros}
	f.value("", addressable(reflect.ValueOf(model)), 0)
	return f
}

type flattener struct {
	parts    []store.Part
	volatile string
	circular bool
	zeros    bool // list each setting's zero value in place of its own
}

// maxDepth is deeper than any settings go, unless they refer to themselves.
const maxDepth = 64

// The texts of a list and of a map whose contents follow as parts of their own.
const (
	listText = "list of %d"
	mapText  = "map"
)

func (f *flattener) add(path, value string) {
	if f.zeros {
		value = none
	}
	f.parts = append(f.parts, store.Part{Name: path, Value: value})
}

func (f *flattener) value(path string, v reflect.Value, depth int) {
	if depth++; depth > maxDepth {
		top, _ := cut(path, ".")
		f.circular, f.volatile = true, fmt.Sprintf("the setting %s refers to itself; keep only plain values in a model's fields", top)
	}
	switch kind := v.Kind(); {
	case f.circular:
	case isScalar(v.Type()):
		if f.zeros {
			v = reflect.New(v.Type()).Elem()
		}
		f.parts = append(f.parts, store.Part{Name: path, Value: formatScalar(v)})
	case kind == reflect.Struct:
		for _, field := range fields(v) {
			f.value(join(path, field.name), field.value, depth)
		}
	case kind == reflect.Array:
		f.list(path, v, depth)
	case v.IsNil():
		f.add(path, none)
	case kind == reflect.Slice:
		f.list(path, v, depth)
	case kind == reflect.Map:
		f.entries(path, v, depth)
	case kind == reflect.Pointer:
		f.value(path, v.Elem(), depth)
	case kind == reflect.Func:
		f.add(path, choiceName(v))
	case kind == reflect.Interface:
		f.add(path, choiceName(v))
		f.value(heldPath(path, v.Elem().Type()), addressable(v.Elem()), depth)
	default:
		f.add(path, v.Type().String())
		f.volatile = cmp.Or(f.volatile, fmt.Sprintf("the setting %s is a %s, whose content cannot be compared; keep only plain values in a model's fields", path, v.Type()))
	}
}

func (f *flattener) list(path string, v reflect.Value, depth int) {
	if !isScalar(v.Type().Elem()) {
		f.add(path, fmt.Sprintf(listText, v.Len()))
		for i := range v.Len() {
			f.value(join(path, strconv.Itoa(i)), v.Index(i), depth)
		}
		return
	}
	items := make([]string, v.Len())
	for i := range items {
		items[i] = formatItem(v.Index(i))
	}
	f.add(path, "["+strings.Join(items, ", ")+"]")
}

func (f *flattener) entries(path string, v reflect.Value, depth int) {
	type entry struct {
		key   string
		value reflect.Value
	}
	var entries []entry
	for key, value := range v.Seq2() {
		entries = append(entries, entry{f.keyText(addressable(key), depth), addressable(value)})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	f.add(path, mapText)
	for _, e := range entries {
		f.value(join(path, e.key), e.value, depth)
	}
}

func (f *flattener) keyText(key reflect.Value, depth int) string {
	if key.Kind() == reflect.String {
		return formatItem(key)
	}
	var text string
	if isScalar(key.Type()) {
		text = formatScalar(key)
	} else {
		start := len(f.parts)
		f.value("", key, depth)
		text, f.parts = fmt.Sprintf("%q", f.parts[start:]), f.parts[:start]
	}
	if strings.Contains(text, ".") {
		return strconv.Quote(text)
	}
	return text
}
