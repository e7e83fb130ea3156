package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/models"
	"github.com/recnb/recnb/recnb/ranking"
)

var shops = []string{"shop-300", "shop-3000"}

// benchModels prints the pace of every model on a small shop and on one ten times as large.
func benchModels(ctx context.Context, o options) error {
	first, err := backend.Name()
	if err != nil {
		return err
	}
	fmt.Println("| Model | Shoppers | Back end | Compiling, s | Step, ms | Examples a second | Evaluation, s |\n|---|--:|---|--:|--:|--:|--:|")
	for _, name := range models.Names() {
		for _, data := range shops {
			w, err := everyTarget(name, data)
			if err != nil {
				return err
			}
			for _, on := range []string{first, backend.Go} {
				if !o.chooses(w) || on != first && !o.onGo {
					continue
				}
				t, err := ownTrial(ctx, w, "GOMLX_BACKEND="+on)
				if err != nil {
					return err
				}
				fmt.Printf("| %s | %s | %s | %.1f | %.1f | %.0f | %.2f |\n", name, strings.TrimPrefix(data, "shop-"), t.Backend, t.Compile,
					1000*t.Step, t.perSecond(), t.Evaluation)
				if t.Backend != on || first == backend.Go {
					break // it needs no back end, or there is no other
				}
			}
		}
	}
	return nil
}

// everyTarget is a model on its own task, without the thinning of older events, so that an epoch holds all examples.
func everyTarget(name, data string) (workload, error) {
	model, err := models.ByName(name)
	w := workload{Model: name, Data: data, Paced: true, Seed: 1, Limit: paceLimit / 2}
	switch model.(type) {
	case click.Network:
		w.Task = allClicks
	case behaviour.Network:
		w.Task = purchases
	case ranking.Network:
		w.Changes = []string{"Older=1"}
	}
	return w, err
}
