package recnb_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

// severalRuns has both tasks, so that a kill may meet every kind of step and both kinds of embedding table.
func severalRuns() []recnb.Run {
	ranker, clicker := tiny(), brief(models.NewDIN())
	ranker.Epochs, clicker.Epochs = 8, 4
	return []recnb.Run{recnb.Train(walkTask(), ranker), recnb.Train(shopClicks(), clicker), recnb.Train(walkTask(), ranker).Seed(2)}
}

// moments are the files whose writing sets off a kill, each with the longest delay after it.
var moments = []struct {
	file  string
	delay time.Duration
}{
	{"*.lock", 100 * time.Millisecond},
	{"*/checkpoint", 50 * time.Millisecond},
	{"*/checkpoint.next", 100 * time.Microsecond},
	{"*/result/files/*", time.Millisecond},
	{"*/result/entry.json", 100 * time.Microsecond},
}

// killAt runs severalRuns in a child until a delay after it writes such a file. It reports false if the child finished first.
func killAt(t *testing.T, file string, delay time.Duration) bool {
	started, child := time.Now(), exec.CommandContext(t.Context(), os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), childVariable+"=several"), new(bytes.Buffer)
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	isNew := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.ModTime().After(started)
	}
	pattern := filepath.Join(os.Getenv("RECNB_STORE"), "recnb-work", file)
	for len(ended) == 0 && !slices.ContainsFunc(testenv.Must(filepath.Glob(pattern)), isNew) {
		time.Sleep(50 * time.Microsecond)
	}
	time.Sleep(delay)
	_ = child.Process.Kill() // it may have finished
	if err := <-ended; child.ProcessState.ExitCode() > 0 {
		t.Fatalf("after a kill, the next program failed: %v\n%s", err, child.Stderr)
	}
	return !child.ProcessState.Success()
}

func TestTwentyKillsLeaveTheStoreReadableAndTheResultsUnchanged(t *testing.T) {
	onGo(t)
	type outcome struct {
		model  []byte
		result *recnb.Result
	}
	finish := func() (outcomes []outcome) {
		for _, run := range severalRuns() {
			result := testenv.Must(run.Result())
			result.Cached, result.Seconds = false, 0
			for i := range result.Curve {
				result.Curve[i].Seconds = 0
			}
			outcomes = append(outcomes, outcome{savedBytes(t, run), result})
		}
		return outcomes
	}
	freshStore(t)
	uninterrupted := finish()

	freshStore(t)
	random, inTraining, inStoring := rand.New(rand.NewPCG(1, 20)), 0, 0
	for kills := 0; kills < 20; {
		moment := moments[random.IntN(len(moments))]
		if !killAt(t, moment.file, time.Duration(random.Int64N(int64(moment.delay)))) {
			testenv.Want(t, reflect.DeepEqual(finish(), uninterrupted), "the results are those of uninterrupted runs")
			freshStore(t)
			continue
		}
		kills++
		results := testenv.Must(store.Default())
		folders := testenv.Must(os.ReadDir(filepath.Join(results.Dir(), "recnb-results")))
		testenv.Want(t, len(testenv.Must(results.List())) == len(folders), "every result is whole")
		inTraining += min(len(checkpoints()), 1)
		inStoring += min(len(testenv.Must(filepath.Glob(filepath.Join(results.Dir(), "recnb-work/*/result/files/*")))), 1)
	}
	testenv.Want(t, reflect.DeepEqual(finish(), uninterrupted), "the results are those of uninterrupted runs")
	t.Logf("%d kills left a checkpoint, and %d a result in the making", inTraining, inStoring)
	testenv.Want(t, inTraining > 0 && inStoring > 0, "kills met both training and storing")
}
