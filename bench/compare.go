package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

// paceLimit is how long recnb trains to show its pace.
const paceLimit = 3 * time.Second

const (
	raceHeader = `| Model | Data | Peer | Its best | It gets there | recnb does | Sooner by | recnb's best | Epoch | Evaluation | Peak memory |
|---|---|---|--:|--:|--:|--:|--:|--:|--:|--:|`
	paceHeader = `| Model | Data | Peer | Its examples a second | recnb's | Its epoch | recnb's | Faster by | Peak memory |
|---|---|---|--:|--:|--:|--:|--:|--:|`
)

// compare prints a row for each chosen comparison as soon as it is known.
func compare(ctx context.Context, all []comparison, o options) error {
	all = slices.DeleteFunc(all, func(c comparison) bool { return !o.chooses(c.workload) })
	own := map[string][]trial{} // two peers may have the same model
	measured := func(w workload) (_ []trial, err error) {
		key := fmt.Sprint(w)
		if own[key] == nil {
			own[key], err = repeat(o.runs, func(seed int) (trial, error) {
				w.Seed, w.Limit = seed, paceLimit
				return ownTrial(ctx, w)
			})
		}
		return own[key], err
	}
	for i, c := range all {
		if i == 0 {
			fmt.Println(map[bool]string{false: raceHeader, true: paceHeader}[c.Paced])
		}
		peers, err := repeat(o.peerRuns, func(seed int) (trial, error) { return peerTrial(ctx, c, seed, o) })
		if err != nil {
			return err
		}
		paced := c.workload
		paced.Paced = true
		paces, err := measured(paced)
		if err != nil {
			return err
		}
		if c.Paced {
			fmt.Println(paceRow(c, peers, paces))
			continue
		}
		runs, err := measured(c.workload)
		if err != nil {
			return err
		}
		fmt.Println(raceRow(c, peers, runs, paces))
	}
	return nil
}

func repeat(count int, run func(seed int) (trial, error)) (trials []trial, err error) {
	trials = make([]trial, count)
	for i := 0; i < count && err == nil; i++ {
		trials[i], err = run(i + 1)
	}
	return trials, err
}

// typical is the trial with the median of a measure, or the upper of the two in the middle.
func typical(trials []trial, measure func(trial) float64) trial {
	return slices.SortedStableFunc(slices.Values(trials), func(a, b trial) int { return cmp.Compare(measure(a), measure(b)) })[len(trials)/2]
}

func medianOf(trials []trial, measure func(trial) float64) float64 {
	return measure(typical(trials, measure))
}

// ratio gives the peer's median, recnb's, and how many times the first holds the second.
func ratio(format string, peers, own []trial, measure func(trial) float64) string {
	theirs, ours := medianOf(peers, measure), medianOf(own, measure)
	return fmt.Sprintf(format+" / "+format+" = %.1f", theirs, ours, theirs/ours)
}

func epoch(t trial) float64      { return t.Epoch }
func evaluation(t trial) float64 { return t.Evaluation }
func memory(t trial) float64     { return t.PeakMB }

// raceRow says how soon recnb reaches the best validation score of the peer's median run.
func raceRow(c comparison, peers, runs, paces []trial) string {
	peer := typical(peers, trial.best)
	goal, outcome := peer.best(), "never | -"
	if seconds := medianOf(runs, func(t trial) float64 { return t.reaches(goal) }); !math.IsInf(seconds, 1) {
		outcome = fmt.Sprintf("%.1f s | %.1f", seconds, peer.reaches(goal)/seconds)
	}
	return fmt.Sprintf("| %s | %s | %s | %.4f | %.1f s | %s | %.4f | %s | %s | %s |", c.Model, c.Data, c.peer.name, goal, peer.reaches(goal),
		outcome, medianOf(runs, trial.best), ratio("%.2f s", peers, paces, epoch), ratio("%.2f s", peers, paces, evaluation),
		ratio("%.0f MB", peers, runs, memory))
}

func paceRow(c comparison, peers, paces []trial) string {
	peer, own := typical(peers, epoch), typical(paces, epoch)
	return fmt.Sprintf("| %s | %s | %s | %.0f | %.0f | %.2f s | %.2f s | %.1f | %s |", c.Model, c.Data, c.peer.name, peer.perSecond(), own.perSecond(),
		peer.Epoch, own.Epoch, peer.Epoch/own.Epoch, ratio("%.0f MB", peers, paces, memory))
}
