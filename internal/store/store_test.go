package store

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var run = Step{Kind: "run", Name: "SASRec on the shop", Parts: []Part{{"Dropout", "0.2"}}}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// open returns a quiet store in a new folder, and the lines that it has for the user.
func open(t *testing.T) (*Store, <-chan string) {
	s := must(Open(t.TempDir()))
	lines := make(chan string, 100)
	s.notice = func(line string) { lines <- line }
	return s, lines
}

func text(content string) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := io.WriteString(out, content)
		return err
	}
}

func result(content string) func(*Work) error {
	return func(w *Work) error { return w.Write("weights", text(content)) }
}

func weights(e Entry) string { return string(must(os.ReadFile(e.Path("weights")))) }

// resumed finishes the step and returns the checkpoint that it found.
func resumed(s *Store, step Step) (saved string) {
	must(s.Get(step, func(w *Work) error {
		_, err := w.Resume(func(in io.Reader) error {
			saved = string(must(io.ReadAll(in)))
			return nil
		})
		return errors.Join(err, result("whole")(w))
	}))
	return saved
}

func wantNothingStored(t *testing.T, s *Store) {
	t.Helper()
	if left := must(os.ReadDir(filepath.Join(s.dir, resultsFolder))); len(left) > 0 {
		t.Fatalf("the store holds %v", left)
	}
}

// TestMain lets a test run this binary again as a second user of its store.
func TestMain(m *testing.M) {
	role := os.Getenv("STORE_TEST_ROLE")
	if role == "" {
		check(flag.Set("rapid.seed", "1"))
		os.Exit(m.Run())
	}
	pause := func() {
		fmt.Println("paused")
		must(io.ReadAll(os.Stdin))
	}
	_, err := must(Default()).Get(run, func(w *Work) error {
		check(w.Checkpoint(text("epoch 3")))
		switch role {
		case "disk full at a checkpoint", "disk full at the result":
			check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
			if role == "disk full at a checkpoint" {
				return w.Checkpoint(text(strings.Repeat("x", 2<<20)))
			}
			return result(strings.Repeat("x", 2<<20))(w)
		}
		half := func(out io.Writer) error {
			defer pause()
			return text(strings.Repeat("x", 1<<17))(out)
		}
		if role == "checkpointing" {
			return w.Checkpoint(half)
		}
		return w.Write("weights", half)
	})
	fmt.Println(err)
	if role == "reading" {
		must(io.ReadAll(os.Stdin))
	}
}

type process struct {
	*exec.Cmd
	stdin io.Closer
	line  string // the first that it printed
}

func start(t *testing.T, s *Store, role string) process {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), "STORE_TEST_ROLE="+role, "RECNB_STORE="+s.dir, "RECNB_EFFORT=full")
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	p := process{cmd, stdin, must(bufio.NewReader(stdout).ReadString('\n'))}
	t.Cleanup(p.kill)
	return p
}

