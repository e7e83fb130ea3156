package display

import (
	"fmt"
	"html"
	"sync"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/recnb/recnb/plots"
)

// showInNotebook adds an output or, given an id, replaces the output with that id.
func showInNotebook(id string, f plots.Figure) error {
	out, err := plots.Embed(f)
	if err != nil {
		return err
	}
	return send(id, out)
}

// sending makes a message and the wait for its receipt one step.
var sending sync.Mutex

func send(id string, out plots.Output) error {
	data := map[protocol.MIMEType]any{protocol.MIMETextPlain: out.Plain}
	for mime, text := range map[protocol.MIMEType]string{
		protocol.MIMETextHTML: out.HTML, protocol.MIMETextMarkdown: out.Markdown, protocol.MIMEImageSVG: out.SVG,
	} {
		if text != "" {
			data[mime] = text
		}
	}
	sending.Lock()
	defer sending.Unlock()
	gonbui.SendData(&protocol.DisplayData{Data: data, DisplayID: id})
	gonbui.Sync() // or the cell may end before its output arrives
	return gonbui.Error()
}

// notebookBar is one output that each frame replaces.
type notebookBar struct {
	id    string
	drawn bool
}

// draw writes the curve as inline SVG, which appears at once. An img or a script would flicker as it loads.
func (b *notebookBar) draw(f frame) {
	b.drawn = true
	// A lost frame is not worth stopping the work for, and GoNB logs the cause.
	_ = send(b.id, plots.Output{
		Plain: f.line(),
		HTML: fmt.Sprintf(`<div class="tex2jax_ignore mathjax_ignore">%s <progress value="%.3f"></progress> %s<div>%s</div></div>`,
			html.EscapeString(f.title), f.done, html.EscapeString(f.status), f.svg),
	})
}

func (b *notebookBar) finish(summary string) {
	if (b.drawn || summary != "") && showInNotebook(b.id, plots.Note(summary)) != nil {
		printLine(summary)
	}
}
