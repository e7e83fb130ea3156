package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func fileText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// invoke runs the command and returns all that it printed.
func invoke(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var printed bytes.Buffer
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&printed)
	root.SetErr(&printed)
	err := root.ExecuteContext(t.Context())
	return printed.String(), err
}

func folded(code string) string {
	return "<details><summary>Solution</summary>\n\n```go\n%%\n" + code + "\n```\n</details>\n\n```go\nnot a solution\n```"
}

func TestRunExecutesInPlaceWithSolutionsAndNoImports(t *testing.T) {
	notebook := testenv.SaveNotebook(t,
		"var part = datasets.Valid",
		folded(`os.WriteFile("solved", []byte(part.String()), 0o644)`),
		"%%\nfmt.Printf(\"%T and %v\", plots.Lines{}, part)")
	dir := filepath.Dir(notebook)
	if printed, err := invoke(t, "run", notebook, "--out", dir, "--html", "--solutions"); err != nil || !strings.Contains(printed, " s  "+notebook) {
		t.Fatalf("%v:\n%s", err, printed)
	}
	executed := fileText(t, notebook)
	for _, content := range []string{executed, fileText(t, filepath.Join(dir, "a lesson.html"))} {
		if !strings.Contains(content, "plots.Lines and valid") {
			t.Errorf("no output in %.2000s", content)
		}
	}
	if strings.Count(executed, `"cell_type"`) != 3 || strings.Contains(executed, `"execution":`) {
		t.Errorf("added cells or timestamps in %s", executed)
	}
	if got := fileText(t, filepath.Join(dir, "solved")); got != "valid" {
		t.Errorf("the solution wrote %q", got)
	}
}

func TestRunReportsEachFailureAndKeepsTheInput(t *testing.T) {
	for want, source := range map[string]string{
		"undefined: plots.Lnes":         "%%\nfmt.Println(plots.Lnes{})",
		"panic: 42":                     "%%\npanic(6 * 7)",
		"the solution in cell 1 failed": folded("os.Exit(3)"),
	} {
		notebook := testenv.SaveNotebook(t, source, "%%\nos.Mkdir(\"later\", 0o755)")
		dir, before := filepath.Dir(notebook), fileText(t, notebook)
		printed, err := invoke(t, "run", notebook, "--out", dir, "--solutions")
		if err == nil || !strings.Contains(printed, want) || fileText(t, notebook) != before {
			t.Errorf("want a failure with %q and the same file; got %v:\n%s", want, err, printed)
		}
		if _, err := os.Stat(filepath.Join(dir, "later")); (err == nil) != strings.HasPrefix(source, "<") {
			t.Errorf("%q: only solutions run after the last cell, and nothing after a failure", want)
		}
	}
}

func TestRunRefusesBadArguments(t *testing.T) {
	out := t.TempDir()
	for want, args := range map[string][]string{
		`"out" not set`:    {testenv.SaveNotebook(t)},
		"absent.ipynb":     {"absent.ipynb", "--out", out},
		"would both be":    {testenv.SaveNotebook(t), testenv.SaveNotebook(t), "--out", out},
		": not a notebook": {"main.go", "--out", out},
	} {
		printed, err := invoke(t, append([]string{"run"}, args...)...)
		if err == nil || !strings.Contains(printed+err.Error(), want) {
			t.Errorf("want %q; got %v:\n%s", want, err, printed)
		}
	}
}

func TestDoctorTellsAReadyLabFromAnEmptyOne(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "xla:cpu")
	if printed, err := invoke(t, "doctor"); err != nil || !strings.Contains(printed, "xla:cpu") {
		t.Errorf("%v:\n%s", err, printed)
	}
	t.Setenv("RECNB_HOME", t.TempDir())
	if printed, err := invoke(t, "doctor"); err == nil || !strings.Contains(printed, "make setup") {
		t.Errorf("%v:\n%s", err, printed)
	}
}
