package lab

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/testenv"
)

// emptyLab is this checkout's lab with nothing installed.
func emptyLab(t *testing.T) *Lab {
	t.Helper()
	t.Setenv("RECNB_HOME", t.TempDir())
	l, err := Find(io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func touch(path string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644))
}

func TestConcurrentInstallsFillOnce(t *testing.T) {
	l := emptyLab(t)
	var fills atomic.Int32
	p := part{name: "it", dir: l.folder("it"), proof: "file", fill: func(_ context.Context, dir string) error {
		fills.Add(1)
		time.Sleep(50 * time.Millisecond)
		return touch(filepath.Join(dir, "file"))
	}}
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return l.install(t.Context(), p) })
	}
	if err := group.Wait(); err != nil || fills.Load() != 1 || !p.installed() {
		t.Errorf("error %v, %d fills, installed %v", err, fills.Load(), p.installed())
	}
}

func TestABrokenInstallIsNeverTakenForAWholeOne(t *testing.T) {
	l := emptyLab(t)
	failure := errors.New("cut off")
	p := part{name: "it", dir: l.folder("it"), proof: "file", fill: func(_ context.Context, dir string) error {
		return errors.Join(touch(filepath.Join(dir, "file")), failure)
	}}
	if err := l.install(t.Context(), p); !errors.Is(err, failure) || p.installed() {
		t.Fatalf("error %v, installed %v", err, p.installed())
	}
	failure = nil
	leftovers := []string{filepath.Join(l.home, "partial", filepath.Base(p.dir), "1", "file"), filepath.Join(p.dir, "stray")}
	if err := errors.Join(touch(leftovers[0]), touch(leftovers[1]), l.install(t.Context(), p)); err != nil || !p.installed() {
		t.Fatalf("error %v, installed %v", err, p.installed())
	}
	for _, path := range leftovers {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is still there", path)
		}
	}
}

func TestAMissingPrerequisiteIsNamed(t *testing.T) {
	l := emptyLab(t)
	t.Setenv("CC", "no-such-compiler")
	if err := l.Setup(t.Context()); err == nil || !strings.Contains(err.Error(), "needs a C compiler") {
		t.Errorf("without a C compiler: %v", err)
	}
	t.Setenv("PATH", t.TempDir())
	if err := l.Setup(t.Context()); err == nil || !strings.Contains(err.Error(), "needs Go") {
		t.Errorf("without Go: %v", err)
	}
	if err := checkPython(t.Context()); err == nil || !strings.Contains(err.Error(), "needs Python") {
		t.Errorf("without Python: %v", err)
	}
}

func TestCheckoutsShareToolsButNotAKernelSpec(t *testing.T) {
	first := emptyLab(t)
	second := *first
	second.Root = filepath.Join(t.TempDir(), "clone")
	if err := os.Symlink(first.Root, second.Root); err != nil {
		t.Fatal(err)
	}
	a, errA := first.plan(t.Context())
	b, errB := second.plan(t.Context())
	if err := errors.Join(errA, errB); err != nil || a.tools.dir != b.tools.dir || a.spec.dir == b.spec.dir {
		t.Errorf("error %v; tools %s and %s; specs %s and %s", err, a.tools.dir, b.tools.dir, a.spec.dir, b.spec.dir)
	}
}

func TestAPluginOnTrialStaysOnlyIfItComputes(t *testing.T) {
	cpu := backend.PluginFor(backend.CPU)
	working := filepath.Join(testenv.Must(cpu.Dir()), cpu.File)
	l := emptyLab(t)
	for _, file := range []string{os.DevNull, working} {
		p := l.onTrial(part{dir: testenv.Must(cpu.Dir()), proof: cpu.File, fill: func(_ context.Context, dir string) error {
			link := filepath.Join(dir, cpu.File)
			return errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(file, link))
		}})
		if err := l.install(t.Context(), p); (err == nil) != (file == working) || backend.Installed(backend.CPU) != (file == working) {
			t.Errorf("with %s as the plugin: %v", file, err)
		}
	}
}

func TestCUDANeedsARecentDriverAndCard(t *testing.T) {
	for gpus, want := range map[string]bool{
		"580.65.06, 9.0\n580.65.06, 9.0": true,
		"591.44, 7.5":                    true,
		"550.54.15, 9.0":                 false,
		"580.65.06, 6.1":                 false,
		"No devices were found":          false,
		"":                               false,
	} {
		if got := runsCUDA13(gpus); got != want {
			t.Errorf("%q: got %v", gpus, got)
		}
	}
}

func TestNVIDIALinksSurviveTheMoveIntoPlace(t *testing.T) {
	root := t.TempDir()
	fresh, final := filepath.Join(root, "fresh"), filepath.Join(root, "final")
	if linkNVIDIA(t.TempDir()) == nil {
		t.Error("links to missing libraries were accepted")
	}
	for _, file := range []string{"bin/ptxas", "lib/libcublas.so.13", "lib/libcublasLt.so.13"} {
		if err := touch(filepath.Join(fresh, "nvidia", "cu13", file)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(linkNVIDIA(fresh), os.Rename(fresh, final)); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"jax_plugins/nvidia/bin/ptxas", "libcublas.so.13", "libcublasLt.so.13"} {
		if _, err := os.Stat(filepath.Join(final, file)); err != nil {
			t.Error(err)
		}
	}
}

func TestTheMakefilePinsTheSameToolchain(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(emptyLab(t).Root, "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"GOTOOLCHAIN := " + toolchain, "GOEXPERIMENT := " + experiment} {
		if !strings.Contains(string(makefile), line+"\n") {
			t.Errorf("the Makefile lacks %q", line)
		}
	}
}