func (p process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func TestResultOutlivesItsStoreValue(t *testing.T) {
	s, _ := open(t)
	first := must(s.Get(run, result("first")))
	again := must(must(Open(s.dir)).Get(run, result("second")))
	if first.Cached || !again.Cached || weights(again) != "first" || again.Key != run.Key() || again.Bytes != first.Bytes {
		t.Errorf("first %+v, then %+v", first, again)
	}
	if _, unfinished, err := s.Size(); unfinished != 0 || err != nil || len(must(s.keys(workFolder))) > 0 {
		t.Errorf("success left %d bytes of work, %v", unfinished, err)
	}
}

func TestKeysDifferExactlyWhenPartsDo(t *testing.T) {
	word := rapid.StringOfN(rapid.RuneFrom([]rune("a\"\\")), 0, 2, -1)
	step := rapid.Custom(func(t *rapid.T) Step {
		part := rapid.Custom(func(t *rapid.T) Part { return Part{word.Draw(t, "name"), word.Draw(t, "value")} })
		return Step{Kind: word.Draw(t, "kind"), Name: word.Draw(t, "title"), Parts: rapid.SliceOfN(part, 0, 2).Draw(t, "parts")}
	})
	rapid.Check(t, func(t *rapid.T) {
		seen := map[string]Step{}
		for _, a := range rapid.SliceOfN(step, 30, 30).Draw(t, "steps") {
			if b, ok := seen[a.Key()]; ok && (a.Kind != b.Kind || !slices.Equal(a.Parts, b.Parts)) {
				t.Fatalf("%q and %q share a key", a, b)
			}
			seen[a.Key()] = a
			if (Step{Kind: a.Kind, Parts: a.Parts}).Key() != a.Key() {
				t.Fatalf("the name of %q changes its key", a)
			}
		}
	})
}

func TestValueIsTheSameFirstAndLater(t *testing.T) {
	type pair struct{ Kept, dropped int }
	s, _ := open(t)
	for i := range 2 {
		value, entry, err := Value(s, run, func(*Work) (pair, error) { return pair{7 + i, 8}, nil })
		if err != nil || value != (pair{Kept: 7}) || entry.Cached != (i == 1) {
			t.Errorf("call %d: %v, %+v, %v", i, value, entry, err)
		}
	}
}

func TestVolatileStepIsRecomputedWithItsReason(t *testing.T) {
	s, lines := open(t)
	must(s.Get(run, result("stable")))
	volatile := run
	volatile.Volatile = "a closure captures scale"
	first, second := must(s.Get(volatile, result("1"))), must(s.Get(volatile, result("2")))
	if weights(first) != "1" || weights(second) != "2" || first.Key == second.Key || second.Cached {
		t.Errorf("first %+v, then %+v", first, second)
	}
	if len(lines) != 2 || !strings.Contains(<-lines, volatile.Volatile) {
		t.Error("the reason was not given each time")
	}
	if got := weights(must(s.Get(run, nil))); got != "stable" {
		t.Errorf("the stable result became %q", got)
	}
}

func TestKillInMidWriteLeavesTheCheckpointAndNoEntry(t *testing.T) {
	for _, role := range []string{"writing", "checkpointing"} {
		s, _ := open(t)
		start(t, s, role).kill()
		wantNothingStored(t, s)
		if saved := resumed(s, run); saved != "epoch 3" || weights(must(s.Get(run, nil))) != "whole" {
			t.Errorf("killed while %s, resumed from %.20q", role, saved)
		}
	}
}

func TestFullDiskLeavesTheCheckpointAndNoEntry(t *testing.T) {
	for _, role := range []string{"disk full at a checkpoint", "disk full at the result"} {
		s, _ := open(t)
		p := start(t, s, role)
		check(p.Wait())
		wantNothingStored(t, s)
		if saved := resumed(s, run); saved != "epoch 3" || !strings.Contains(p.line, "storing "+run.Name) {
			t.Errorf("%s: said %q and resumed from %.20q", role, p.line, saved)
		}
	}
}

func TestOnlyAnInterruptKeepsTheCheckpoint(t *testing.T) {
	for cause, want := range map[error]string{
		fmt.Errorf("training: %w", context.Canceled): "epoch 3",
		errors.New("the loss is NaN"):                "",
	} {
		s, _ := open(t)
		_, err := s.Get(run, func(w *Work) error {
			return errors.Join(w.Checkpoint(text("epoch 3")), result("half")(w), cause)
		})
		wantNothingStored(t, s)
		if saved := resumed(s, run); !errors.Is(err, cause) || saved != want {
			t.Errorf("after %q: %v, resumed from %q", cause, err, saved)
		}
	}
}

func TestDamagedCheckpointCountsAsNone(t *testing.T) {
	for _, damage := range []func([]byte) []byte{
		func(b []byte) []byte { return b[:len(b)-1] },
		func(b []byte) []byte { return append([]byte("E"), b[1:]...) },
		func(b []byte) []byte { return make([]byte, len(b)) },
		func([]byte) []byte { return nil },
	} {
		s, _ := open(t)
		_, _ = s.Get(run, func(w *Work) error { return errors.Join(w.Checkpoint(text("epoch 3")), context.Canceled) })
		path := filepath.Join(s.workDir(run.Key()), checkpointFile)
		check(os.WriteFile(path, damage(must(os.ReadFile(path))), fileMode))
		if saved := resumed(s, run); saved != "" {
			t.Errorf("resumed from %q", saved)
		}
	}
}

func TestFailedWriteStoresNothingEvenIfIgnored(t *testing.T) {
	for file, write := range map[string]func(io.Writer) error{
		"weights":    func(io.Writer) error { return io.ErrUnexpectedEOF },
		"../weights": text("outside"),
	} {
		s, _ := open(t)
		if _, err := s.Get(run, func(w *Work) error { _ = w.Write(file, write); return nil }); err == nil {
			t.Errorf("writing %s gave no error", file)
		}
		wantNothingStored(t, s)
	}
}

func TestDamagedEntryIsRecomputed(t *testing.T) {
	s, _ := open(t)
	entry := must(s.Get(run, result("first")))
	for _, path := range []string{entry.Path("weights"), s.manifestPath(entry.Key)} {
		check(os.Truncate(path, 2))
		if again := must(s.Get(run, result("second"))); again.Cached || weights(again) != "second" {
			t.Errorf("with %s cut short: %+v", path, again)
		}
	}
}

func TestSecondProcessWaitsAndComputesNothing(t *testing.T) {
	s, lines := open(t)
	first := start(t, s, "writing")
	var said string
	var group sync.WaitGroup
	group.Go(func() {
		said = <-lines
		check(first.stdin.Close())
	})
	entry := must(s.Get(run, result("second")))
	group.Wait()
	if !entry.Cached || len(weights(entry)) != 1<<17 || !strings.Contains(said, "Waiting for "+run.Name) {
		t.Errorf("said %q and got %+v", said, entry)
	}
}

func TestGoroutinesComputeOneAtATimeUntilOneSucceeds(t *testing.T) {
	s, _ := open(t)
	var attempts, running atomic.Int32
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			entry, err := s.Get(run, func(w *Work) error {
				defer running.Add(-1)
				if running.Add(1) > 1 {
					t.Error("two goroutines compute at once")
				}
				err := result("once")(w)
				if attempts.Add(1) < 5 {
					return io.EOF
				}
				return err
			})
			if !errors.Is(err, io.EOF) && (err != nil || weights(entry) != "once") {
				t.Errorf("got %+v, %v", entry, err)
			}
		})
	}
	group.Wait()
	if attempts.Load() != 5 {
		t.Errorf("%d attempts, want 4 failures and 1 success", attempts.Load())
	}
}

