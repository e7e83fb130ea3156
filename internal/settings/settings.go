// Package settings lists, sets and copies the fields of a model, which is a plain struct.
//
// Setting each part that Flatten lists, in order, on a model of the same type restores the model.
package settings

import (
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// none is the text of nil.
const none = "none"

var registry struct {
	sync.Mutex
	choices map[reflect.Type][]reflect.Value
}

// Register names the values that Set may put in a slot of type I. Where I is an interface, a choice
// goes by its type's lower-cased name; where I is a function type, by the function's name.
func Register[I any](choices ...I) {
	registry.Lock()
	defer registry.Unlock()
	if registry.choices == nil {
		registry.choices = map[reflect.Type][]reflect.Value{}
	}
	slot := reflect.TypeFor[I]()
	for _, choice := range choices {
		registry.choices[slot] = append(registry.choices[slot], reflect.ValueOf(&choice).Elem())
	}
}

func choicesFor(slot reflect.Type) []reflect.Value {
	registry.Lock()
	defer registry.Unlock()
	return slices.Clone(registry.choices[slot])
}

// The compiler numbers function literals by position, which an unrelated edit would change.
var literalName = regexp.MustCompile(`\.func\d+(\.|$)`)

// choiceName names what an interface or a function slot holds.
func choiceName(slot reflect.Value) string {
	if slot.IsNil() {
		return none
	}
	if slot.Kind() == reflect.Func {
		name := runtime.FuncForPC(slot.Pointer()).Name()
		if literalName.MatchString(name) {
			return "function literal"
		}
		return name[strings.LastIndex(name, "/")+1:]
	}
	t := slot.Elem().Type()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Name() == "" {
		return t.String()
	}
	return strings.ToLower(t.Name())
}

// field is a struct's field, or a field of a struct embedded in it.
type field struct {
	name     string
	exported bool
	value    reflect.Value
}

// fields lists the fields of an addressable struct. One that another hides keeps its embedded struct's name as a prefix.
func fields(v reflect.Value) []field {
	var list []field
	var visit func(inner reflect.Value, index []int, prefix string)
	visit = func(inner reflect.Value, index []int, prefix string) {
		for i := range inner.NumField() {
			f, index := inner.Type().Field(i), append(slices.Clip(index), i)
			value := fieldOf(inner, i)
			switch visible, _ := v.Type().FieldByName(f.Name); {
			case f.Name == "_":
			case f.Anonymous && f.Type.Kind() == reflect.Struct && !isScalar(f.Type):
				visit(value, index, join(prefix, f.Name))
			case slices.Equal(visible.Index, index):
				list = append(list, field{f.Name, f.IsExported(), value})
			default:
				list = append(list, field{join(prefix, f.Name), f.IsExported(), value})
			}
		}
	}
	visit(v, nil, "")
	return list
}

// fieldOf is an addressable struct's field i, open to reading and writing even if it is unexported.
func fieldOf(v reflect.Value, i int) reflect.Value {
	return reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem()
}

// addressable returns a shallow copy of v that can be set.
func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// heldPath is the path of the value in the interface at path: a struct lends the slot its fields, and anything else is its Value.
func heldPath(path string, held reflect.Type) string {
	if held.Kind() == reflect.Pointer {
		held = held.Elem()
	}
	if held.Kind() == reflect.Struct && !isScalar(held) {
		return path
	}
	return join(path, "Value")
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
