package fingerprint_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/settings"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// notebook is a main.go as GoNB writes it. It prints the fingerprints of several roots.
const notebook = `package main

import (
	"encoding/json"
	"os"

	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/settings"
)

const rate = 0.1

var mutable = 1.0

type Model struct{ Loss interface{ Of() float64 }; Act func() float64 }
type Hinge struct{}
type Box[T any] struct{}

func (Hinge) Of() float64 { return 1 }
func outer() float64 { return inner() }
func inner() float64 { return rate }
func reads() float64 { return mutable }
func generic[T any]() float64 { return 0 }
func closure(x float64) func() float64 { return func() float64 { return x } }

func main() {
	mutable = 2
	const margin = 0.5
	type local struct{ Hinge }
	literal := func() float64 { return margin }
	second := func() float64 {
		return 3
	}
	codes := map[string]fingerprint.Code{}
	for name, root := range map[string]any{
		"library":         []any{config.Smoke, settings.Set},
		"interface":       Model{Loss: Hinge{}},
		"local type":      Model{Loss: local{}},
		"type argument":   Box[Hinge]{},
		"expression":      (*Hinge).Of,
		"helper":          Model{Act: outer},
		"literal":         Model{Act: literal},
		"second literal":  Model{Act: second},
		"slots":           []any{literal, second, literal},
		"volatile var":    Model{Act: reads},
		"volatile method": Model{Act: Hinge{}.Of},
		"volatile type":   Model{Act: generic[int]},
		"volatile x":      Model{Act: closure(mutable)},
	} {
		codes[name], _ = fingerprint.Of(root)
	}
	json.NewEncoder(os.Stdout).Encode(codes)
}
`

