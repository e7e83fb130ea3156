package recnb

import (
	"fmt"
	"sync"
	"time"

	"github.com/recnb/recnb/internal/display"
	"github.com/recnb/recnb/internal/engine"
)

// runProgress is the progress bar and live curve of a single run.
type runProgress struct {
	title    string
	protocol Protocol
	bar      *display.Progress // nil until training begins
	changed  string
	checks   int
}

func (p *runProgress) begin(changed string) {
	p.bar, p.changed = display.NewProgress(p.title), changed
	p.bar.Update(0, "compiling")
}

func (p *runProgress) step(status engine.Status) {
	text := fmt.Sprintf("epoch %d of %d", status.Epoch, status.Epochs)
	if n := len(status.Curve); n > 0 {
		goal := p.protocol.goal()
		text += fmt.Sprintf(", validation %s %.4f", goal.Label(), status.Curve[n-1].Valid[goal.String()])
		if n > p.checks {
			p.checks = n
			p.bar.SetFigure(learningCurves("", p.protocol, &Result{Model: p.title, Protocol: p.protocol, Curve: status.Curve}))
		}
	}
	p.bar.Update(status.Done, text)
}

func (p *runProgress) end(err error, took time.Duration) {
	switch {
	case p.bar == nil:
	case err != nil:
		p.bar.Close(p.title + " failed.")
	case p.changed != "":
		p.bar.Close(fmt.Sprintf("Trained %s in %.1f s (new since its nearest stored run: %s).", p.title, took.Seconds(), p.changed))
	case p.checks == 0: // a counted model, or a single epoch
		p.bar.Close("")
	default:
		p.bar.Close(fmt.Sprintf("Trained %s in %.1f s.", p.title, took.Seconds()))
	}
}

// studyProgress is the one progress bar of all of a study's runs. It appears only if something is trained.
type studyProgress struct {
	title   string
	started time.Time

	mutex                     sync.Mutex
	bar                       *display.Progress
	missing, stored, finished int     // runs; finished counts the missing ones that have ended
	done                      float64 // in runs
}

// trialProgress is one run's part of a studyProgress.
type trialProgress struct {
	study  *studyProgress
	stored bool
	done   float64
}

func (p *studyProgress) add(stored bool) *trialProgress {
	if stored {
		p.stored++
	} else {
		p.missing++
	}
	return &trialProgress{study: p, stored: stored}
}

func (t *trialProgress) begin(string) { t.advance(0, 0) }

func (t *trialProgress) step(status engine.Status) { t.advance(status.Done, 0) }

func (t *trialProgress) end() { t.advance(1, 1) }

func (t *trialProgress) advance(done float64, finished int) {
	if t.stored {
		return
	}
	p := t.study
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.bar == nil {
		p.bar = display.NewProgress(p.title)
	}
	p.done, p.finished, t.done = p.done+done-t.done, p.finished+finished, done
	text := fmt.Sprintf("%d of %d runs", p.finished, p.missing)
	if took := time.Since(p.started); p.done > 0.2 || p.done > 0 && took > 10*time.Second {
		left := time.Duration(float64(took) * (float64(p.missing) - p.done) / p.done)
		text += fmt.Sprintf(", about %v left", left.Round(time.Second))
	}
	p.bar.Update(p.done/float64(p.missing), text)
}

func (p *studyProgress) end() {
	if p.bar != nil {
		p.bar.Close(fmt.Sprintf("%s: %d new runs in %.0f s, %d from the store.", p.title, p.missing, time.Since(p.started).Seconds(), p.stored))
	}
}
