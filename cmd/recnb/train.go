package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/models"
)

// experiment is the flags that choose a task and a model.
type experiment struct {
	data, model, task   string
	target              string
	funnel              bool
	negatives, labelled int
	threshold           float64
	popular, supplied   bool
	fields, ahead       []string
	changes             []string
	file                fileFlags
}

func (e *experiment) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	e.file.addFlags(cmd)
	flags.StringVar(&e.data, "data", "", "a data set ("+strings.Join(datasets.Names(), ", ")+") or a `file`")
	flags.StringVar(&e.model, "model", "", "one of "+strings.Join(models.Names(), ", "))
	flags.StringVar(&e.task, "task", "", "next-item, click or multi-behaviour; by default the model's own")
	flags.StringVar(&e.target, "target", "", "multi-behaviour: the `behaviour` to predict (default buy); it implies the task")
	flags.BoolVar(&e.funnel, "keep-funnel", false, "multi-behaviour: let models see what led up to a held-out event, which is far easier")
	flags.IntVar(&e.negatives, "negatives", 0, "next-item: rank against `N` sampled items, not all; click: sample N for each click")
	flags.BoolVar(&e.popular, "popular", false, "sample negatives by popularity")
	flags.BoolVar(&e.supplied, "supplied-negatives", false, "next-item: rank against the data's own candidates; --candidate-file implies it")
	cmd.MarkFlagsMutuallyExclusive("negatives", "supplied-negatives")
	cmd.MarkFlagsMutuallyExclusive("negatives", "candidate-file")
	flags.Float64Var(&e.threshold, "threshold", math.NaN(), "click: a `rating` of so much or more is a click")
	flags.Lookup("threshold").DefValue = "0" // which help leaves out
	flags.StringSliceVar(&e.fields, "fields", nil, "click: keep only these `fields`")
	flags.StringSliceVar(&e.ahead, "known-ahead", nil, "click: context `fields` that are known before the click")
	flags.IntVar(&e.labelled, "train-on-newest", 0, "click: only each user's newest `N` training clicks give labels")
	flags.StringArrayVar(&e.changes, "set", nil, "change a setting of the model, as `Field=value`; repeatable")
	cobra.CheckErr(cmd.MarkFlagRequired("data"))
	cobra.CheckErr(cmd.MarkFlagRequired("model"))
}

func (e *experiment) source() datasets.Source { return datasets.Open(e.data, e.file.options()...) }

func (e *experiment) open(source datasets.Source) (recnb.Task, recnb.Model, error) {
	model, err := models.ByName(e.model)
	if err != nil {
		return recnb.Task{}, nil, err
	}
	for _, change := range e.changes {
		field, value, found := strings.Cut(change, "=")
		if !found {
			return recnb.Task{}, nil, fmt.Errorf("--set takes Field=value, not %q", change)
		}
		if err := settings.Set(model, field, value); err != nil {
			return recnb.Task{}, nil, err
		}
	}
	task, err := e.taskFor(source, model)
	return task, model, err
}

func (e *experiment) taskFor(source datasets.Source, model recnb.Model) (task recnb.Task, err error) {
	name, err := e.taskName(source, model)
	switch {
	case err != nil:
		return task, err
	case name == "multi-behaviour":
		task = recnb.MultiBehaviour(source, e.target)
	case e.target != "":
		return task, fmt.Errorf("--target is for the multi-behaviour task, not for %s", name)
	case name == "click":
		task = recnb.Click(source)
	case name == "next-item":
		task = recnb.NextItem(source)
	default:
		return task, fmt.Errorf("there is no task %q; the tasks are next-item, click and multi-behaviour", e.task)
	}
	if e.funnel {
		task = task.KeepFunnel()
	}
	if task = task.Negatives(e.negatives).KnownAhead(e.ahead...).TrainOnNewest(e.labelled); e.popular {
		task = task.PopularNegatives(e.negatives)
	}
	if e.supplied || e.file.candidates != "" {
		task = task.SuppliedNegatives()
	}
	if !math.IsNaN(e.threshold) {
		task = task.Threshold(e.threshold)
	}
	if e.fields != nil {
		task = task.Fields(e.fields...)
	}
	return task, nil
}

// taskName is the task that was asked for, or else the model's own. A graph model's is multi-behaviour if the log has behaviours.
func (e *experiment) taskName(source datasets.Source, model recnb.Model) (string, error) {
	switch {
	case e.task != "":
		return strings.ToLower(e.task), nil
	case e.target != "":
		return "multi-behaviour", nil
	}
	switch model.(type) {
	case click.Network:
		return "click", nil
	case behaviour.Network:
		if log, err := source.Load(); err != nil || log.Behaviour != nil {
			return "multi-behaviour", err
		}
	}
	return "next-item", nil
}

// report is what train prints with --json.
type report struct {
	Model      string            `json:"model"`
	Loss       string            `json:"loss,omitempty"`
	Backend    string            `json:"backend"`
	Protocol   string            `json:"protocol"`
	Key        string            `json:"key"`
	Seed       int               `json:"seed"`
	Seconds    float64           `json:"seconds"`
	Cached     bool              `json:"cached"`
	Parameters int               `json:"parameters"`
	Settings   map[string]string `json:"settings"`
	Valid      metrics.Values    `json:"valid"`
	Test       metrics.Values    `json:"test"`
	Popularity metrics.Values    `json:"popularity,omitempty"`
	Curve      []metrics.Check   `json:"curve"`
}

func newReport(r *recnb.Result) report {
	chosen := map[string]string{}
	for _, setting := range r.Settings {
		chosen[setting.Name] = setting.Value
	}
	return report{r.Model, r.Loss, r.Backend, r.Protocol.String(), r.Key, r.Seed, r.Seconds, r.Cached, r.Parameters, chosen, r.Valid, r.Test, r.Popularity, r.Curve}
}

func trainCommand() *cobra.Command {
	var (
		chosen experiment
		seed   int
		asJSON bool
		save   string
	)
	cmd := &cobra.Command{
		Use:   "train --data NAME|FILE --model NAME",
		Short: "Train and evaluate one model",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			task, model, err := chosen.open(chosen.source())
			if err != nil {
				return err
			}
			run := recnb.Train(task, model).Seed(seed)
			result, err := run.Result()
			if err == nil && save != "" {
				err = run.Save(save)
			}
			switch {
			case err != nil:
				return err
			case asJSON:
				return json.NewEncoder(cmd.OutOrStdout()).Encode(newReport(result))
			}
			return recnb.Show(result.Table())
		},
	}
	chosen.addFlags(cmd)
	cmd.Flags().IntVar(&seed, "seed", 1, "of the weights, batches and negatives")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as one JSON object")
	cmd.Flags().StringVar(&save, "save", "", "write the trained model to a `file`")
	return cmd
}
