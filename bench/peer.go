package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/google/renameio/v2"

	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/lab"
)

//go:embed *.py
var scripts embed.FS

// environment is a private Python with pinned libraries.
type environment struct {
	name         string
	requirements []string
}

// peersPython is the newest that both environments allow: RecBole needs a Ray that has no build for a later one.
const peersPython = "python3.11"

// RecBole needs older libraries than the others allow.
var (
	recent = environment{"Peers", []string{"rectools[torch]==0.19.0", "torch==2.16.0", "pytorch-lightning==2.5.2",
		"torch-rechub==0.9.0", "deepctr-torch==0.3.0", "requests"}}
	older = environment{"RecBole", []string{"recbole==1.2.1", "torch==2.16.0", "numpy<2", "scipy<1.13", "pandas<2.3", "setuptools<80", "kmeans-pytorch"}}
)

// peer is a rival library and the script that drives it.
type peer struct {
	name, script string
	environment
	export func(workload) (json.RawMessage, error) // the data, as the script reads it
}

var (
	recTools = peer{"RecTools", "rectools_peer.py", recent, exportHistories}
	deepCTR  = peer{"DeepCTR-Torch", "click_peer.py", recent, exportExamples}
	rechub   = peer{"torch-rechub", "click_peer.py", recent, exportExamples}
	recBole  = peer{"RecBole", "recbole_peer.py", older, exportAtomicFiles}
)

// peerAllocator gives the peer the tuning that recnb's back end gives itself.
var peerAllocator = []string{"MALLOC_MMAP_MAX_=0", fmt.Sprint("MALLOC_TRIM_THRESHOLD_=", math.MaxInt32), fmt.Sprint("MALLOC_TOP_PAD_=", 64<<20)}

// peerJob is what a script reads.
type peerJob struct {
	Library  string          `json:"library"`
	Model    string          `json:"model"`
	Settings json.RawMessage `json:"settings"`
	Seconds  float64         `json:"seconds"`
	Seed     int             `json:"seed"`
	Data     json.RawMessage `json:"data"`
}

// peerTrial trains the peer, unless the same job already ran with the same scripts and versions.
func peerTrial(ctx context.Context, c comparison, seed int, o options) (trial, error) {
	data, err := c.peer.export(c.workload)
	if err != nil {
		return trial{}, err
	}
	budget := c.budget.Seconds() * o.share
	job, err := json.Marshal(peerJob{c.peer.name, c.peerModel, json.RawMessage(c.peerSettings), budget, seed, data})
	if err != nil {
		return trial{}, err
	}
	script, err := scripts.ReadFile(c.peer.script)
	if err != nil {
		return trial{}, err
	}
	key := sha256.Sum256(fmt.Appendln(nil, string(job), string(script), c.peer.requirements, o.python, peerAllocator, runtime.NumCPU()))
	cache, err := cachePath(fmt.Sprintf("%s-%s-%x.json", c.Model, c.Data, key[:8]))
	if err != nil {
		return trial{}, err
	}
	var t trial
	if saved, err := os.ReadFile(cache); err == nil && !o.rerunPeer && json.Unmarshal(saved, &t) == nil {
		return t, nil
	}
	log.Printf("%s, %s on %s: training for %.0f s", c.peer.name, c.peerModel, c.Data, budget)
	if t, err = c.peer.run(ctx, o.python, job); err != nil {
		return t, err
	}
	saved, err := json.Marshal(t)
	if err != nil {
		return t, err
	}
	return t, renameio.WriteFile(cache, saved, 0o644)
}

// cachePath is where the benchmark keeps a file between runs.
func cachePath(name string) (string, error) {
	home, err := config.Home()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(home, "bench")
	return filepath.Join(dir, name), os.MkdirAll(dir, 0o755)
}

// run runs the peer's script in a folder of its own. Without a python it installs the peer's.
func (p peer) run(ctx context.Context, python string, job []byte) (trial, error) {
	dir, err := os.MkdirTemp("", "recnb-bench")
	if err != nil {
		return trial{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.CopyFS(dir, scripts); err != nil {
		return trial{}, err
	}
	if python == "" {
		l, err := lab.At(dir, os.Stderr)
		if err == nil {
			python, err = l.Python(ctx, p.environment.name, peersPython, p.requirements...)
		}
		if err != nil {
			return trial{}, err
		}
	}
	cmd := exec.CommandContext(ctx, python, p.script)
	cmd.Dir, cmd.Env, cmd.Stdin = dir, append(os.Environ(), peerAllocator...), bytes.NewReader(job)
	return measure(cmd)
}
