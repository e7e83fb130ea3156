// Bench times recnb beside RecTools, and a notebook cell beside the least that a cell can cost.
// Run it with `make bench` on a machine that is otherwise idle.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/recnb/recnb/internal/lab"
)

type options struct {
	only      string
	data      []string
	model     string
	budget    time.Duration
	seeds     int
	rerunPeer bool
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.only, "only", "", "run one part: cells, training, or peer (the peer's half of training)")
	data := flag.String("data", "ml-100k,beauty", "data sets to train on; ml-1m is there too")
	flag.StringVar(&o.model, "model", "", "compare only this model")
	flag.DurationVar(&o.budget, "budget", 300*time.Second, "the peer's training time on each data set")
	flag.IntVar(&o.seeds, "seeds", 3, "recnb's runs on each data set")
	flag.BoolVar(&o.rerunPeer, "rerun-peer", false, "train the peer even if its curve is cached")
	flag.Parse()
	o.data = strings.Split(strings.ToLower(*data), ",")
	if err := run(o); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(o options) error {
	if !slices.Contains([]string{"", "cells", "training", "peer"}, o.only) {
		return fmt.Errorf("-only is %q; it takes cells, training or peer", o.only)
	}
	if o.seeds < 1 || o.budget <= 0 {
		return fmt.Errorf("-seeds and -budget must be positive, not %d and %s", o.seeds, o.budget)
	}
	chosen, err := choose(o.model, o.data)
	if err != nil {
		return err
	}
	l, err := lab.Find(os.Stderr)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Printf("%s/%s, %d cores\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if o.only != "cells" {
		if err := benchTraining(ctx, l, chosen, o); err != nil {
			return err
		}
	}
	if o.only == "" || o.only == "cells" {
		return benchCells(ctx, l)
	}
	return nil
}

// median is the middle value, or the upper of the two in the middle.
func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
