package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/models"
)

// taskKind is how a log becomes a task.
type taskKind int

const (
	nextItem   taskKind = iota
	itemClicks          // one sampled negative for each click, and the item as the only field
	allClicks           // the click task's defaults
	ratings             // 4 stars or more are a click, with all fields of users and items
	purchases
)

// workload is recnb's side of a comparison.
type workload struct {
	Model, Data string
	Task        taskKind
	Changes     []string // to the model's defaults, as Field=value
	Paced       bool     // only its speed counts, so it is not trained to the end
	Seed        int
	Limit       time.Duration // for measuring the pace
}

// source opens a data set, or makes up one such as "shop-200" (shoppers) or "random-4000" (items).
func (w workload) source() (datasets.Source, error) {
	kind, text, _ := strings.Cut(w.Data, "-")
	switch count, _ := strconv.Atoi(text); kind {
	case "shop":
		return datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers, s.Items = count, count }), nil
	case "random":
		return randomClicks(count)
	case "deskdrop":
		return firstVisits(datasets.Deskdrop())
	default:
		return datasets.Open(w.Data), nil
	}
}

// firstVisits drops a user's returns to an item, which RecTools would never recommend.
func firstVisits(source datasets.Source) (datasets.Source, error) {
	log, err := source.Load()
	if err != nil {
		return source, err
	}
	histories := make([][]string, log.Users.Len())
	for event, user := range log.User {
		if item := log.Items.ID(log.Item[event]); !slices.Contains(histories[user-1], item) {
			histories[user-1] = append(histories[user-1], item)
		}
	}
	return datasets.FromHistories(source.Name(), histories), nil
}

func (w workload) load() (*datasets.Log, error) {
	source, err := w.source()
	if err != nil {
		return nil, err
	}
	return source.Load()
}

// randomClicks has long histories, in whose first four fifths, which train, every item occurs. They go through a file,
// so that recnb's memory, like a peer's, holds nothing of their making.
func randomClicks(items int) (datasets.Source, error) {
	const length = 500
	users := max(items*5/4/length, 500)
	order := rand.New(rand.NewPCG(1, 2)).Perm(users * length * 4 / 5)
	var lines []byte
	for user := range users {
		lines = fmt.Append(lines, user+1)
		for place := range length {
			lines = fmt.Append(lines, " ", order[(place*users+user)%len(order)]%items)
		}
		lines = append(lines, '\n')
	}
	path, err := cachePath(fmt.Sprintf("random-%d.txt", items))
	if err != nil {
		return datasets.Source{}, err
	}
	return datasets.File(path), renameio.WriteFile(path, lines, 0o644)
}

func (w workload) run() (recnb.Run, error) {
	model, err := models.ByName(w.Model)
	for i := 0; i < len(w.Changes) && err == nil; i++ {
		field, value, _ := strings.Cut(w.Changes[i], "=")
		err = settings.Set(model, field, value)
	}
	source, sourceErr := w.source()
	task := map[taskKind]recnb.Task{nextItem: recnb.NextItem(source), itemClicks: recnb.Click(source).Fields("item"),
		allClicks: recnb.Click(source), ratings: recnb.Click(source).Threshold(4), purchases: recnb.MultiBehaviour(source, "buy")}[w.Task]
	return recnb.Train(task, model).Seed(w.Seed), errors.Join(err, sourceErr)
}

// perform does the work in this process.
func (w workload) perform() (t trial, err error) {
	run, err := w.run()
	if err != nil {
		return t, err
	}
	if w.Paced {
		pace, err := run.Pace(w.Limit)
		return trial{Backend: pace.Backend, Examples: pace.Examples, Compile: pace.Compile, Step: pace.Step, Epoch: pace.Epoch,
			Evaluation: pace.Evaluation}, err
	}
	result, err := run.Result()
	if err != nil {
		return t, err
	}
	for _, check := range result.Curve {
		t.Curve = append(t.Curve, point{check.Seconds, max(check.Valid[metrics.NDCG(10).String()], check.Valid[metrics.PooledAUC().String()])})
	}
	t.Backend = result.Backend
	return t, nil
}

// serveTrial is this program's part as a child: a workload in, a trial out.
func serveTrial() error {
	var w workload
	if err := json.NewDecoder(os.Stdin).Decode(&w); err != nil {
		return err
	}
	stdout := os.Stdout
	os.Stdout = os.Stderr // for the progress
	t, err := w.perform()
	if err != nil {
		return err
	}
	return json.NewEncoder(stdout).Encode(t)
}

// ownTrial performs a workload in a new process with an empty store, so that reading and compiling count, and memory is its own.
func ownTrial(ctx context.Context, w workload, env ...string) (trial, error) {
	self, err := os.Executable()
	if err != nil {
		return trial{}, err
	}
	job, err := json.Marshal(w)
	if err != nil {
		return trial{}, err
	}
	store, err := os.MkdirTemp("", "recnb-bench")
	if err != nil {
		return trial{}, err
	}
	defer func() { _ = os.RemoveAll(store) }()
	cmd := exec.CommandContext(ctx, self, "-trial")
	cmd.Env, cmd.Stdin = append(append(os.Environ(), "RECNB_STORE="+store, "RECNB_EFFORT=full"), env...), bytes.NewReader(job)
	return measure(cmd)
}
