// Bench times recnb beside its peers, every model on its own, and a notebook cell beside the least that a cell can cost.
// Run it with `make bench` on a machine that is otherwise idle. Only the cells need a checkout.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"

	"github.com/recnb/recnb/recnb/models"
)

type options struct {
	parts, data, models []string // nil chooses all
	share               float64  // of each peer's time
	runs, peerRuns      int
	rerunPeer, onGo     bool
	python              string
}

func (o options) chooses(w workload) bool { return among(o.data, w.Data) && among(o.models, w.Model) }

func among(chosen []string, name string) bool { return chosen == nil || slices.Contains(chosen, name) }

// part is one table.
type part struct {
	name, title string
	run         func(context.Context, options) error
}

func comparing(all func() []comparison) func(context.Context, options) error {
	return func(ctx context.Context, o options) error { return compare(ctx, all(), o) }
}

var parts = []part{
	{"ranking", "Time to RecTools' best validation NDCG@10", comparing(rankingComparisons)},
	{"clicks", "Time to a peer's best validation AUC", comparing(clickComparisons)},
	{"steps", "Speed at equal architecture", comparing(stepComparisons)},
	{"passes", "A pass over the training targets", comparing(passComparisons)},
	{"models", "Every model", benchModels},
	{"cells", "Cells", benchCells},
}

func main() {
	log.SetFlags(0)
	var o options
	list := func(into *[]string, name, usage string) {
		flag.Func(name, usage+", with commas (default all)", func(text string) error {
			*into = strings.Split(strings.ToLower(text), ",")
			return nil
		})
	}
	list(&o.parts, "only", "any of ranking, clicks, steps, passes, models and cells")
	list(&o.data, "data", "data sets")
	list(&o.models, "model", "models")
	flag.Float64Var(&o.share, "share", 1, "the share of its usual time for which a peer trains")
	flag.IntVar(&o.runs, "runs", 3, "recnb's runs, of which the median counts")
	flag.IntVar(&o.peerRuns, "peer-runs", 3, "each peer's runs")
	flag.BoolVar(&o.rerunPeer, "rerun-peer", false, "train a peer even if its result is cached")
	flag.BoolVar(&o.onGo, "go", true, "time every model on the go back end too")
	flag.StringVar(&o.python, "python", "", "an interpreter that has the peers, in place of the pinned ones that pip installs")
	child := flag.Bool("trial", false, "perform the workload on standard input; the benchmark calls itself so")
	flag.Parse()
	work := o.run
	if *child {
		work = serveTrial
	}
	if err := work(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (o options) check() error {
	if o.runs < 1 || o.peerRuns < 1 || !(o.share > 0) {
		return fmt.Errorf("-runs, -peer-runs and -share must be positive, not %d, %d and %g", o.runs, o.peerRuns, o.share)
	}
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	data := slices.Clone(shops)
	for _, c := range slices.Concat(rankingComparisons(), clickComparisons(), stepComparisons(), passComparisons()) {
		data = append(data, c.Data)
	}
	return errors.Join(known("-only", o.parts, names), known("-data", o.data, data), known("-model", o.models, models.Names()))
}

func known(option string, chosen, all []string) error {
	if at := slices.IndexFunc(chosen, func(name string) bool { return !slices.Contains(all, name) }); at >= 0 {
		return fmt.Errorf("%s has no %q; it takes %s", option, chosen[at], strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ", "))
	}
	return nil
}

func (o options) run() error {
	if err := o.check(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Printf("%s/%s, %d cores. Medians of %d runs of recnb and %d of each peer.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), o.runs, o.peerRuns)
	for _, p := range parts {
		if among(o.parts, p.name) {
			fmt.Printf("\n## %s\n\n", p.title)
			if err := p.run(ctx, o); err != nil {
				return err
			}
		}
	}
	return nil
}
