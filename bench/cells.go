package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/recnb/recnb/internal/lab"
)

const (
	rounds       = 11
	declarations = "var task = recnb.NextItem(datasets.Shop())\nvar run = recnb.Train(task, models.NewSASRec())"
)

// cellKinds is a cell that links the libraries, one that shows the run, and one that trains an edited model up to its first
// point. The first two differ only in a condition that the compiler cannot decide, so both link the same code. The round
// makes each source new, as an edit would.
func cellKinds(round int) []string {
	const (
		shows  = "%%%%\nif len(os.Args) %s %d {\n\trecnb.Show(run)\n}"
		trains = "%%%%\nm := models.NewSASRec()\nm.Epochs, m.Dropout = 1, 0.1%d\nrecnb.Show(recnb.Train(task, m))"
	)
	return []string{fmt.Sprintf(shows, ">", 100+round), fmt.Sprintf(shows, "<", 100+round), fmt.Sprintf(trains, 100+round)}
}

// benchCells prints what showing a stored run and starting a new one add to a cell, through the real kernel.
func benchCells(ctx context.Context, _ options) error {
	l, err := lab.Find(os.Stderr)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "recnb-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := errors.Join(os.Setenv("RECNB_STORE", filepath.Join(dir, "store")), os.Setenv("RECNB_EFFORT", "full")); err != nil {
		return err
	}
	cells := append([]string{declarations}, cellKinds(0)...)
	untimed := len(cells) // these train the run and fill the caches
	for round := range rounds {
		cells = append(cells, cellKinds(round+1)...)
	}
	notebook := filepath.Join(dir, "cells.ipynb")
	if err := writeNotebook(notebook, cells); err != nil {
		return err
	}
	log.Printf("Training one run, then timing %d cells of each kind", rounds)
	executed, err := l.Execute(ctx, notebook, lab.Options{})
	if err != nil {
		return err
	}
	var seconds [3][]float64
	for i, s := range executed.CellSeconds[untimed:] {
		seconds[i%3] = append(seconds[i%3], s)
	}
	link, show := median(seconds[0]), median(seconds[1])
	fmt.Printf("| A cell that | Median of %d |\n|---|---|\n", rounds)
	fmt.Printf("| only links the libraries | %.2f s |\n| shows a stored run with its chart | %.2f s (%+.2f s) |\n", link, show, show-link)
	fmt.Printf("| trains an edited SASRec for one epoch, and evaluates it | %.2f s |\n", median(seconds[2]))
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func writeNotebook(path string, sources []string) error {
	type object = map[string]any
	cells := make([]object, len(sources))
	for i, source := range sources {
		cells[i] = object{"cell_type": "code", "source": source, "metadata": object{}, "outputs": []object{}, "execution_count": nil}
	}
	notebook, err := json.Marshal(object{"nbformat": 4, "nbformat_minor": 4, "metadata": object{}, "cells": cells})
	if err != nil {
		return err
	}
	return os.WriteFile(path, notebook, 0o644)
}
