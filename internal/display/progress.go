package display

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/recnb/recnb/plots"
)

const (
	frameInterval  = 250 * time.Millisecond
	figureInterval = 500 * time.Millisecond
)

// frame is the state of the work at one moment.
type frame struct {
	title, status string
	done          float64
	svg           string
}

func (f frame) line() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %.0f%% %s", f.title, 100*f.done, f.status))
}

// bar is a place where progress appears.
type bar interface {
	draw(frame)
	finish(summary string)
}

// Progress shows how far a piece of work has come. It draws from its own goroutine, so the work never
// waits for a notebook or a terminal. Its methods are safe for concurrent use.
type Progress struct {
	bar           bar
	stop, stopped chan struct{}
	closing       sync.Once

	mu       sync.Mutex
	frame    frame
	figureAt time.Time
}

// NewProgress starts showing progress, until Close. Work that ends within a moment shows only its summary.
func NewProgress(title string) *Progress {
	p := &Progress{bar: terminalBar{}, stop: make(chan struct{}), stopped: make(chan struct{}), frame: frame{title: title}}
	interval := frameInterval
	switch {
	case InNotebook():
		p.bar = &notebookBar{id: gonbui.UniqueId()}
	case !stderrIsTerminal():
		p.bar, interval = logLines{}, logInterval
	}
	go p.animate(interval)
	return p
}

func (p *Progress) animate(interval time.Duration) {
	defer close(p.stopped)
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var shown frame
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		latest := p.frame
		p.mu.Unlock()
		if latest != shown {
			p.bar.draw(latest)
			shown = latest
		}
	}
}

// Update records the share of the work that is done, from 0 to 1. It is cheap enough for every training step.
func (p *Progress) Update(done float64, status string) {
	if !(done > 0) { // NaN too
		done = 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.frame.done, p.frame.status = min(done, 1), status
}

// SetFigure shows a chart under a notebook's bar. It keeps none of the chart's slices.
// It ignores a chart that comes within half a second of the last, and anything but a valid chart.
func (p *Progress) SetFigure(f plots.Figure) {
	if !InNotebook() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.figureAt) < figureInterval {
		return
	}
	if svg, err := plots.Render(f, plots.SVG); err == nil {
		p.frame.svg, p.figureAt = string(svg), time.Now()
	}
}

// Close replaces the bar and the chart with one line, which is all that a notebook saves.
// An empty summary leaves nothing. Calls after the first do nothing.
func (p *Progress) Close(summary string) {
	p.closing.Do(func() {
		close(p.stop)
		<-p.stopped
		p.bar.finish(summary)
	})
}
