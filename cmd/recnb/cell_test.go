package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func TestACellsBlockTrainsAgainExactlyWhenItsCodeChangesAndAMistakeNamesItsLine(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	t.Setenv("RECNB_EFFORT", "smoke")
	t.Setenv("GOMLX_BACKEND", "go")
	const pool = "func pool(x *Node) *Node { return ReduceAndKeep(x, ReduceSum, 1) }\n%%\nreport()"
	cells := []string{`import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)
func interest(_ *model.Scope, h click.History) *Node { return pool(h.Items) }
func report() {
	shop := datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 20 })
	result, err := recnb.Train(recnb.Click(shop), models.NewClick("Mine", click.InterestFunc(interest))).Result()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return
	}
	fmt.Print("stored=", result.Cached, "\n")
}
` + pool,
		"var unrelated = 1\n// A comment.\n" + strings.Replace(pool, "{ return", "{\n\treturn", 1),
		strings.Replace(pool, "ReduceSum", "ReduceMean", 1),
		"func pool(x *Node) *Node {\n\treturn Add(x, ReduceSum(x, 1))\n}\n%%\nreport()",
	}
	notebook := testenv.SaveNotebook(t, cells...)
	if printed, err := invoke(t, "run", notebook, "--out", filepath.Dir(notebook)); err != nil {
		t.Fatalf("%v:\n%s", err, printed)
	}
	executed := fileText(t, notebook)
	if got := strings.Join(regexp.MustCompile(`stored=\w+`).FindAllString(executed, -1), " "); got != "stored=false stored=true stored=false" {
		t.Errorf("new, reformatted and changed code gave %q", got)
	}
	for _, want := range []string{"in graph.Add, called by pool", "Cell [4] Line 2"} {
		if !strings.Contains(executed, want) {
			t.Errorf("%q is not in:\n%s", want, executed)
		}
	}
}
