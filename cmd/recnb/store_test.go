package main

import (
	"io"
	"strings"
	"testing"

	"github.com/recnb/recnb/internal/store"
)

func TestStoreCommandRemovesResultsOnlyOnRequest(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	s, err := store.Default()
	if err != nil {
		t.Fatal(err)
	}
	run := store.Step{Kind: "run", Name: "SASRec on the shop"}
	for _, step := range []store.Step{run, {Kind: "task", Name: "next\titem"}, {Kind: "log", Name: "the shop"}} {
		if _, _, err := store.Value(s, step, func(*store.Work) ([]byte, error) { return make([]byte, 1e5), nil }); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args, want string
		left       int
	}{
		{"list", run.Key()[:12] + "  run ", 3},
		{"list", `next\titem`, 3},
		{"size", "0.30 MB of results", 3},
		{"prune", "Results are untouched", 3},
		{"prune --older-than 30d", "Results removed: 0", 3},
		{"prune --older-than 30", "takes an age such as 30d", 3},
		{"prune --all --older-than=", "takes an age such as 30d", 3},
		{"prune --kind runs", "takes one of log, task, run, scores", 3},
		{"prune xyz", `no stored result has a key that starts with "xyz"`, 3},
		{"prune " + run.Key()[:12], run.Name, 2},
		{"prune --kind LOG", "the shop", 1},
		{"prune --all", "Results removed: 1 (0.10 MB)", 0},
		{"list", "No results in", 0},
	} {
		var said strings.Builder
		command := storeCommand()
		command.SetArgs(strings.Fields(c.args))
		command.SetOut(&said)
		command.SetErr(io.Discard)
		if err := command.Execute(); err != nil {
			said.WriteString(err.Error())
		}
		if left, err := s.List(); err != nil || len(left) != c.left || !strings.Contains(said.String(), c.want) {
			t.Errorf("store %s left %d results (%v) and said:\n%s", c.args, len(left), err, &said)
		}
	}
}
