package engine

import (
	"bytes"
	"errors"
	"slices"
	"testing"
)

func written(t testing.TB, tensors Weights) []byte {
	var file bytes.Buffer
	if err := Write(&file, "note", tensors); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func someTensors() Weights {
	return Sorted(&Tensor{Name: "a", Dims: []int{2, 1}, Floats: []float32{1, 2}}, &Tensor{Name: "b", Dims: []int{1}, Ints: []int32{3}},
		&Tensor{Name: "c", Dims: []int{0}, Floats: []float32{}})
}

// FuzzRead wants an error, or tensors that fill their shapes, fit in the file, and come back alike when written again.
func FuzzRead(f *testing.F) {
	f.Add(written(f, someTensors()))
	f.Add(bytes.Replace(written(f, someTensors()), []byte(`"shape":[1],"data_offsets":[8,12]`), []byte(`"shape":[3],"data_offsets":[0,12]`), 1))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, tensors, err := Read[string](file)
		if err != nil {
			if !errors.Is(err, errDamaged) {
				t.Fatal(err)
			}
			return
		}
		total := 0
		for _, tensor := range tensors {
			size := 4
			for _, dim := range tensor.Dims {
				size *= dim
			}
			if total += size; size != len(tensor.bytes()) || total > len(file)-8-int(file[0])-256*int(file[1]) {
				t.Fatalf("%s has %d bytes for the shape %v, and all have %d", tensor.Name, len(tensor.bytes()), tensor.Dims, total)
			}
		}
		_, again, err := Read[string](written(t, tensors))
		if err != nil || !bytes.Equal(written(t, again), written(t, tensors)) {
			t.Fatalf("written again, it reads as %v (%v)", again, err)
		}
	})
}

func TestReadIntoFillsTensorsOfTheSameShapesOnly(t *testing.T) {
	file, into := written(t, someTensors()), someTensors()
	clear(into[0].Floats)
	if note, err := ReadInto[string](bytes.NewReader(file), into); err != nil || note != "note" || !slices.Equal(into[0].Floats, []float32{1, 2}) {
		t.Errorf("got %q, %v, %v", note, into[0], err)
	}
	if _, err := ReadInto[string](bytes.NewReader(file[:len(file)-1]), into); err == nil {
		t.Error("a cut file was read")
	}
	into[0].Dims = []int{1, 2}
	if _, err := ReadInto[string](bytes.NewReader(file), into); err == nil {
		t.Error("another shape was read")
	}
}
