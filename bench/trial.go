package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// trial is one run, in the form in which a child of this program and each peer's script print it. Times are in seconds.
type trial struct {
	Backend    string  `json:"backend"`
	Curve      []point `json:"curve"`
	Examples   int     `json:"examples"` // in an epoch
	Compile    float64 `json:"compile"`
	Step       float64 `json:"step"`
	Epoch      float64 `json:"epoch"`
	Evaluation float64 `json:"evaluation"`
	PeakMB     float64 `json:"peak_mb"`
}

// point is the validation NDCG@10 or AUC at a time.
type point struct {
	Seconds float64 `json:"seconds"`
	Quality float64 `json:"quality"`
}

// measure runs a program that prints a trial, and adds the program's peak memory.
func measure(cmd *exec.Cmd) (trial, error) {
	var t trial
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(printed, &t)
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", cmd.Path, err)
	}
	if len(t.Curve) == 0 && t.Epoch == 0 {
		return t, fmt.Errorf("%s printed neither a curve nor a pace", cmd.Path)
	}
	t.PeakMB = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes, where Linux counts kilobytes
		t.PeakMB /= 1024
	}
	return t, nil
}

// best is the highest validation score.
func (t trial) best() (quality float64) {
	for _, p := range t.Curve {
		quality = max(quality, p.Quality)
	}
	return quality
}

// reaches is the time at which the validation score was first at least that, or +Inf.
func (t trial) reaches(quality float64) float64 {
	for _, p := range t.Curve {
		if p.Quality >= quality {
			return p.Seconds
		}
	}
	return math.Inf(1)
}

func (t trial) perSecond() float64 { return float64(t.Examples) / t.Epoch }
