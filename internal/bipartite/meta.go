package bipartite

import (
	"errors"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/behaviour"
)

// metaLearner takes the two steps that come ahead of each ordinary one. They change the outer variables only.
type metaLearner struct {
	*programs
	plan  behaviour.Plan
	clone engine.Weights // its inner variables are its own
}

func (m *metaLearner) learn(step engine.Step, b *batch) error {
	if m.plan.Meta.Mode == behaviour.Bilevel {
		return m.bilevel(step, b)
	}
	return m.authors(step, b)
}

// authors lowers the weighted loss, first on the step's batch and then, with the clone, on the meta batch.
func (m *metaLearner) authors(step engine.Step, b *batch) error {
	weighing, err := m.weighing()
	if err != nil {
		return err
	}
	b.first.through = 1
	rate := float32(m.plan.Meta.CloneRate)
	firstAdamStep := func(clone, gradient []float32) {
		for i, g := range gradient {
			clone[i] -= rate * g / (max(g, -g) + 1e-8)
		}
	}
	outer, err := m.moveClone(step.Weights, b.first, firstAdamStep)
	if err != nil {
		return err
	}
	m.descend(step, 2*step.Number-1, outer)
	return weighing.Gradient(m.clone, b.meta, func(_ float32, gradient engine.Weights) { m.descend(step, 2*step.Number, gradient) })
}

func (m *metaLearner) bilevel(step engine.Step, b *batch) error {
	_, gradient, err := m.heldOutGradient(step.Weights, b)
	if err == nil {
		m.descend(step, step.Number, gradient)
	}
	return err
}

// heldOutGradient returns the meta batch's unweighted loss after the clone's step θ' = θ - η ∇L(θ, φ), and its gradient by the
// outer variables φ over η, which keeps it above Adam's epsilon. With g the loss's gradient by θ', that is the gradient by φ of
// the slope of L along -g.
func (m *metaLearner) heldOutGradient(weights engine.Weights, b *batch) (loss float32, outer engine.Weights, err error) {
	heldOut, heldOutErr := m.heldOut()
	slope, slopeErr := m.slope()
	if err := errors.Join(heldOutErr, slopeErr); err != nil {
		return 0, nil, err
	}
	rate, blas := float32(m.plan.Meta.CloneRate), gonum.Implementation{}
	if _, err := m.moveClone(weights, b.first, func(clone, gradient []float32) { blas.Saxpy(len(clone), -rate, gradient, 1, clone, 1) }); err != nil {
		return 0, nil, err
	}
	along := *b.first
	if err := heldOut.Gradient(m.clone, b.meta, func(value float32, g engine.Weights) { loss, along.direction = value, g.Clone() }); err != nil {
		return 0, nil, err
	}
	for _, t := range along.direction {
		blas.Sscal(len(t.Floats), -1, t.Floats, 1)
	}
	err = slope.Gradient(weights, &along, func(_ float32, gradient engine.Weights) { outer = gradient.Clone() })
	return loss, outer, err
}

// moveClone makes the clone a copy of the weights, moves its inner variables by the objective's gradient, and returns that of the
// outer variables, which the clone shares.
func (m *metaLearner) moveClone(weights engine.Weights, b *batch, move func(clone, gradient []float32)) (outer engine.Weights, err error) {
	training, err := m.training()
	if err != nil {
		return nil, err
	}
	if m.clone == nil {
		m.clone = weights.Clone()
	}
	for i, t := range weights {
		if isOuter(t.Name) {
			m.clone[i] = t
		} else {
			copy(m.clone[i].Floats, t.Floats)
		}
	}
	err = training.Gradient(weights, b, func(_ float32, gradient engine.Weights) {
		for i, g := range gradient {
			if isOuter(g.Name) {
				outer = append(outer, gradient[i:i+1].Clone()...)
			} else {
				move(m.clone.Find(g.Name).Floats, g.Floats)
			}
		}
	})
	return outer, err
}

// descend makes the outer variables' update of that number.
func (m *metaLearner) descend(step engine.Step, number int, gradient engine.Weights) {
	step.Descend(gradient, m.plan.Optimizer.Step(number, m.plan.Meta.Rate*step.RateShare))
}
