package display

import (
	"encoding/gob"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/recnb/recnb/plots"
)

func curve(title string, y float64) plots.Lines {
	return plots.Lines{Title: title, Series: []plots.Series{{X: []float64{1}, Y: []float64{y}}}}
}

// TestMain lets the test binary stand in for a cell, since GoNB is detected when a program starts.
func TestMain(m *testing.M) {
	if !InNotebook() {
		m.Run()
		return
	}
	Notice("first <b>")
	p := NewProgress("training")
	p.SetFigure(curve("live curve", 1))
	for step := range 100_000 {
		p.Update(float64(step)/200_000, "epoch <1>")
	}
	p.Update(0.5, "epoch <2>")
	_, _ = os.Stdin.Read(make([]byte, 1)) // until the test has seen that frame
	p.Close("trained")
	NewProgress("stored").Close("")
	for _, f := range []plots.Figure{curve("result", 1), plots.Code("var x int")} {
		if err := Show(f); err != nil {
			panic(err)
		}
	}
}

// runCell plays the kernel's part of the pipes, and returns the outputs of TestMain's cell.
func runCell(t *testing.T) []protocol.DisplayData {
	cell := exec.CommandContext(t.Context(), os.Args[0])
	cell.Env, cell.Stderr = os.Environ(), os.Stderr
	paths := []string{filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "back")}
	for i, variable := range []string{protocol.GONB_PIPE_ENV, protocol.GONB_PIPE_BACK_ENV} {
		check(t, syscall.Mkfifo(paths[i], 0o600))
		cell.Env = append(cell.Env, variable+"="+paths[i])
	}
	stdin, err := cell.StdinPipe()
	check(t, err)
	check(t, cell.Start())
	out, err := os.Open(paths[0])
	check(t, err)
	back, err := os.OpenFile(paths[1], os.O_WRONLY, 0)
	check(t, err)

	var outputs []protocol.DisplayData
	var receipts int
	decoder, encoder := gob.NewDecoder(out), gob.NewEncoder(back)
	for data := (protocol.DisplayData{}); decoder.Decode(&data) == nil; data = (protocol.DisplayData{}) {
		if request, ok := data.Data[protocol.MIMECommValue].(protocol.CommValue); ok {
			receipts++
			check(t, encoder.Encode(protocol.CommValue{Address: protocol.GonbuiSyncAckAddress, Value: request.Value}))
			continue
		}
		outputs = append(outputs, data)
		if data.Data[protocol.MIMETextPlain] == "training: 50% epoch <2>" {
			check(t, stdin.Close())
		}
	}
	check(t, cell.Wait(), out.Close(), back.Close())
	if receipts != len(outputs) {
		t.Errorf("the cell waited for %d of its %d outputs", receipts, len(outputs))
	}
	return outputs
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestNotebookOutputs(t *testing.T) {
	outputs := runCell(t)
	if len(outputs) < 5 || len(outputs) > 100 {
		t.Fatalf("the cell sent %d outputs", len(outputs))
	}
	last := outputs[len(outputs)-4:]
	notice, bar, summary, chart, code := outputs[0], last[0], last[1], last[2], last[3]
	for _, c := range []struct {
		output protocol.DisplayData
		mime   protocol.MIMEType
		want   string
	}{
		{notice, protocol.MIMETextHTML, "first &lt;b&gt;"},
		{bar, protocol.MIMETextHTML, `<progress value="0.500"></progress> epoch &lt;2&gt;`},
		{bar, protocol.MIMETextHTML, "live curve</text>"},
		{summary, protocol.MIMETextHTML, ">trained</div>"},
		{chart, protocol.MIMETextHTML, `src="data:image/svg+xml;base64,`},
		{chart, protocol.MIMEImageSVG, "result</text>"},
		{code, protocol.MIMETextMarkdown, "```go\nvar x int\n```"},
	} {
		if got := fmt.Sprint(c.output.Data[c.mime]); !strings.Contains(got, c.want) {
			t.Errorf("%s lacks %q: %s", c.mime, c.want, got)
		}
	}
	if bar.DisplayID == "" || summary.DisplayID != bar.DisplayID || strings.Contains(fmt.Sprint(summary.Data), "svg") {
		t.Errorf("the summary does not replace the bar: %+v", summary)
	}
}

// capture returns what run writes to a standard stream.
func capture(t *testing.T, stream **os.File, run func()) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stream"))
	check(t, err)
	defer func(original *os.File) { *stream = original }(*stream)
	*stream = file
	run()
	text, err := os.ReadFile(file.Name())
	check(t, err, file.Close())
	return string(text)
}

func TestTerminalPrintsTextAndSavesCharts(t *testing.T) {
	t.Chdir(t.TempDir())
	got := capture(t, &os.Stdout, func() {
		check(t, Show(plots.Note("a\x1b[2J")), Show(plots.Table{Columns: []string{"id"}, Rows: [][]plots.Cell{{plots.Text("007")}}}))
		check(t, Show(curve("../NDCG@10", 1)), Show(curve("../NDCG@10", 2)), Show(curve("../NDCG@10", 1)), Show(curve("", 1)))
	})
	want := "a [2J\nid\n007\n\n"
	for _, name := range []string{"ndcg-10", "ndcg-10-2", "ndcg-10", "figure"} {
		path := filepath.Join("figures", name+".svg")
		want += "Saved " + path + "\n\n"
		_, err := os.Stat(path)
		check(t, err)
	}
	if got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
	if Show(plots.Histogram{Bins: -1}) == nil {
		t.Error("a bad chart gave no error")
	}
}

func TestProgressInALog(t *testing.T) {
	got := capture(t, &os.Stderr, func() {
		p := NewProgress("training")
		var workers sync.WaitGroup
		for _, done := range []float64{0.5, math.NaN(), -1, 7} {
			workers.Go(func() {
				p.Update(done, "step")
				p.SetFigure(curve("", 1))
			})
		}
		workers.Wait()
		Notice("resumed")
		p.Close("trained")
		p.Close("again")
		p.Update(1, "late")
	})
	if got != "resumed\ntrained\n" {
		t.Errorf("wrote %q", got)
	}
}

func TestTerminalBarIsReplacedBySummary(t *testing.T) {
	got := capture(t, &os.Stderr, func() {
		terminalBar{}.draw(frame{title: "training", done: 0.25, status: "epoch\n1"})
		terminalBar{}.finish("trained")
	})
	if !strings.Contains(got, "training [=====               ]  25% epoch 1") || !strings.HasSuffix(got, clearLine+"trained\n") {
		t.Errorf("wrote %q", got)
	}
}

func BenchmarkUpdate(b *testing.B) {
	p := NewProgress("benchmark")
	defer p.Close("")
	for b.Loop() {
		p.Update(0.5, "step")
	}
}
