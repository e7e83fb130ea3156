package main

import (
	"bufio"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/testenv"
)

// shell runs a program in dir, and returns all that it printed.
func shell(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, printed)
	}
	return strings.TrimSpace(string(printed))
}

// becomeAnotherUser gives a new HOME and store. Go's caches and the installed parts stay, to save minutes.
func becomeAnotherUser(t *testing.T) (home string) {
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"} {
		t.Setenv(name, shell(t, ".", "go", "env", name))
	}
	shared, home := testenv.Must(config.Home()), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("RECNB_HOME", "")
	t.Setenv("RECNB_STORE", "")
	for _, pattern := range []string{"lab/tools-*", "lab/jupyterlab-*", "lab/echarts@*", "xla"} {
		for _, part := range testenv.Must(filepath.Glob(filepath.Join(shared, pattern))) {
			link := filepath.Join(home, ".recnb", strings.TrimPrefix(part, shared))
			if os.MkdirAll(filepath.Dir(link), 0o755) != nil || os.Symlink(part, link) != nil {
				t.Fatal("cannot link " + link)
			}
		}
	}
	return home
}

func TestAStudentOpensALabFromACopiedCommandAndTrainsNothingAfterAnImport(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	notebook := testenv.SaveNotebook(t, `type ownLoss struct{ blocks.BPRMax }
%%
shop := datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 100 })
ranker, clicker := models.NewSASRec(), models.NewFM()
ranker.Blocks, ranker.Epochs, ranker.Loss, clicker.Epochs = 0, 1, ownLoss{}, 1
for _, run := range []recnb.Run{recnb.Train(recnb.NextItem(shop), ranker), recnb.Train(recnb.Click(shop), clicker)} {
	result, err := run.Result()
	fmt.Print(err, " cached: ", result.Cached, ". ")
}`)
	handouts := t.TempDir()
	command, pack := filepath.Join(handouts, "recnb"), filepath.Join(handouts, "class.zip")
	shell(t, ".", "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", command, ".")
	if printed, err := invoke(t, "store", "pack", notebook, "--out", pack); err != nil || !strings.Contains(printed, "Packed 4 results") {
		t.Fatalf("%v:\n%s", err, printed)
	}

	home := becomeAnotherUser(t)
	course := filepath.Join(home, "my course")
	server := exec.CommandContext(t.Context(), command, "init", "my course", "--no-browser", "--port", "0")
	server.Dir = home
	log := testenv.Must(server.StderrPipe())
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	said := ""
	for lines := bufio.NewScanner(log); !strings.Contains(said, "/lab?token=") && lines.Scan(); {
		said += lines.Text() + "\n"
	}
	_ = server.Process.Kill() // Jupyter can miss a gentler signal that comes right after its address
	_, _ = io.Copy(io.Discard, log)
	if _ = server.Wait(); !strings.Contains(said, "/lab?token=") || !strings.Contains(said, filepath.Join(course, "notebooks")) {
		t.Fatalf("no lab on the new folder:\n%s", said)
	}
	for _, file := range []string{"notebooks/00-tour.ipynb", "notebooks/README.md", "docs/setup.md"} {
		testenv.Want(t, fileText(t, filepath.Join(course, file)) == fileText(t, "../../"+file), file+" is in the new folder")
	}

	shell(t, home, command, "store", "import", pack)
	shell(t, course, command, "run", notebook, "--out", home)
	if executed := fileText(t, filepath.Join(home, filepath.Base(notebook))); strings.Count(executed, "<nil> cached: true") != 2 {
		t.Errorf("the student's lesson trained:\n%s", executed)
	}
	testenv.Want(t, strings.Count(shell(t, home, command, "store", "list"), " scores ") == 2, "the pack's scores served too")
}

func TestInitLeavesAFolderWithOtherFilesAlone(t *testing.T) {
	notebook := testenv.SaveNotebook(t)
	for _, target := range []string{filepath.Dir(notebook), notebook} {
		_, err := invoke(t, "init", target)
		testenv.WantError(t, err, target)
	}
	testenv.Want(t, len(testenv.Must(os.ReadDir(filepath.Dir(notebook)))) == 1, "nothing was added")
}

const ownProgram = `package main

import (
	"log"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

func main() {
	model := models.NewSASRec()
	model.Blocks, model.Epochs, model.CheckEvery = 0, 2, 1
	shop := datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 100 })
	if err := recnb.Show(recnb.Train(recnb.NextItem(shop), model)); err != nil {
		log.Fatal(err)
	}
}
`

// The steps are those of docs/setup.md.
func TestAModuleThatRequiresRecnbFromGitTrainsAndSavesAFigure(t *testing.T) {
	repository, own := t.TempDir(), t.TempDir()
	if err := writeLab(repository); err != nil {
		t.Fatal(err)
	}
	// The host's name is new each time, so Go's caches of repositories and modules hold nothing for it.
	host := strings.ToLower(rand.Text()) + ".invalid"
	cache := shell(t, ".", "go", "env", "GOMODCACHE")
	t.Cleanup(func() { forgetHost(cache, host) })
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": filepath.Join(t.TempDir(), "gitconfig"), "GIT_ALLOW_PROTOCOL": "file:https",
		"GOPRIVATE": host, "GOPROXY": "off", "GOSUMDB": "off", "GOWORK": "off", "RECNB_STORE": t.TempDir(),
	} {
		t.Setenv(name, value)
	}
	shell(t, repository, "git", "init", "--initial-branch=main")
	shell(t, repository, "git", "add", ".")
	shell(t, repository, "git", "-c", "user.name=Test", "-c", "user.email=test@"+host, "commit", "--message=Add recnb")

	shell(t, own, "git", "config", "--global", "url.file://"+repository+".insteadOf", "https://"+host+"/recnb")
	shell(t, own, "go", "mod", "init", "example.com/own")
	shell(t, own, "go", "mod", "edit", "-require=github.com/recnb/recnb@v0.0.0", "-replace=github.com/recnb/recnb="+host+"/recnb.git@main")
	if err := os.WriteFile(filepath.Join(own, "main.go"), []byte(ownProgram), 0o644); err != nil {
		t.Fatal(err)
	}
	printed := shell(t, own, "go", "run", "-mod=mod", "-modcacherw", "-ldflags=-s -w", ".")
	figures := testenv.Must(filepath.Glob(filepath.Join(own, "figures", "*.svg")))
	if !strings.Contains(printed, "Trained SASRec") || len(figures) != 1 || !strings.Contains(fileText(t, figures[0]), "validation NDCG@10") {
		t.Errorf("figures %q after:\n%s", figures, printed)
	}
	testenv.Want(t, strings.Contains(fileText(t, filepath.Join(own, "go.mod")), "/recnb.git v0.0.0-"), "go.mod pins a commit")
}

// forgetHost removes from the module cache what came from a test's own host.
func forgetHost(cache, host string) {
	folders := []string{filepath.Join(cache, host), filepath.Join(cache, "cache", "download", host)}
	for _, info := range testenv.Must(filepath.Glob(filepath.Join(cache, "cache", "vcs", "*.info"))) {
		if origin, _ := os.ReadFile(info); strings.Contains(string(origin), host) {
			clone := strings.TrimSuffix(info, ".info")
			folders = append(folders, clone, clone+".lock", info)
		}
	}
	for _, folder := range folders {
		_ = os.RemoveAll(folder)
	}
}
