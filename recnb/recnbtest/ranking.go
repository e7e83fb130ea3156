package recnbtest

import (
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

// rankingHarness is the harness of the next-item task.
type rankingHarness struct {
	probe   *probe // it has no Network for a counted model
	model   *nextitem.Model
	planted *nextitem.Data
}

func newRankingHarness(model recnb.Model, backendName string) (*rankingHarness, error) {
	planted, err := rankingData(plantedLog())
	if err == nil {
		err = nextitem.Settle(model, planted.Stats)
	}
	if err != nil {
		return nil, err
	}
	h := &rankingHarness{probe: &probe{Model: model}, planted: planted}
	if h.probe.Network, _ = model.(ranking.Network); h.probe.Network != nil {
		model = h.probe
	}
	h.model, err = nextitem.NewModel(model, planted.Sizes, backendName)
	return h, err
}

func rankingData(source datasets.Source) (*nextitem.Data, error) {
	log, err := source.Load()
	if err != nil {
		return nil, err
	}
	return nextitem.Prepare(log, datasets.LeaveOneOut{}, nextitem.Limits{})
}

func (*rankingHarness) task(string) (recnb.Task, error) { return recnb.NextItem(plantedLog()), nil }

func (*rankingHarness) scale() scale {
	const chance = 10.0 / items
	return scale{"HR@10", 0.8, 2 * chance, chance + 4*math.Sqrt(chance*(1-chance)/users)}
}

func (h *rankingHarness) fit(log datasets.Source, t tampering) (engine.Outcome, error) {
	data, err := rankingData(log)
	if err != nil {
		return engine.Outcome{}, err
	}
	defer h.tamper(forRanking(t))()
	return h.model.Fit(data, 1, false, engine.Session{Started: time.Now()})
}

func (h *rankingHarness) answer(weights engine.Weights, t tampering, questions []ranking.Question) ([][]float32, error) {
	return h.score(weights, forRanking(t), questions)
}

func (h *rankingHarness) score(weights engine.Weights, t rankingTampering, questions []ranking.Question) ([][]float32, error) {
	defer h.tamper(t)()
	return scoreAll(h.model.Scorer, weights, questions)
}

func scoreAll(scorer func(engine.Weights) (nextitem.Scorer, error), weights engine.Weights, questions []ranking.Question) ([][]float32, error) {
	score, err := scorer(weights)
	if err != nil {
		return nil, err
	}
	all := make([][]float32, len(questions))
	err = score(questions, func(i int, scores []float32) { all[i] = slices.Clone(scores[1:]) })
	return all, err
}

func (h *rankingHarness) quality(log datasets.Source, weights engine.Weights) (float64, error) {
	return hitRate(h.model.Scorer, weights, log, nextitem.Rules{})
}

func hitRate(scorer func(engine.Weights) (nextitem.Scorer, error), weights engine.Weights, log datasets.Source, rules nextitem.Rules) (float64, error) {
	data, dataErr := rankingData(log)
	score, err := scorer(weights)
	if err := errors.Join(dataErr, err); err != nil {
		return 0, err
	}
	ranked, err := nextitem.Evaluate(score, data, data.Test, rules)
	return metrics.HR(10).Mean(ranked.Ranks), err
}

// causality applies to a model that is trained to predict at every slot: it must not see the answer in the next one.
func (h *rankingHarness) causality(weights engine.Weights) (string, error) {
	_, batches := h.probe.Batcher().Epoch(h.planted.Train, rand.New(rand.NewPCG(1, 1)))
	for b := range batches {
		if !b.EverySlot {
			return "does not apply: the model does not predict at every slot", nil
		}
		break
	}
	future := func(b *ranking.Batch) {
		last := int(b.Slots[slices.Index(b.Places, 0)])
		for slot := last + 1; slot%b.Length > 0 && slot <= last+3; slot++ {
			b.Items[slot], b.Ages[slot], b.Segments[slot] = int32(slot%items+1), 1, b.Segments[last]
		}
	}
	plain, plainErr := h.score(weights, rankingTampering{}, questionsOfLength(2))
	changed, changedErr := h.score(weights, rankingTampering{batch: future}, questionsOfLength(2))
	if err := errors.Join(plainErr, changedErr); err != nil {
		return "", err
	}
	return "later items change no earlier output", same(plain, changed, "a later item")
}

type rankingTampering struct {
	tampering
	batch func(*ranking.Batch)
}

func forRanking(t tampering) rankingTampering {
	if !t.garbage {
		return rankingTampering{tampering: t}
	}
	return rankingTampering{t, func(b *ranking.Batch) {
		for slot, segment := range b.Segments {
			if segment == 0 {
				b.Items[slot], b.Ages[slot] = int32(1+slot%items), 1
			}
		}
	}}
}

// tamper applies t until the returned function is called.
func (h *rankingHarness) tamper(t rankingTampering) (undo func()) {
	h.probe.current.Store(&t)
	return func() { h.probe.current.Store(nil) }
}

// probe is a network whose batches and recipe can be tampered with.
type probe struct {
	recnb.Model
	ranking.Network
	current atomic.Pointer[rankingTampering]
}

func (p *probe) Recipe() ranking.Training {
	recipe := p.Network.Recipe()
	if t := p.current.Load(); t != nil {
		t.adjust(&recipe.Settings)
	}
	return recipe
}

func (p *probe) Batcher() ranking.Batcher {
	if t := p.current.Load(); t != nil && t.batch != nil {
		return tamperedBatcher{p.Network.Batcher(), t.batch}
	}
	return p.Network.Batcher()
}

type tamperedBatcher struct {
	ranking.Batcher
	change func(*ranking.Batch)
}

func (t tamperedBatcher) Epoch(train ranking.Histories, random *rand.Rand) (int, iter.Seq[*ranking.Batch]) {
	count, batches := t.Batcher.Epoch(train, random)
	return count, t.changed(batches)
}

func (t tamperedBatcher) Ask(questions []ranking.Question) iter.Seq[*ranking.Batch] {
	return t.changed(t.Batcher.Ask(questions))
}

func (t tamperedBatcher) changed(batches iter.Seq[*ranking.Batch]) iter.Seq[*ranking.Batch] {
	return func(yield func(*ranking.Batch) bool) {
		for b := range batches {
			if t.change(b); !yield(b) {
				return
			}
		}
	}
}
