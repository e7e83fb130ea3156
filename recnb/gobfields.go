package recnb

import (
	"encoding/gob"
	"io"
	"iter"
	"reflect"
)

// gob builds each value whole in a buffer that it grows and copies. For a large task that would be the peak of a run's
// memory, so a task's data is written a field at a time.

// fieldsOf yields the exported fields of a struct, with those of an embedded struct in its place.
func fieldsOf(value reflect.Value) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) {
		for about, field := range value.Fields() {
			switch {
			case !about.IsExported():
			case about.Anonymous && field.Kind() == reflect.Struct:
				for inner := range fieldsOf(field) {
					if !yield(inner) {
						return
					}
				}
			case !yield(field):
				return
			}
		}
	}
}

// encodeFields writes for each field whether it is set, because gob refuses a nil pointer, and then its value.
func encodeFields(out io.Writer, data reflect.Value) error {
	encoder := gob.NewEncoder(out)
	for field := range fieldsOf(data) {
		err := encoder.Encode(!field.IsZero())
		if err == nil && !field.IsZero() {
			err = encoder.EncodeValue(field)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func decodeFields(in io.Reader, data reflect.Value) error {
	decoder := gob.NewDecoder(in)
	for field := range fieldsOf(data) {
		var set bool
		err := decoder.Decode(&set)
		if err == nil && set {
			err = decoder.DecodeValue(field)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
