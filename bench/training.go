package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/recnb/recnb/internal/lab"
)

const trainingHeader = `| Model | Data | RecTools' best NDCG@10 | RecTools gets there | recnb gets there | Sooner by | recnb's best | RecTools' peak memory | recnb's peak memory | Back ends |
|---|---|---|---|---|---|---|---|---|---|`

// benchTraining prints how soon recnb reaches the peer's best validation NDCG@10.
func benchTraining(ctx context.Context, l *lab.Lab, chosen []comparison, o options) error {
	rows := []string{trainingHeader}
	for _, c := range chosen {
		peer, err := peerTrial(ctx, l, c, o)
		if err != nil {
			return err
		}
		log.Printf("RecTools reaches %.4f in %.1f s", peer.best(), peer.reaches(peer.best()))
		if o.only == "peer" {
			continue
		}
		own := make([]trial, o.seeds)
		for i := range own {
			if own[i], err = recnbTrial(ctx, l, c, i+1); err != nil {
				return err
			}
			log.Printf("recnb, seed %d, reaches that in %.1f s", i+1, own[i].reaches(peer.best()))
		}
		rows = append(rows, trainingRow(c, peer, own))
	}
	if len(rows) > 1 {
		fmt.Printf("%s\n\nValidation split, all items ranked. RecTools: one run of %s. recnb: median of %d seeds.\n\n",
			strings.Join(rows, "\n"), o.budget, o.seeds)
	}
	return nil
}

// recnbTrial trains at the defaults, with nothing stored: reading and compiling are on the clock.
func recnbTrial(ctx context.Context, l *lab.Lab, c comparison, seed int) (trial, error) {
	store, err := os.MkdirTemp("", "recnb-bench")
	if err != nil {
		return trial{}, err
	}
	defer func() { _ = os.RemoveAll(store) }()
	cmd := exec.CommandContext(ctx, filepath.Join(l.Root, "bin", "recnb"),
		"train", "--data", c.data, "--model", c.model, "--seed", fmt.Sprint(seed), "--json")
	cmd.Env = append(os.Environ(), "RECNB_STORE="+store, "RECNB_EFFORT=full")
	return measure(cmd)
}

func trainingRow(c comparison, peer trial, own []trial) string {
	goal := peer.best()
	var seconds, bests, peaks []float64
	for _, t := range own {
		seconds, bests, peaks = append(seconds, t.reaches(goal)), append(bests, t.best()), append(peaks, t.PeakMB)
	}
	outcome := "never | -"
	if typical := median(seconds); !math.IsInf(typical, 1) {
		outcome = fmt.Sprintf("%.1f s | %.1f times", typical, peer.reaches(goal)/typical)
	}
	return fmt.Sprintf("| %s | %s | %.4f | %.1f s | %s | %.4f | %.0f MB | %.0f MB | %s, %s |",
		c.model, c.data, goal, peer.reaches(goal), outcome, median(bests), peer.PeakMB, median(peaks), peer.Backend, own[0].Backend)
}
