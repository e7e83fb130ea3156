package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/testenv"
)

func TestRecommendAndVectorsWriteRawIDsAndSpareTheirInput(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	t.Setenv("RECNB_EFFORT", "smoke")
	t.Setenv("GOMLX_BACKEND", "go")
	const events = "user,item\n007,a\n007,b\n007,=c\n007,d\nu2,b\nu2,=c\nu2,a\nu2,e\nu3,a\nu3,e\nu3,b\n"
	dir := t.TempDir()
	data, out := filepath.Join(dir, "log.csv"), filepath.Join(dir, "new", "out.csv")
	if err := os.WriteFile(data, []byte(events), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(cmd *cobra.Command, flags, out string) error {
		cmd.SilenceUsage, cmd.SilenceErrors = true, true
		cmd.SetArgs(append(strings.Fields(flags), "--data", data, "--out", out))
		return cmd.Execute()
	}
	for _, c := range []struct {
		cmd         *cobra.Command
		flags, want string
	}{
		{recommendCommand(), "--model popularity --top 1", "user,rank,item,title,score\nu3,1,'=c,'=c,"},
		{vectorsCommand(), "--model sasrec --set Width=2", "id,title,v1,v2\na,a,"},
		{vectorsCommand(), "--model sasrec --set Width=2 --of-users", "\n007,"},
	} {
		if err := run(c.cmd, c.flags, out); err != nil {
			t.Fatal(err)
		}
		if got := fileText(t, out); !strings.Contains(got, c.want) {
			t.Errorf("%s wrote %q, without %q", c.flags, got, c.want)
		}
	}
	testenv.WantError(t, run(recommendCommand(), "--model popularity", data), "would replace")
	testenv.Want(t, fileText(t, data) == events, "the input is as it was")
}
