package slurm

import (
	"slices"
	"testing"
	"time"
)

func TestOptionsBecomeOneArgumentEach(t *testing.T) {
	all := Options{Partition: "a b; c", Account: "-x", GPUs: 2, Cores: 3, MemoryGB: 4, TimeLimit: 61 * time.Second, AtOnce: 5}
	want := []string{"--array=0-11%5", "--partition=a b; c", "--account=-x", "--gres=gpu:2", "--cpus-per-task=3", "--mem=4G", "--time=2"}
	if got := all.flags(12); !slices.Equal(got, want) || all.Check() != nil {
		t.Errorf("got %q, %v", got, all.Check())
	}
	if got := (Options{}).flags(1); !slices.Equal(got, []string{"--array=0-0"}) {
		t.Errorf("the defaults give %q", got)
	}
	for _, bad := range []Options{{GPUs: -1}, {AtOnce: -1}, {TimeLimit: 30}, {TimeLimit: -time.Hour}} {
		if bad.Check() == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}
