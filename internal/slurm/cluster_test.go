//go:build slurm

// These tests need the Slurm that .ci/slurm starts.
package slurm_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/lab"
	"github.com/recnb/recnb/internal/slurm"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

// awkward must reach tasks as it is, in the store's path and among the program's arguments.
const awkward = `it's "$(false)" %j; \ *`

const studyVariable = "RECNB_TEST_STUDY"

func TestMain(m *testing.M) {
	if !slurm.InTask() {
		if !strings.Contains(os.Getenv("SLURM_CONF"), "recnb-slurm") {
			panic("these tests submit and kill jobs, so they run only under .ci/slurm")
		}
		os.Args = append(os.Args, awkward)
		testenv.Main(m)
	}
	if os.Args[len(os.Args)-1] != awkward {
		panic(os.Args)
	}
	switch os.Getenv(studyVariable) {
	case "twelve":
		go dieAtTheFirstCheckpoint()
		testenv.Must(twelveRuns().OnSlurm(recnb.Slurm{}).Result())
	case "waiting":
		time.Sleep(time.Hour)
	case "troubled":
		testenv.Must(troubled().Result())
	}
}

func newStore(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), awkward)
	t.Setenv("RECNB_STORE", dir)
	return dir
}

func smallStudy(epochs int) recnb.Study[*models.SASRec] {
	m := models.NewSASRec()
	m.Width, m.Blocks, m.Window, m.Epochs, m.CheckEvery, m.Negatives.Count = 8, 0, 8, epochs, 10, 20
	return recnb.Ablate(recnb.NextItem(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 100 })), m)
}

func twelveRuns() recnb.Study[*models.SASRec] {
	return smallStudy(20).Seeds(3).
		Vary("no positions", func(m *models.SASRec) { m.Positions = false }).
		Vary("slow", func(m *models.SASRec) { m.Rate = 1e-4 }).
		VaryTask("short", func(t recnb.Task) recnb.Task { return t.Newest(3) })
}

// dieAtTheFirstCheckpoint has task 0 killed and task 1 pre-empted, once each, and keeps what they had saved.
func dieAtTheFirstCheckpoint() {
	store, index := os.Getenv("RECNB_STORE"), os.Getenv("SLURM_ARRAY_TASK_ID")
	kept := filepath.Join(store, "checkpoint of "+index)
	if _, err := os.Stat(kept); err == nil || index != "0" && index != "1" {
		return
	}
	key, _, _ := strings.Cut(testenv.Must(slurm.Assigned()), " ")
	for os.Link(filepath.Join(store, "recnb-work", key, "checkpoint"), kept) != nil {
		time.Sleep(100 * time.Microsecond)
	}
	signal := syscall.SIGKILL
	if index == "1" {
		signal = syscall.SIGSTOP // until Slurm ends it
		_ = exec.Command("scontrol", "requeue", os.Getenv("SLURM_ARRAY_JOB_ID")+"_1").Start()
	}
	_ = syscall.Kill(os.Getpid(), signal)
}

func withoutSeconds(table plots.Table) plots.Table {
	column := slices.Index(table.Columns, "Seconds")
	for _, row := range table.Rows {
		row[column] = plots.Cell{}
	}
	return table
}

func TestTwelveRunsWithOneKilledAndOnePreEmptedEqualTheLocalTable(t *testing.T) {
	t.Setenv(studyVariable, "twelve")
	store := newStore(t)
	study := twelveRuns().OnSlurm(recnb.Slurm{Partition: "main", Cores: 1, MemoryGB: 1, TimeLimit: 10 * time.Minute, AtOnce: 4})
	remote := testenv.Must(study.Result())
	for _, arm := range remote.Arms {
		if arm.Err != nil {
			t.Fatal(arm.Err)
		}
	}
	for index := range 2 {
		saved := testenv.Must(os.ReadFile(filepath.Join(store, "checkpoint of "+strconv.Itoa(index))))
		run := remote.Arms[index].Runs[0]
		testenv.Want(t, !run.Cached && bytes.Contains(saved, strconv.AppendFloat(nil, run.Curve[0].Seconds, 'f', -1, 64)),
			"the run goes on from its checkpoint")
	}
	jobs := testenv.Must(os.ReadDir(filepath.Join(store, "recnb-jobs")))
	testenv.Want(t, len(jobs) == 2, "the killed task is submitted again, and the pre-empted one is left to Slurm")
	for _, job := range jobs {
		_, err := os.Stat(filepath.Join(store, "recnb-jobs", job.Name(), "program"))
		testenv.Want(t, os.IsNotExist(err), "a finished job keeps no copy of the program")
	}
	t.Setenv("PATH", "")
	testenv.Want(t, testenv.Must(study.Result()).Arms[3].Runs[2].Cached, "a stored study needs no Slurm")

	newStore(t)
	_, err := study.Result()
	testenv.WantError(t, err, "not on the PATH")
	local := testenv.Must(twelveRuns().Result())
	got, want := testenv.Must(plots.Render(withoutSeconds(remote.Table()), plots.Plain)), testenv.Must(plots.Render(withoutSeconds(local.Table()), plots.Plain))
	if !bytes.Equal(got, want) {
		t.Errorf("through Slurm:\n%s\nhere:\n%s", got, want)
	}
	for i, arm := range local.Arms {
		for seed, run := range arm.Runs {
			other := remote.Arms[i].Runs[seed]
			testenv.Want(t, !run.Cached && reflect.DeepEqual(run.Test, other.Test) && slices.Equal(run.TestRanks, other.TestRanks), "every rank is the same")
		}
	}
}

