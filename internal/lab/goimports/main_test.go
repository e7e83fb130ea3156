package main

import "testing"

func TestOnlyNamesThatMeanNothingElseAreImported(t *testing.T) {
	for body, want := range map[string]string{
		`var m = models.NewSASRec()`:                            `; import "github.com/recnb/recnb/recnb/models"`,
		`var r = recnb.NextItem(datasets.Shop())`:               `; import "github.com/recnb/recnb/recnb"; import "github.com/recnb/recnb/datasets"`,
		`func f(blocks T) int { return blocks.N }`:              "",
		"var x = plots.N\nvar plots struct{ N int }":            "",
		"import \"example.com/plots\"\nvar x = plots.Lines{}":   "",
		"import plots \"example.com/p\"\nvar x = plots.Lines{}": "",
		`var x = "plots.Lines" // models.X`:                     "",
		`var x = plots.Lines{`:                                  "",
	} {
		if got := addImports("package main\n" + body); got != "package main"+want+"\n"+body {
			t.Errorf("got:\n%s\nwant the imports %q", got, want)
		}
	}
}
