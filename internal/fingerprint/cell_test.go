package fingerprint

import (
	"cmp"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"
)

func cellProgram(t *testing.T, source string) *program {
	p := must(newProgram(edited(t, "", ""), &debug.BuildInfo{}))
	p.cellDir, p.built = t.TempDir(), time.Now().Add(time.Hour)
	if err := os.WriteFile(p.cellDir+"/main.go", []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCellVariableIsTrustedOnlyIfNothingCanChangeIt(t *testing.T) {
	for _, c := range []struct{ declaration, block, main, want string }{
		{"v = 0.5", "", "fmt.Println(v)", ""},
		{"v = float32(2) * min(1, 2)", "", "v := 1; v++", ""},
		{"v = []int{1, 2}", "_ = v[0] + len(v)", "for _, n := range v { fmt.Println(n, v[1]) }", ""},
		{"v = map[string]int{}", `_, _ = v["a"]`, "", ""},
		{"v = flat{}", "_ = v.get() + v.n", "fmt.Println(v)", ""},
		{"v = func() int { return rand.Int() }", "v()", "", ""},
		{"v = func(x *unknown.Node) *unknown.Node { return x }", "unknown.Do(v(nil))", "", ""},
		{"v = 0.5", "unknown.Scale(unknown.X, v)", "", ""},
		{`v = "text"`, "_ = v[1:]", "", ""},
		{"v = 0.5", "", "var x unknown.T; x.v = 1; _ = unknown.T{v: 1}", ""},

		{"v = 0.5", "", "v = 1", "is assigned"},
		{"v int", "v++", "", "is assigned"},
		{"v int", "", "for v = range 3 {}", "is assigned"},
		{"v int", "", "unknown.Do(func() { (v) += 2 })", "is assigned"},
		{"v int", "", "for range unknown.All() { v = 2 }", "is assigned"},
		{"v int", "", "switch unknown.X.(type) { case int: v = 2 }", "is assigned"},
		{"v int", "", `flag.IntVar(&v, "v", 0, "")`, "has its address taken"},
		{"v = flat{}", "", "v.n = 2", "is assigned"},
		{"v = flat{}", "", "v.set()", "has a method called"},
		{"v = [2]int{}", "", "copy(v[:], nil)", "is sliced"},
		{"v = []int{1}", "_ = v[0]", "v[0] = 2", "is assigned"},
		{"v = []int{1}", "_ = v[0]", "w := v; w[0] = 2", "is handed"},
		{"v = []int{1}", "_ = v[0]", "slices.Reverse(v)", "is handed"},
		{"v = [][]int{{1}}", "_ = v[0][0]", "for _, row := range v { row[0] = 2 }", "is handed"},
		{"v = map[int]int{}", "_ = v[0]", "clear(v)", "is handed"},
		{"v = &flat{}", "_ = v.n", "*v = flat{}", "is assigned"},
		{"v atomic.Int32", "v.Load()", "", "has a method called"},
		{"v = rand.Float64()", "", "", "is initialised by a call"},
		{"v = 2 * w; var w = flat{}.get()", "", "", "w is initialised by a call"},
		{"v = 2 * w; var w = 1; var _ = &w", "", "", "w has its address taken"},
	} {
		source := "package main\n" + `import ("flag"; "fmt"; "math/rand"; "slices"; "sync/atomic"; "unknown")
			type flat struct{ n int }
			func (f flat) get() int { return f.n }
			func (f *flat) set() { f.n++ }
			var ` + c.declaration + "\nfunc block() {" + cmp.Or(c.block, "_ = v") + "}\nfunc main() {" + c.main + "}"
		_, volatile := reached(t, cellProgram(t, source), "main", "block")
		if (volatile == "") != (c.want == "") || !strings.Contains(volatile, c.want) {
			t.Errorf("%+v: %q", c, volatile)
		}
	}
}

func TestCellEditedAfterItsBuildCountsAsItsExecutable(t *testing.T) {
	key := func(source, executable string) string {
		p := cellProgram(t, "package main\n"+source)
		p.built = time.Now().Add(-time.Hour)
		p.executableHash = func() (string, error) { return executable, nil }
		key, _ := reached(t, p, "main", "block")
		return key
	}
	base := key("func block() {}", "one")
	if key("func block() { print() }", "one") != base || key("func block() {}", "two") == base {
		t.Error("the key follows the source, not the executable")
	}
}
