package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

// experimentOutput runs the command and returns what it prints.
func experimentOutput(arguments string, more ...string) ([]byte, error) {
	var out bytes.Buffer
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs(append(strings.Fields(arguments), more...))
	err := root.Execute()
	return out.Bytes(), err
}

func TestTrainPrintsOneJSONObject(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	t.Setenv("RECNB_EFFORT", "smoke")
	for _, cached := range []bool{false, true} {
		var got report
		out := testenv.Must(experimentOutput("train --data shop --model SASRec --negatives 50 --set blocks=0 --set Loss=bpr --seed 3 --json"))
		if err := json.Unmarshal(out, &got); err != nil {
			t.Fatal(err)
		}
		if got.Cached != cached || !strings.HasPrefix(got.Backend, "xla") || got.Seed != 3 || got.Settings["Blocks"] != "0" ||
			!strings.HasPrefix(got.Loss, "BPR") || !strings.Contains(got.Protocol, "50 uniform negatives") ||
			got.Test["hr@10"] <= 0 || len(got.Curve) != 2 || got.Curve[1].Seconds <= got.Curve[0].Seconds {
			t.Errorf("got %s", out)
		}
	}
}

func TestTrainNamesAMistake(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	for arguments, want := range map[string]string{
		"--data shop --model nonesuch":                 "sasrec",
		"--data nonesuch --model sasrec":               "ml-100k",
		"--data shop --model sasrec --task nonesuch":   "next-item",
		"--data shop --model sasrec --set Depth=2":     "Blocks",
		"--data shop --model sasrec --set Blocks":      "Field=value",
		"--data shop --model sasrec --set Dropout=1.5": "below 1",
	} {
		_, err := experimentOutput("train " + arguments)
		testenv.WantError(t, err, want)
	}
}

func TestAblateWritesATableAndAPlot(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	t.Setenv("RECNB_EFFORT", "smoke")
	dir := t.TempDir()
	testenv.Must(experimentOutput("ablate --data shop --users 200 --from 2000-01-01 --model fpmc --seeds 2 --out", dir))
	for _, name := range []string{"study.csv", "study.svg"} {
		if text := string(testenv.Must(os.ReadFile(filepath.Join(dir, name)))); !strings.Contains(text, "FMC") {
			t.Errorf("%s lacks the paper's arms", name)
		}
	}
}

func TestTrainTakesAnyLogForTheClickTask(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	t.Setenv("RECNB_EFFORT", "smoke")
	for arguments, want := range map[string]string{
		"--task click --model popularity":                             "logged impressions",
		"--model pooling --fields item,brand --negatives 2 --popular": "2 negatives by popularity",
	} {
		var got report
		out := testenv.Must(experimentOutput("train --data shop --json " + arguments))
		testenv.Must(0, json.Unmarshal(out, &got))
		if !strings.Contains(got.Protocol, want) || got.Test["gauc"] <= 0 || got.Popularity["auc"] <= 0 {
			t.Errorf("got %s", out)
		}
	}
}
