package fingerprint

import (
	"io/fs"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	sources "github.com/recnb/recnb"
)

// smallLibrary has a model, the blocks under it, and code that the model does not reach.
var smallLibrary = map[string]string{
	"go.mod": `module github.com/recnb/recnb
require (
	github.com/gomlx/compute v0.1.0
	github.com/gomlx/go-xla v0.2.0
	github.com/gomlx/gomlx v0.3.0
	gonum.org/v1/gonum v0.4.0
	github.com/spf13/cobra v1.0.0
)`,
	"recnb/models/sasrec.go": `package models

import (
	"math/rand"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/internal/display"
	"github.com/recnb/recnb/recnb/blocks"
	. "github.com/recnb/recnb/recnb/shapes"
)

// SASRec attends.
type SASRec struct{ Dropout float64; other int }

type alias = SASRec

func NewSASRec() SASRec { return SASRec{Dropout: 0.2, other: 1} }

func (m SASRec) Encode(x *Node) *Node {
	other := Width + rand.Intn(2) + m.other
	display.Notice("encoding")
	return Add(blocks.Attend(x, blocks.Causal), other)
}

func (m *alias) Name() string { return "SASRec" }
`,
	"recnb/models/other.go": `package models

import (
	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/settings"
)

type Caser struct{ command cobra.Command }

func (Caser) Encode() int { return 5 }

func other() int { return 6 }

var _ any = (*Caser)(nil)

func init() { settings.Register[any](Caser{}) }
`,
	"recnb/models/sasrec_test.go": "package models\nfunc (SASRec) inTest() int { return 7 }",
	"recnb/blocks/attend.go": `package blocks

import "gonum.org/v1/gonum/floats"

const (
	Open = iota
	Causal
)

const (
	floor  = 1e-9
	unused = 8
)

var table []float64

//go:embed names.txt
var names string

func init() { table = []float64{9} }

func Attend(x any, mask int) any { return scale(x) }

func scale(x any) any { return floor * floats.Sum(table) + len(names) }

func Pool() int { return 10 }
`,
	"recnb/blocks/names.txt":      "lamp",
	"recnb/blocks/fast_amd64.s":   "MOVQ AX, BX",
	"recnb/shapes/shapes.go":      "//go:build linux\n\npackage shapes\nconst Width = 64\nconst Height = 11",
	"internal/display/display.go": "package display\nfunc Notice(text string) { println(12) }",
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// edited returns smallLibrary with its one occurrence of before replaced.
func edited(t *testing.T, before, after string) fstest.MapFS {
	t.Helper()
	files, count := fstest.MapFS{}, 0
	for name, source := range smallLibrary {
		count += strings.Count(source, before)
		files[name] = &fstest.MapFile{Data: []byte(strings.Replace(source, before, after, 1))}
	}
	if before != "" && count != 1 {
		t.Fatalf("%q occurs %d times", before, count)
	}
	return files
}

// reached fingerprints a declaration by name, and returns the hash with the versions.
func reached(t *testing.T, p *program, importPath, name string) (key, volatile string) {
	t.Helper()
	r := p.newReach()
	r.addDecls(p.load(importPath).lookup(name))
	u := r.finish(name)
	if u.err != nil || len(r.decls) == 0 {
		t.Fatalf("%s reaches %d declarations, %v", name, len(r.decls), u.err)
	}
	for _, part := range p.versionParts(u.modules) {
		key += part.Name + " " + part.Value + "\n"
	}
	return key + u.hash, u.volatile
}

func modelKey(t *testing.T, files fstest.MapFS, linked ...*debug.Module) (key, volatile string) {
	t.Helper()
	return reached(t, must(newProgram(files, &debug.BuildInfo{Deps: linked})), libraryModule+"/recnb/models", "NewSASRec")
}

type edit struct{ name, before, after string }

func TestLibraryEditChangesTheFingerprint(t *testing.T) {
	base, _ := modelKey(t, edited(t, "", ""))
	for _, e := range []edit{
		{"a default", "0.2,", "0.3,"},
		{"a constant in a helper two calls deep", "1e-9", "1e-8"},
		{"a method", "rand.Intn(2)", "rand.Intn(3)"},
		{"a method on an alias", `"SASRec"`, `"sasrec"`},
		{"a method in another file", "func other()", "func (SASRec) more() {}\nfunc other()"},
		{"a field's type", "Dropout float64", "Dropout float32"},
		{"a place in an iota group", "\tCausal", "\tBanded\n\tCausal"},
		{"an init function", "{9}", "{90}"},
		{"a name from a dot import", "= 64", "= 32"},
		{"another package of the same name", `"math/rand"`, `"math/rand/v2"`},
		{"an embedded file", "lamp", "desk"},
		{"assembly", "AX", "CX"},
		{"a build constraint", "linux", "unix"},
		{"a module that the code imports", "v0.4.0", "v0.4.1"},
		{"a module that GoMLX computes with", "v0.2.0", "v0.2.1"},
	} {
		if key, _ := modelKey(t, edited(t, e.before, e.after)); key == base {
			t.Errorf("%s changed and the fingerprint did not", e.name)
		}
	}
}

func TestUnrelatedLibraryEditKeepsTheFingerprint(t *testing.T) {
	base, volatile := modelKey(t, edited(t, "", ""))
	if volatile != "" {
		t.Error(volatile)
	}
	for _, e := range []edit{
		{"a doc comment", "attends", "looks back"},
		{"a comment in a body", "return scale(x)", "return /* why */ scale(x) // how\n"},
		{"line breaks", "{ return SASRec{Dropout: 0.2, other: 1} }", "{\n\treturn SASRec{\nDropout:0.2,\nother:1,\n}\n\n}"},
		{"a semicolon", "float64; other", "float64\nother"},
		{"another model", "return 5", "return 50"},
		{"a function that a local variable and a field hide", "return 6", "return 60"},
		{"a test", "return 7", "return 70"},
		{"another constant in the group", "= 8", "= 80"},
		{"another block", "return 10", "return 100"},
		{"another name in a dot import", "= 11", "= 110"},
		{"the display", "(12)", "(120)"},
		{"a registered choice", "(Caser{})", "(Caser{}, 1)"},
		{"a module that the code does not import", "v1.0.0", "v1.1.0"},
	} {
		if key, _ := modelKey(t, edited(t, e.before, e.after)); key != base {
			t.Errorf("%s changed the fingerprint", e.name)
		}
	}
}

func TestLinkedVersionsOverrulePinnedOnes(t *testing.T) {
	files := edited(t, "", "")
	base, _ := modelKey(t, files)
	const gonum = "gonum.org/v1/gonum"
	keys := []string{base}
	for _, module := range []*debug.Module{
		{Path: gonum, Version: "v0.5.0"},
		{Path: gonum, Version: "v0.4.0", Replace: &debug.Module{Path: "example.com/fork", Version: "v0.4.0"}},
		{Path: gonum, Version: "v0.4.0", Replace: &debug.Module{Path: "../gonum", Version: "(devel)"}},
	} {
		key, _ := modelKey(t, files, module)
		if slices.Contains(keys, key) {
			t.Errorf("%+v went unnoticed", module)
		}
		keys = append(keys, key)
	}
	if key, _ := modelKey(t, files, &debug.Module{Path: gonum, Version: "v0.4.0"}); key != base {
		t.Error("linking the pinned version changed the fingerprint")
	}
}

// libraryReach reaches every declaration of the real library.
func libraryReach(build *debug.BuildInfo) *reach {
	p := must(newProgram(sources.Files, build))
	r := p.newReach()
	_ = fs.WalkDir(p.library, ".", func(folder string, item fs.DirEntry, _ error) error {
		if item.IsDir() && folder != "." && !strings.Contains(folder, "testdata") {
			for _, decls := range p.load(libraryModule + "/" + folder).decls {
				r.addDecls(decls)
			}
		}
		return nil
	})
	r.finish("")
	return r
}

func TestWholeLibraryIsKeyedOnItsSource(t *testing.T) {
	build, _ := debug.ReadBuildInfo()
	u := libraryReach(build)
	if u.err != nil || u.volatile != "" || u.isLocal {
		t.Errorf("error %v, volatile %q, keyed on the executable %t", u.err, u.volatile, u.isLocal)
	}
	if unlinked := libraryReach(&debug.BuildInfo{}); unlinked.hash != u.hash || !maps.Equal(unlinked.modules, u.modules) {
		t.Error("the fingerprint depends on what the program links")
	}
}

func BenchmarkWholeLibrary(b *testing.B) {
	for b.Loop() {
		libraryReach(&debug.BuildInfo{})
	}
}

func TestExportedLibraryVariableIsVolatile(t *testing.T) {
	if _, volatile := modelKey(t, edited(t, "const Width", "var Width")); !strings.Contains(volatile, "shapes.Width") {
		t.Errorf("got %q", volatile)
	}
}
