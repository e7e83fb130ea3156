package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func TestTrainChoosesTheMultiBehaviourTask(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	t.Setenv("RECNB_EFFORT", "smoke")
	t.Setenv("GOMLX_BACKEND", "go")
	for arguments, want := range map[string]string{
		"--model cml --negatives 99 --set Weigher=gates --set Width=4": `target "buy", leave-one-out, ranked against 99 uniform negatives, items with an earlier "buy" removed`,
		"--model popularity --target cart --keep-funnel":               `target "cart" WITH THE FUNNEL KEPT`,
		"--model bpr --task next-item":                                 "shop, leave-one-out",
	} {
		var got report
		testenv.Must(0, json.Unmarshal(testenv.Must(experimentOutput("train --json --data shop "+arguments)), &got))
		if !strings.Contains(got.Protocol, want) {
			t.Errorf("%s: the protocol is %s", arguments, got.Protocol)
		}
	}
	for arguments, want := range map[string]string{
		"--model cml --target like":             `no behaviour "like"`,
		"--model din --task click --target buy": "--target is for",
		"--model sasrec --keep-funnel":          "MultiBehaviour",
	} {
		_, err := experimentOutput("train --data shop " + arguments)
		testenv.WantError(t, err, want)
	}
}
