package settings

import "reflect"

// Clone returns a deep copy of model, unexported fields included. Functions and channels are shared.
func Clone[T any](model T) T {
	var copied T
	reflect.ValueOf(&copied).Elem().Set(cloner{}.clone(reflect.ValueOf(&model).Elem()))
	return copied
}

// cloner remembers the copy of each pointer, map and slice, so that what was shared stays shared and cycles end.
type cloner map[reference]reflect.Value

type reference struct {
	typ     reflect.Type
	address uintptr
	length  int
}

// clone returns an addressable deep copy of v.
func (c cloner) clone(v reflect.Value) reflect.Value {
	copied := addressable(v)
	c.detach(copied)
	return copied
}

// detach replaces everything that the addressable v refers to with a copy.
func (c cloner) detach(v reflect.Value) {
	switch kind := v.Kind(); {
	case isScalar(v.Type()), isNillable(kind) && v.IsNil():
	case kind == reflect.Struct:
		for i := range v.NumField() {
			c.detach(fieldOf(v, i))
		}
	case kind == reflect.Array:
		c.detachItems(v)
	case kind == reflect.Interface:
		v.Set(c.clone(v.Elem()))
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
		v.Set(c.referent(v))
	}
}

func (c cloner) detachItems(v reflect.Value) {
	if !isScalar(v.Type().Elem()) {
		for i := range v.Len() {
			c.detach(v.Index(i))
		}
	}
}

// referent returns the copy of a pointer, slice or map.
func (c cloner) referent(v reflect.Value) reflect.Value {
	ref := reference{typ: v.Type(), address: v.Pointer()}
	if v.Kind() == reflect.Slice {
		ref.length = v.Len()
	}
	if copied, ok := c[ref]; ok {
		return copied
	}
	switch v.Kind() {
	case reflect.Pointer:
		c[ref] = reflect.New(v.Type().Elem())
		c[ref].Elem().Set(v.Elem())
		c.detach(c[ref].Elem())
	case reflect.Slice:
		c[ref] = reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(c[ref], v)
		c.detachItems(c[ref])
	default:
		c[ref] = reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			c[ref].SetMapIndex(c.clone(key), c.clone(value))
		}
	}
	return c[ref]
}