func TestChangedNamesTheDifferenceFromTheNearestResult(t *testing.T) {
	s, _ := open(t)
	oldCode, newCode := Part{"code of models.SASRec", strings.Repeat("ab", 16)}, Part{"code of models.SASRec", strings.Repeat("cd", 16)}
	for _, c := range []struct {
		name  string
		parts []Part
		want  string
	}{
		{"A", []Part{{"Dropout", "0.2"}, {"Loss", "bpr"}, oldCode}, ""},
		{"B", []Part{{"Dropout", "0.9"}}, ""},
		{"A", []Part{{"Dropout", "0.3"}, {"Loss", "bpr"}, oldCode}, "Dropout 0.2 → 0.3"},
		{"A", []Part{{"Dropout", "0.2"}, {"Loss", "bpr"}, newCode}, "the code of models.SASRec changed"},
		{"A", []Part{{"Dropout", "0.3"}, {"Loss", "bprmax"}, {"Loss.Penalty", "1"}, oldCode}, "Loss bpr → bprmax"},
		{"B", []Part{{"Dropout", "0.9"}, {"Width", "8"}}, "Width 8 is new"},
	} {
		must(s.Get(Step{Kind: "run", Name: c.name, Parts: c.parts}, func(w *Work) error {
			if got := w.Changed(); got != c.want {
				t.Errorf("%v: %q, want %q", c.parts, got, c.want)
			}
			return nil
		}))
	}
	if n := len(must(s.List())); n != 6 {
		t.Errorf("%d of 6 results are still listed", n)
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, formatFile), []byte("2\n"), fileMode))
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "format 2") || len(must(os.ReadDir(dir))) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestSmokeResultsAreStoredApart(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	for _, effort := range []string{"smoke", "full", "smoke"} {
		t.Setenv("RECNB_EFFORT", effort)
		if got := weights(must(must(Default()).Get(run, result(effort)))); got != effort {
			t.Errorf("%s effort got the %s result", effort, got)
		}
	}
}

