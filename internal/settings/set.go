package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Set changes the field at path, in any letter case, of the struct that model points to.
// The text is as Flatten writes it or as people type it; "auto" is -1 for a number.
// After an error the model is as it was.
func Set(model any, path, text string) error {
	target := reflect.ValueOf(model)
	for target.Kind() == reflect.Pointer && target.Elem().Kind() == reflect.Pointer {
		target = target.Elem()
	}
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("cannot set %s in a %T, which is not a pointer to a model", path, model)
	}
	draft := cloner{}.clone(target.Elem())
	if err := set(draft, "", strings.TrimSpace(path), text); err != nil {
		return err
	}
	target.Elem().Set(draft)
	return nil
}

// set follows the path rest from v, which lies at the path at, and puts text there.
func set(v reflect.Value, at, rest, text string) error {
	kind := v.Kind()
	switch {
	case rest == "" && isNillable(kind) && strings.EqualFold(strings.TrimSpace(text), none):
		v.SetZero()
		return nil
	case kind == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return set(v.Elem(), at, rest, text)
	case kind == reflect.Struct && !isScalar(v.Type()):
		return setField(v, at, rest, text)
	case rest == "":
		if err := assign(v, text); err != nil {
			return fmt.Errorf("%s takes %w, not %q", at, err, text)
		}
		return nil
	}

	name, deeper := cut(rest, ".")
	switch {
	case kind == reflect.Interface && !v.IsNil():
		held := addressable(v.Elem())
		if path := heldPath(at, held.Type()); path != at && strings.EqualFold(name, "Value") {
			at, rest = path, deeper
		}
		err := set(held, at, rest, text)
		v.Set(held)
		return err
	case kind == reflect.Slice || kind == reflect.Array:
		i, err := strconv.Atoi(name)
		if err != nil || i < 0 || i >= v.Len() {
			return fmt.Errorf("%s has no item %q; it has %d, numbered from 0", at, name, v.Len())
		}
		return set(v.Index(i), join(at, name), deeper, text)
	case kind == reflect.Map && isScalar(v.Type().Key()):
		return setEntry(v, at, name, deeper, text)
	}
	return fmt.Errorf("there is no setting %q; %s has no settings inside it", join(at, rest), at)
}

func isNillable(kind reflect.Kind) bool {
	return reflect.Chan <= kind && kind <= reflect.Slice // Chan, Func, Interface, Map, Pointer, Slice
}

// setField is set for a struct. Unexported fields answer only to their exact names, which saved settings use.
func setField(v reflect.Value, at, rest, text string) error {
	all := fields(v)
	for _, exactly := range []bool{true, false} {
		for _, f := range all {
			name := rest[:min(len(f.name), len(rest))]
			deeper, dotted := strings.CutPrefix(rest[len(name):], ".")
			if (dotted || deeper == "") && (name == f.name || !exactly && f.exported && strings.EqualFold(name, f.name)) {
				return set(f.value, join(at, f.name), deeper, text)
			}
		}
	}
	var names []string
	for _, f := range all {
		if f.exported {
			names = append(names, join(at, f.name))
		}
	}
	switch {
	case len(names) == 0:
		return fmt.Errorf("there is no setting %q; %s has no settings", join(at, rest), v.Type().Name())
	case rest == "" && at != "":
		return fmt.Errorf("%s is a group of settings; set one of %s", at, strings.Join(names, ", "))
	}
	return fmt.Errorf("there is no setting %q; the settings are %s", join(at, rest), strings.Join(names, ", "))
}

func setEntry(v reflect.Value, at, name, deeper, text string) error {
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	keyText := name
	if key.Kind() != reflect.String {
		keyText = unquote(name)
	}
	if err := parseScalar(key, keyText); err != nil {
		return fmt.Errorf("a key of %s is %w, not %q", at, err, name)
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	if old := v.MapIndex(key); old.IsValid() {
		value.Set(old)
	}
	err := set(value, join(at, name), deeper, text)
	v.SetMapIndex(key, value)
	return err
}

// assign puts text in v, or returns an error that holds what v takes.
func assign(v reflect.Value, text string) error {
	switch kind := v.Kind(); {
	case isScalar(v.Type()):
		return parseScalar(v, text)
	case kind == reflect.Interface || kind == reflect.Func:
		return choose(v, strings.TrimSpace(text))
	case kind == reflect.Slice || kind == reflect.Array:
		return assignList(v, text)
	case kind == reflect.Map && text == mapText:
		v.Set(reflect.MakeMap(v.Type()))
		return nil
	}
	return takes(false, "a value from Go code")
}

// choose fills a slot with the registered choice of that name. A slot that already holds it keeps its settings.
func choose(slot reflect.Value, name string) error {
	var names []string
	for i, choice := range slices.Insert(choicesFor(slot.Type()), 0, slot) {
		full := choiceName(choice)
		short := full[strings.LastIndex(full, ".")+1:] // a function's name without its package
		if strings.EqualFold(name, full) || strings.EqualFold(name, short) {
			slot.Set(cloner{}.clone(choice))
			return nil
		}
		if i > 0 {
			names = append(names, strings.ToLower(short))
		}
	}
	if len(names) == 0 {
		return takes(false, "a value from Go code")
	}
	slices.Sort(names)
	return takes(false, "one of "+strings.Join(slices.Compact(names), ", "))
}

// maxItems keeps a mistyped length from exhausting memory.
const maxItems = 1 << 16

func assignList(v reflect.Value, text string) error {
	var items []string
	var length int
	if isScalar(v.Type().Elem()) {
		items = splitList(text)
		length = len(items)
	} else if _, err := fmt.Sscanf(text, listText, &length); err != nil || length < 0 || length > maxItems {
		return fmt.Errorf("a length, as in %q, and then its items by number", fmt.Sprintf(listText, 2))
	}
	if v.Kind() == reflect.Slice {
		resized := reflect.MakeSlice(v.Type(), length, length)
		reflect.Copy(resized, v)
		v.Set(resized)
	} else if length != v.Len() {
		return fmt.Errorf("a list of %d items", v.Len())
	}
	for i, item := range items {
		if err := parseScalar(v.Index(i), item); err != nil {
			return fmt.Errorf("a list with commas, each item %w", err)
		}
	}
	return nil
}
