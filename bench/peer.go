package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/google/renameio/v2"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/lab"
)

//go:embed peer.py
var peerScript string

var peerRequirements = []string{"rectools[torch]==0.19.0", "torch==2.16.0", "pytorch-lightning==2.5.2"}

// peerAllocator gives the peer the tuning that recnb's back end gives itself.
var peerAllocator = []string{"MALLOC_MMAP_MAX_=0", fmt.Sprint("MALLOC_TRIM_THRESHOLD_=", math.MaxInt32)}

// peerJob is what peer.py reads.
type peerJob struct {
	Model     string          `json:"model"`
	Settings  json.RawMessage `json:"settings"`
	Seconds   float64         `json:"seconds"`
	Histories []history       `json:"histories"`
}

// history is one user's training items, oldest first, and validation target (0 for none).
type history struct {
	Items  []int32 `json:"items"`
	Target int32   `json:"target"`
}

// peerTrial trains the peer, unless the same job already ran with the same versions.
func peerTrial(ctx context.Context, l *lab.Lab, c comparison, o options) (trial, error) {
	events, err := datasets.Open(c.data).Load()
	if err != nil {
		return trial{}, err
	}
	users, err := histories(events)
	if err != nil {
		return trial{}, err
	}
	job, err := json.Marshal(peerJob{c.peerModel, json.RawMessage(c.settings), o.budget.Seconds(), users})
	if err != nil {
		return trial{}, err
	}
	home, err := config.Home()
	if err != nil {
		return trial{}, err
	}
	key := sha256.Sum256(fmt.Appendln(nil, string(job), peerScript, peerRequirements, peerAllocator, runtime.NumCPU()))
	cache := filepath.Join(home, "bench", fmt.Sprintf("%s-%s-%x.json", c.model, c.data, key[:8]))
	var t trial
	if saved, err := os.ReadFile(cache); err == nil && !o.rerunPeer && json.Unmarshal(saved, &t) == nil {
		log.Printf("RecTools, %s on %s: the curve in %s (-rerun-peer trains again)", c.model, c.data, cache)
		return t, nil
	}

	python, err := l.Python(ctx, "RecTools", peerRequirements...)
	if err != nil {
		return t, err
	}
	log.Printf("RecTools, %s on %s: training for %s", c.model, c.data, o.budget)
	cmd := exec.CommandContext(ctx, python, "-I", "-c", peerScript)
	cmd.Env, cmd.Stdin = append(os.Environ(), peerAllocator...), bytes.NewReader(job)
	if t, err = measure(cmd); err != nil {
		return t, err
	}
	saved, err := json.Marshal(t)
	if err != nil {
		return t, err
	}
	if err := os.MkdirAll(filepath.Dir(cache), 0o755); err != nil {
		return t, err
	}
	return t, renameio.WriteFile(cache, saved, 0o644)
}

// histories splits a log as recnb train does, and leaves out the test events.
func histories(events *datasets.Log) ([]history, error) {
	parts, err := datasets.LeaveOneOut{}.Assign(events)
	if err != nil {
		return nil, err
	}
	users := make([]history, events.Users.Len())
	for event, part := range parts {
		user := &users[events.User[event]-1]
		switch {
		case !events.Positive(event):
		case part == datasets.Train:
			user.Items = append(user.Items, events.Item[event])
		case part == datasets.Valid:
			user.Target = events.Item[event]
		}
	}
	return users, nil
}