// troubled is tuned, so its tasks come in two stages.
func troubled() recnb.Study[*models.SASRec] {
	return smallStudy(2).Seeds(2).Tuned().OnSlurm(recnb.Slurm{}).
		Vary("diverges", func(m *models.SASRec) { m.Rate, m.Dropout, m.Epochs = 1e30, 0, 9 })
}

func TestAFailedTaskNamesItsCauseWhileOthersFinish(t *testing.T) {
	t.Setenv(studyVariable, "troubled")
	t.Setenv("GOMLX_BACKEND", "go")
	newStore(t)
	result := testenv.Must(troubled().Result())
	if base := result.Arms[0]; base.Err != nil || base.Tuning == "" || len(base.Runs) != 2 {
		t.Errorf("the sound arm is %+v", base)
	}
	testenv.WantError(t, result.Arms[1].Err, "Slurm task", "try a lower Rate")

	t.Setenv(studyVariable, "none")
	testenv.WantError(t, testenv.Must(smallStudy(1).Seeds(1).OnSlurm(recnb.Slurm{}).Result()).Arms[0].Err, "ended before it came to this run")
	_, err := smallStudy(1).OnSlurm(recnb.Slurm{Partition: awkward}).Result()
	testenv.WantError(t, err, "invalid partition", awkward)
	_, err = smallStudy(1).OnSlurm(recnb.Slurm{GPUs: 1}).Result()
	testenv.WantError(t, err, "sbatch", "gres")
}

func TestACancelledSearchChoosesNothingAndSubmitsNoMore(t *testing.T) {
	t.Setenv(studyVariable, "waiting")
	store := newStore(t)
	study, ended := smallStudy(1).Tuned().OnSlurm(recnb.Slurm{AtOnce: 1}), make(chan error)
	go func() {
		_, err := study.Result()
		ended <- err
	}()
	for testenv.Must(study.Cancel().Figures())[0] == plots.Note("Cancelled 0 Slurm tasks.") {
		time.Sleep(100 * time.Millisecond)
	}
	testenv.WantError(t, <-ended, "cannot choose", "cancelled")
	testenv.Want(t, len(testenv.Must(os.ReadDir(filepath.Join(store, "recnb-jobs")))) == 1, "one job was submitted")
}

func TestCellsSubmitJoinAndCancel(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	newStore(t)
	notebook := testenv.SaveNotebook(t, `
type ownLoss struct{ blocks.BPRMax }

func study() recnb.Study[*models.SASRec] {
	m := models.NewSASRec()
	m.Width, m.Blocks, m.Window, m.Epochs, m.Negatives.Count, m.Loss = 8, 0, 8, 1, 20, ownLoss{}
	task := recnb.NextItem(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 100 }))
	return recnb.Ablate(task, m).Seeds(2).OnSlurm(recnb.Slurm{AtOnce: 1})
}

func await(path string) {
	for _, err := os.Stat(path); err != nil; _, err = os.Stat(path) {
		time.Sleep(10 * time.Millisecond)
	}
}

// interrupt ends the cell once it has submitted a job, whose tasks wait for a file.
func interrupt(release string) {
	if os.Getenv("SLURM_JOB_ID") != "" {
		await(release)
		return
	}
	go func() {
		for found := []string{}; len(found) == 0; time.Sleep(10 * time.Millisecond) {
			found, _ = fs.Glob(os.DirFS(os.Getenv("RECNB_STORE")), "recnb-jobs/*/submitted")
		}
		os.Exit(0)
	}()
}
%%
interrupt("released")
recnb.Show(study().Cancel(), study())`, `%%
os.WriteFile("released", nil, 0o600)
result, err := study().Result()
fmt.Println("outcome:", err, result.Arms[0].Err, len(result.Arms[0].Runs))`, `%%
interrupt("never")
recnb.Show(study().Seeds(5))`, `%%
recnb.Show(study().Seeds(5).Cancel())`)
	executed := testenv.Must(testenv.Must(lab.Find(io.Discard)).Execute(t.Context(), notebook, lab.Options{})).Notebook
	for _, want := range []string{"Joined 2 runs", "outcome: <nil> <nil> 2", "Cancelled 3 Slurm tasks"} {
		if !strings.Contains(executed, want) {
			t.Errorf("no %q in %s", want, executed)
		}
	}
	queued := testenv.Must(exec.Command("squeue", "--noheader", "--states=PENDING,RUNNING").Output())
	testenv.Want(t, len(queued) == 0, "no task is left after Cancel")
}
