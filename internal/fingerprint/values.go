package fingerprint

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// use is a type, or a function of that type, found in a value.
type use struct {
	typ reflect.Type
	pc  uintptr // the function's entry, or 0
}

// usesIn lists, in a stable order, the roots and what their interface and function slots hold.
func usesIn(roots []any) []use {
	w := walker{walked: map[visit][]use{}}
	for _, root := range roots {
		w.held(reflect.ValueOf(root))
	}
	return w.uses
}

type walker struct {
	uses   []use
	walked map[visit][]use
}

// visit is a pointer, slice or map that has been walked.
type visit struct {
	typ     reflect.Type
	address uintptr
	length  int
}

// held walks a value that an interface holds.
func (w *walker) held(v reflect.Value) {
	if !v.IsValid() {
		return
	}
	if hasCode(v.Type()) {
		w.uses = append(w.uses, use{typ: v.Type()})
	}
	w.value(v)
}

// hasCode reports whether t involves a declared type, unlike int, []any or func().
func hasCode(t reflect.Type) bool {
	if t.PkgPath() != "" {
		return true
	}
	switch t.Kind() {
	case reflect.Struct:
		return true
	case reflect.Map:
		return hasCode(t.Key()) || hasCode(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return hasCode(t.Elem())
	}
	return false
}

func (w *walker) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		w.held(v.Elem())
	case reflect.Func:
		if !v.IsNil() {
			w.uses = append(w.uses, use{v.Type(), v.Pointer()})
		}
	case reflect.Struct:
		for i := range v.NumField() {
			w.value(v.Field(i))
		}
	case reflect.Array:
		w.items(v)
	case reflect.Pointer:
		w.once(v, 0, func(v reflect.Value) { w.value(v.Elem()) })
	case reflect.Slice:
		w.once(v, v.Len(), w.items)
	case reflect.Map:
		w.once(v, 0, w.entries)
	}
}

// once walks what v refers to the first time, and after that repeats what it found there.
func (w *walker) once(v reflect.Value, length int, walk func(reflect.Value)) {
	at := visit{v.Type(), v.Pointer(), length}
	if found, walked := w.walked[at]; walked || v.IsNil() {
		w.uses = append(w.uses, found...)
		return
	}
	w.walked[at] = nil
	start := len(w.uses)
	walk(v)
	for _, u := range w.uses[start:] {
		if !slices.Contains(w.walked[at], u) {
			w.walked[at] = append(w.walked[at], u)
		}
	}
}

func (w *walker) items(v reflect.Value) {
	if kind := v.Type().Elem().Kind(); kind <= reflect.Complex128 || kind == reflect.String {
		return
	}
	for i := range v.Len() {
		w.value(v.Index(i))
	}
}

func (w *walker) entries(v reflect.Value) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		return strings.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b))
	})
	for _, key := range keys {
		w.value(key)
		w.value(v.MapIndex(key))
	}
}
