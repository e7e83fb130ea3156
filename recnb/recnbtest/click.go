package recnbtest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

// clickHarness is the harness of the click task, with one uniform negative for each click.
type clickHarness struct {
	frame   *click.Frame
	planted *clicks.Data
	models  map[string]*clicks.Model // by log
	build   func(*clicks.Data) *clicks.Model
}

func newClickHarness(model recnb.Model, backendName string) (*clickHarness, error) {
	planted, err := clickData(plantedLog())
	if err == nil {
		err = clicks.Settle(model, planted.Stats)
	}
	if err != nil {
		return nil, err
	}
	h := &clickHarness{frame: &click.Frame{}, planted: planted, build: func(data *clicks.Data) *clicks.Model {
		return clicks.NewModel(model, func() (*clicks.Data, error) { return data, nil }, data.Build, backendName)
	}}
	h.models = map[string]*clicks.Model{plantedName: h.build(planted)}
	if network, ok := model.(click.Network); ok {
		h.frame = network.Slots()
	}
	return h, nil
}

// open returns a log's data, and the model for it. That is the planted log's, unless it holds graphs.
func (h *clickHarness) open(log datasets.Source) (*clicks.Data, *clicks.Model, error) {
	data, err := clickData(log)
	if name := log.Name(); err == nil && h.models[name] == nil {
		if h.models[name] = h.models[plantedName]; h.models[name].ReadsGraphs() {
			h.models[name] = h.build(data)
		}
	}
	return data, h.models[log.Name()], err
}

// timed loads a made-up log and gives it times: sessions of four clicks a minute apart, with two hours between them.
func timed(source datasets.Source) (*datasets.Log, error) {
	loaded, err := source.Load()
	if err != nil {
		return nil, err
	}
	log := *loaded
	for event, user := range log.User {
		from, _ := log.Span(user)
		minutes := (event-from)/4*120 + (event-from)%4
		log.Time = append(log.Time, time.Date(2024, 1, 1, 0, minutes, 0, 0, time.UTC).UnixMilli())
	}
	return &log, nil
}

func clickData(source datasets.Source) (*clicks.Data, error) {
	log, err := timed(source)
	if err != nil {
		return nil, err
	}
	return clicks.Prepare(log, datasets.LeaveOneOut{}, clicks.Options{})
}

func (*clickHarness) task(dir string) (recnb.Task, error) {
	log, err := timed(plantedLog())
	if err != nil {
		return recnb.Task{}, err
	}
	text, path := []byte("user,item,time\n"), filepath.Join(dir, "planted.csv")
	for event, user := range log.User {
		text = fmt.Appendf(text, "%s,%s,%d\n", log.Users.ID(user), log.Items.ID(log.Item[event]), log.Time[event])
	}
	return recnb.Click(datasets.File(path)), os.WriteFile(path, text, 0o600)
}

// scale: popularity alone reaches 0.8 on the planted log, whose clicks fall on 80 items of 200.
func (*clickHarness) scale() scale { return scale{"AUC", 0.9, 0.7, 0.5 + 4*math.Sqrt(1.0/(6*users))} }

func (h *clickHarness) fit(log datasets.Source, t tampering) (engine.Outcome, error) {
	data, model, err := h.open(log)
	if err != nil {
		return engine.Outcome{}, err
	}
	defer h.tamper(model, t)()
	return model.Fit(data, 1, false, engine.Session{Started: time.Now()})
}

// asked is the number of candidates for each question. It is odd, so that rows of two have a padded one.
const asked = 3

func (h *clickHarness) answer(weights engine.Weights, t tampering, questions []ranking.Question) ([][]float32, error) {
	model := h.models[plantedName]
	defer h.tamper(model, t)()
	data, examples := clicks.Typed(h.planted.Schema, asked, questions...)
	data.Items = items
	answers, err := model.Answer(weights, data, examples)
	return slices.Collect(slices.Chunk(answers.Logits, asked)), err
}

func (h *clickHarness) quality(log datasets.Source, weights engine.Weights) (float64, error) {
	data, model, err := h.open(log)
	if err != nil {
		return 0, err
	}
	answers, err := model.Answer(weights, data, data.Test)
	if err != nil {
		return 0, err
	}
	return metrics.PooledAUC().Of(answers)
}

func (*clickHarness) causality(engine.Weights) (string, error) {
	return "does not apply: a click model is given nothing later than its request", nil
}

// tamper applies t until the returned function is called.
func (h *clickHarness) tamper(model *clicks.Model, t tampering) (undo func()) {
	settings := h.frame.Settings
	if t.adjust(&h.frame.Settings); t.garbage {
		model.Tamper = clickGarbage
	}
	return func() { h.frame.Settings, model.Tamper = settings, nil }
}

// clickGarbage fills padded slots and candidates with a log's first events.
func clickGarbage(b *clicks.Batch) {
	for slot, present := range b.Present {
		if some := int32(1 + slot%3); !present {
			b.Slots[slot], b.Gaps[slot], b.Sessions[slot] = some, some, some
		}
	}
	for at, real := range b.Real {
		if some := int32(1 + at%3); !real {
			b.Requests[at], b.Items[at], b.Labels[at] = some, some, 1
		}
	}
}
