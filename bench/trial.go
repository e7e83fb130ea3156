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

// trial is one training run, in the form in which both recnb train and peer.py print it.
type trial struct {
	Backend string  `json:"backend"`
	Curve   []point `json:"curve"`
	PeakMB  float64 `json:"peak_mb"`
}

type point struct {
	Seconds float64 `json:"seconds"`
	Valid   struct {
		NDCG float64 `json:"ndcg@10"`
	} `json:"valid"`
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
	if len(t.Curve) == 0 {
		return t, fmt.Errorf("%s printed no curve", cmd.Path)
	}
	t.PeakMB = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes, where Linux counts kilobytes
		t.PeakMB /= 1024
	}
	return t, nil
}

// best is the highest validation NDCG@10.
func (t trial) best() (ndcg float64) {
	for _, p := range t.Curve {
		ndcg = max(ndcg, p.Valid.NDCG)
	}
	return ndcg
}

// reaches is the time at which validation NDCG@10 was first at least that, or +Inf.
func (t trial) reaches(ndcg float64) float64 {
	for _, p := range t.Curve {
		if p.Valid.NDCG >= ndcg {
			return p.Seconds
		}
	}
	return math.Inf(1)
}
