package recnb

import (
	"errors"
	"fmt"
	"time"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/metrics"
)

// Pace is how fast a run goes on this machine, in seconds.
type Pace struct {
	Backend    string
	Compile    float64 // up to the end of the first step, once the data is split
	Step       float64
	Epoch      float64 // a counted model's is its counting
	Evaluation float64 // of all validation cases
	// Examples is the number of labels or training events. An epoch that thins older events, see ranking.Windows, has fewer.
	Examples int
}

// Pace trains for about so long, or to the run's end, and stores no run. Use it to price a study before starting it.
func (r Run) Pace(limit time.Duration) (p Pace, err error) {
	task, err := r.task.open()
	if err != nil {
		return p, err
	}
	m, err := openModelOn(task, r.model)
	if err != nil {
		return p, err
	}
	started := time.Now()
	brief, _, err := m.fit(uint64(r.seed), true, engine.Session{Started: started, Observe: func(engine.Status) {
		if p.Compile == 0 {
			p.Compile = time.Since(started).Seconds()
		}
	}})
	if err != nil {
		return p, fmt.Errorf("%s: %w", m.Name(), err)
	}
	p.Backend, p.Epoch, started = m.backend, brief.Curve[0].Seconds, time.Now()
	if p.Examples, err = m.validate(brief.Weights); err != nil {
		return p, fmt.Errorf("%s: %w", m.Name(), err)
	}
	if p.Evaluation = time.Since(started).Seconds(); m.backend == noBackend {
		return p, nil
	}
	clock := stepClock{limit: limit}
	if _, _, err := m.fit(uint64(r.seed), false, engine.Session{Observe: clock.observe}); err != nil && !clock.stopped {
		return p, fmt.Errorf("%s: %w", m.Name(), err)
	}
	if clock.steps == 0 {
		return p, fmt.Errorf("%s has no two steps without a check between them; lower its Batch", m.Name())
	}
	p.Step, p.Epoch = clock.spent.Seconds()/float64(clock.steps), clock.spent.Seconds()/clock.epochs
	return p, nil
}

// stepClock adds up the time from each step to the next, unless a check on validation data lies between them.
type stepClock struct {
	limit, spent time.Duration
	steps        int
	epochs       float64
	stopped      bool

	last     engine.Status
	lastSeen time.Time
}

func (c *stepClock) observe(now engine.Status) {
	if !c.lastSeen.IsZero() && len(now.Curve) == len(c.last.Curve) {
		c.spent, c.steps = c.spent+time.Since(c.lastSeen), c.steps+1
		c.epochs += (now.Done - c.last.Done) * float64(now.Epochs)
	}
	if c.stopped = c.steps > 0 && c.spent >= c.limit; c.stopped {
		panic("the pace is known") // the trainer makes this an error, and ends the run
	}
	c.last, c.lastSeen = now, time.Now()
}

func (l nextItemLearner) validate(weights engine.Weights) (int, error) {
	data, dataErr := l.problem.data()
	score, err := l.runner.Scorer(weights)
	if err := errors.Join(dataErr, err); err != nil {
		return 0, err
	}
	_, err = nextitem.Evaluate(score, data, data.Valid, l.problem.rules)
	return len(data.ByBehaviour()[0].Events), err
}

func (l clickLearner) validate(weights engine.Weights) (int, error) {
	data, err := l.problem.data()
	if err != nil {
		return 0, err
	}
	answers, err := l.runner.Answer(weights, data, data.Valid)
	if err == nil {
		_, err = metrics.OfClicks(answers)
	}
	return l.runner.Labels(data), err
}
