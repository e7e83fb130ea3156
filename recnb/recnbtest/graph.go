package recnbtest

import (
	"math"
	"time"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/bipartite"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/ranking"
)

// graphHarness is the harness of models of the user-item graph. They read no history, so garbage has no slot to go in.
type graphHarness struct {
	probe *graphProbe
	model *bipartite.Model
}

func newGraphHarness(model recnb.Model, backendName string) (*graphHarness, error) {
	planted, err := behaviourData(plantedLog())
	if err != nil {
		return nil, err
	}
	probe := &graphProbe{Network: model.(behaviour.Network)}
	err = bipartite.Settle(probe.Network, behaviour.Stats{Stats: planted.Stats, Targets: len(planted.ByBehaviour()[0].Events)})
	return &graphHarness{probe, bipartite.NewModel(probe, planted.Sizes, backendName)}, err
}

// behaviourData deals three behaviours out to a log's training events. Some users have no cart.
func behaviourData(log datasets.Source) (*nextitem.Data, error) {
	data, err := rankingData(log)
	if err != nil {
		return nil, err
	}
	const buy, cart, view = 1, 2, 4
	kinds := []int32{buy | view, view, buy, buy | view, view, buy, buy | cart | view, buy, view, buy, buy | view, buy, cart}
	data.BehaviourNames = []string{"buy", "cart", "view"}
	for event := range data.Train.Events {
		data.Kinds = append(data.Kinds, kinds[event%len(kinds)])
	}
	return data, nil
}

func (*graphHarness) task(string) (recnb.Task, error) { return recnb.NextItem(plantedLog()), nil }

// scale has a lower floor than that of histories: a graph does not know which way the planted cycle runs.
func (*graphHarness) scale() scale {
	const chance = 10.0 / items
	return scale{"HR@10", 0.5, 2 * chance, chance + 4*math.Sqrt(chance*(1-chance)/users)}
}

func (h *graphHarness) fit(log datasets.Source, t tampering) (engine.Outcome, error) {
	data, err := behaviourData(log)
	if err != nil {
		return engine.Outcome{}, err
	}
	h.probe.tampering = t
	return h.model.Fit(data, 1, false, engine.Session{Started: time.Now()})
}

func (h *graphHarness) answer(weights engine.Weights, _ tampering, questions []ranking.Question) ([][]float32, error) {
	return scoreAll(h.model.Scorer, weights, questions)
}

func (h *graphHarness) quality(log datasets.Source, weights engine.Weights) (float64, error) {
	return hitRate(h.model.Scorer, weights, log, nextitem.Rules{RemoveSeen: true})
}

func (*graphHarness) causality(engine.Weights) (string, error) {
	return "does not apply: the model reads no order of events", nil
}

// graphProbe is a network whose plan can be tampered with.
type graphProbe struct {
	behaviour.Network
	tampering
}

func (p *graphProbe) Plan() behaviour.Plan {
	plan := p.Network.Plan()
	p.adjust(&plan.Settings)
	return plan
}
