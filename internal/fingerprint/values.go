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
	w := walker{inside: map[visit]bool{}}
	for _, root := range roots {
		w.held(reflect.ValueOf(root))
	}
	return w.uses
}

type walker struct {
	uses   []use
	inside map[visit]bool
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
	if v.Kind() != reflect.Func || v.Type().Name() != "" {
		w.uses = append(w.uses, use{typ: v.Type()})
	}
	w.value(v)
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
		if w.enter(v, 0) {
			w.value(v.Elem())
		}
	case reflect.Slice:
		if w.enter(v, v.Len()) {
			w.items(v)
		}
	case reflect.Map:
		if w.enter(v, 0) {
			w.entries(v)
		}
	}
}

// enter reports whether v refers to something that has not been walked yet.
func (w *walker) enter(v reflect.Value, length int) bool {
	at := visit{v.Type(), v.Pointer(), length}
	fresh := !v.IsNil() && !w.inside[at]
	w.inside[at] = true
	return fresh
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
