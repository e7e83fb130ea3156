package backend_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"golang.org/x/sync/errgroup"

	"github.com/recnb/recnb/internal/backend"
)

// pluginPath returns where the plugin belongs, and makes its folder.
func pluginPath(t *testing.T, name string) string {
	t.Helper()
	plugin := backend.PluginFor(name)
	dir, err := plugin.Dir()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, plugin.File)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNameFollowsTheVariableAndWhatIsInstalled(t *testing.T) {
	cpu, both := []string{backend.CPU}, []string{backend.CPU, backend.CUDA}
	for _, c := range []struct {
		asked           string
		installed       []string
		want, wantError string
	}{
		{"", nil, "go", ""},
		{"", cpu, "xla:cpu", ""},
		{"", both, "xla:cuda", ""},
		{"go", both, "go", ""},
		{"XLA", cpu, "xla:cpu", ""},
		{"xla:cpu", both, "xla:cpu", ""},
		{"xla", nil, "", "make setup"},
		{"xla:cuda", cpu, "", "make setup"},
		{"tpu", cpu, "", "it takes xla"},
	} {
		t.Setenv("RECNB_HOME", t.TempDir())
		t.Setenv("GOMLX_BACKEND", c.asked)
		for _, name := range c.installed {
			if err := os.WriteFile(pluginPath(t, name), nil, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, err := backend.Name()
		if got != c.want || (err == nil) != (c.wantError == "") || err != nil && !strings.Contains(err.Error(), c.wantError) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
		if onXLA := strings.HasPrefix(got, "xla"); onXLA == (backend.PluginFor(got).Version == "") {
			t.Errorf("%+v: plugin %+v", c, backend.PluginFor(got))
		}
	}
}

func TestOpenSharesOneWorkingInstance(t *testing.T) {
	for _, name := range []string{backend.CPU, backend.Go} {
		var group errgroup.Group
		for range 4 {
			group.Go(func() error {
				first, err := backend.Open(name)
				if err != nil {
					return err
				}
				if again, _ := backend.Open(name); again != first {
					t.Errorf("%s: two instances", name)
				}
				if got := graph.MustExecOnce(first, graph.Square, float32(3)).Value(); got != float32(9) {
					t.Errorf("%s: 3 squared is %v", name, got)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestXLAIsQuietAndIgnoresTheNameOfItsFolder(t *testing.T) {
	installed := pluginPath(t, backend.CPU)
	t.Setenv("RECNB_HOME", filepath.Join(t.TempDir(), "nvidia, amd"))
	if err := os.Symlink(installed, pluginPath(t, backend.CPU)); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(os.Args[0], "-test.run=TestOpenSharesOneWorkingInstance").CombinedOutput()
	if err != nil || !strings.HasPrefix(string(out), "PASS\n") {
		t.Errorf("%v:\n%s", err, out)
	}
}
