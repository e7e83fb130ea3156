package settings

import (
	"reflect"
	"testing"
)

func TestASettingAddedSinceSavingTakesItsZeroValue(t *testing.T) {
	type older struct{ Width int }
	type newer struct {
		Width  int
		Gains  bool
		Name   string
		Hidden []int
		Loss   Loss
	}
	saved, _ := Flatten(&older{8})
	model := &newer{64, true, "new", []int{4}, BPRMax{1}}
	if err := Restore(model, saved); err != nil || !reflect.DeepEqual(model, &newer{Width: 8}) {
		t.Errorf("got %+v, %v", model, err)
	}
}