// build compiles source in a workspace of its own, as GoNB does, and returns a way to run it as a cell or as a plain program.
func build(t *testing.T, folder, source string) func(asCell bool) map[string]fingerprint.Code {
	t.Helper()
	// Only a module under the library's path may import its internal packages, and a cell's is named after its folder.
	module := "github.com/recnb/recnb/" + folder
	dir := filepath.Join(t.TempDir(), folder)
	check(os.Mkdir(dir, 0o700))
	for name, content := range map[string]string{
		"main.go": source,
		"go.mod":  "module " + module + "\ngo 1.27\n",
		"go.work": fmt.Sprintf("go 1.27\nuse .\nuse %q\n", must(filepath.Abs("../.."))),
	} {
		check(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	compile := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", "program")
	compile.Dir, compile.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK="+filepath.Join(dir, "go.work"))
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return func(asCell bool) (codes map[string]fingerprint.Code) {
		program := exec.Command(filepath.Join(dir, "program"))
		program.Stderr = os.Stderr
		if asCell {
			program.Env = append(os.Environ(), "GONB_TMP_DIR="+dir)
		}
		check(json.Unmarshal(must(program.Output()), &codes))
		return codes
	}
}

// changed lists the roots, volatile ones aside, whose fingerprints differ.
func changed(before, after map[string]fingerprint.Code) (names []string) {
	for name, code := range before {
		if code.Volatile == "" && !reflect.DeepEqual(code, after[name]) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func TestCellsAndPlainPrograms(t *testing.T) {
	original := build(t, "gonb_1", notebook)
	cell, plain := original(true), original(false)
	library := must(fingerprint.Of([]any{config.Smoke, settings.Set}))
	for _, codes := range []map[string]fingerprint.Code{cell, plain} {
		if !reflect.DeepEqual(codes["library"], library) {
			t.Errorf("the library is %v in a test and %v elsewhere", library, codes["library"])
		}
		for name, code := range codes {
			if reason, volatile := strings.CutPrefix(name, "volatile "); len(code.Parts) == 0 ||
				volatile != (code.Volatile != "") || volatile && !strings.Contains(code.Volatile, reason) {
				t.Errorf("%s: %+v", name, code)
			}
		}
	}

	t.Run("comments, prints, other cells and a new kernel", func(t *testing.T) {
		run := build(t, "gonb_2", strings.NewReplacer(
			"func outer", "var unrelated = os.Getpid()\n\n// outer is documented now.\nfunc outer",
			"{ return rate }", "{\n\t// A comment.\n\treturn rate\n}",
			"mutable = 2", "mutable = 2\n\tdefer func() { print() }()",
		).Replace(notebook))
		if names := changed(cell, run(true)); names != nil {
			t.Errorf("a cell loses the results of %q", names)
		}
		if names := changed(plain, run(false)); len(names) != 8 || slices.Contains(names, "library") {
			t.Errorf("a rebuilt program changes %q, want all of its own code", names)
		}
	})

	for i, c := range []struct{ edits, want []string }{
		{[]string{"rate = 0.1", "rate = 0.2", "margin = 0.5", "margin = 0.6"}, []string{"helper", "literal", "slots"}},
		{
			[]string{"{ return 1 }", "{ return 2 }", "second, literal}", "second, second}"},
			[]string{"expression", "interface", "local type", "slots", "type argument"},
		},
	} {
		after := build(t, fmt.Sprint("gonb_edit", i), strings.NewReplacer(c.edits...).Replace(notebook))(true)
		if names := changed(cell, after); !slices.Equal(names, c.want) {
			t.Errorf("%q changes %q, want %q", c.edits, names, c.want)
		}
	}
}

type block struct{ Slots map[string]any }

// double is twice x.
func (*block) double(x int) int { return 2 * x }

func TestPartsNameTheCodeInSlots(t *testing.T) {
	model := &block{map[string]any{"a": math.Erf, "b": []any{sync.NewCond, math.Erf}}}
	model.Slots["self"] = model
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			code := must(fingerprint.Of(model))
			var names []string
			for _, part := range code.Parts {
				names = append(names, part.Name)
			}
			want := []string{"code of fingerprint_test.block", "code of math.Erf", "code of sync.NewCond", "Go"}
			if !slices.Equal(names, want) || code.Volatile != "" {
				t.Errorf("got %+v", code)
			}
		})
	}
	group.Wait()
}

func TestSwappingWhatSlotsShareChangesTheParts(t *testing.T) {
	a := &block{map[string]any{"f": func() int { return 1 }}}
	b := &block{map[string]any{"f": func() int { return 2 }}}
	if slices.Equal(must(fingerprint.Of(a, b, a)).Parts, must(fingerprint.Of(a, b, b)).Parts) {
		t.Error("the last slot is not in the parts")
	}
}

func TestTypesOfOneNameInTwoFunctionsDiffer(t *testing.T) {
	type loss struct{ sync.Mutex }
	first := must(fingerprint.Of(&loss{}))
	{
		type loss struct{ sync.Once }
		if slices.Equal(first.Parts, must(fingerprint.Of(&loss{})).Parts) {
			t.Error("they share a fingerprint")
		}
	}
}

func TestLiteralsInATest(t *testing.T) {
	scale := len(t.Name())
	pair := []func() int{func() int { return 1 }, func() int { return 2 }}
	for want, root := range map[string]any{
		"":               func() int { return 4 },
		"variable scale": func() int { return scale },
		"share line":     pair[1],
		"not at hand":    sync.OnceFunc(t.Fail),
		"bound":          reflect.MakeFunc(reflect.TypeFor[func()](), nil).Interface(),
	} {
		if got := must(fingerprint.Of(root)).Volatile; (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSource(t *testing.T) {
	if got := must(fingerprint.Source((*block).double)); got != "// double is twice x.\nfunc (*block) double(x int) int { return 2 * x }" {
		t.Errorf("got %s", got)
	}
	for _, function := range []any{config.Offline, settings.Clone[int]} {
		if got := must(fingerprint.Source(function)); !strings.HasPrefix(got, "// ") || !strings.HasSuffix(got, "\n}") {
			t.Errorf("got %s", got)
		}
	}
	for _, sourceless := range []any{nil, 3, (func())(nil), math.Erf} {
		if got, err := fingerprint.Source(sourceless); err == nil {
			t.Errorf("got %s", got)
		}
	}
}