func TestPruneRemovesJustWhatIsSelected(t *testing.T) {
	task := Step{Kind: "task", Name: "next item"}
	for _, c := range []struct {
		selection Selection
		left      int
		fails     bool
	}{
		{Selection{}, 2, false},
		{Selection{Abandoned: true}, 2, false},
		{Selection{OlderThan: time.Hour}, 2, false},
		{Selection{OlderThan: time.Nanosecond}, 0, false},
		{Selection{Kind: "Task"}, 1, false},
		{Selection{Keys: []string{run.Key()[:6]}}, 1, false},
		{Selection{Keys: []string{run.Key()[:6]}, Kind: "task"}, 2, false},
		{Selection{Keys: []string{run.Key(), "nothing"}}, 2, true},
		{Selection{Keys: []string{""}}, 2, true},
		{Selection{All: true}, 0, false},
	} {
		s, _ := open(t)
		must(s.Get(run, result("run")))
		must(s.Get(task, result("task")))
		pruned, err := s.Prune(c.selection)
		if left := len(must(s.List())); left != c.left || len(pruned.Removed) != 2-left || (err != nil) != c.fails {
			t.Errorf("%+v left %d results: %+v, %v", c.selection, left, pruned, err)
		}
	}
}

func TestPruneSparesWhatAProcessUses(t *testing.T) {
	s, _ := open(t)
	everything := Selection{All: true, Abandoned: true}
	writer := start(t, s, "writing")
	if pruned := must(s.Prune(everything)); pruned.Abandoned != 0 {
		t.Errorf("running work was pruned: %+v", pruned)
	}
	writer.kill()
	if pruned := must(s.Prune(everything)); pruned.Abandoned != 1 || resumed(s, run) != "" {
		t.Errorf("abandoned work was kept: %+v", pruned)
	}

	reader := start(t, s, "reading")
	if pruned := must(s.Prune(everything)); len(pruned.InUse) != 1 || weights(must(s.ByKey(run.Key()[:4]))) != "whole" {
		t.Errorf("a result in use was pruned: %+v", pruned)
	}
	reader.kill()
	must(s.Prune(everything))
	wantNothingStored(t, s)
}

func TestPruneSparesOtherFilesInTheFolder(t *testing.T) {
	s, _ := open(t)
	others := []string{"thesis.tex", "work/" + run.Key() + "/a", "results/" + run.Key() + "/a", resultsFolder + "/notes/a", workFolder + "/a.lock"}
	for _, name := range others {
		check(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), folderMode))
		check(os.WriteFile(filepath.Join(s.dir, name), []byte("mine"), fileMode))
	}
	must(s.Get(run, result("run")))
	must(s.Prune(Selection{All: true, Abandoned: true}))
	for _, name := range others {
		if _, err := os.Stat(filepath.Join(s.dir, name)); err != nil {
			t.Error(err)
		}
	}
	if results, unfinished, err := s.Size(); results+unfinished != 0 || err != nil {
		t.Errorf("other files count as %d and %d bytes, %v", results, unfinished, err)
	}
}

func BenchmarkCheckpoint(b *testing.B) {
	state := make([]byte, 10<<20)
	must(must(Open(b.TempDir())).Get(run, func(w *Work) error {
		for b.Loop() {
			check(w.Checkpoint(func(out io.Writer) error { _, err := out.Write(state); return err }))
		}
		return nil
	}))
}
