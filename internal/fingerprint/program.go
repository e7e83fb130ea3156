package fingerprint

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	sources "github.com/recnb/recnb"
	"github.com/recnb/recnb/internal/store"
)

const libraryModule = "github.com/recnb/recnb"

// origin is where a package comes from, which decides what stands for its code in a key.
type origin int

const (
	standard  origin = iota // the version of Go
	bystander               // nothing: this part of the library cannot change a result
	library                 // its declarations, embedded
	cell                    // its declarations, from the kernel's folder
	versioned               // its module's version
	local                   // the executable's hash, since its source may have changed since the build
)

var bystanders = []string{"plots", "internal/display", "internal/store", "internal/lab", "internal/fingerprint"}

// computing lists the modules that GoMLX computes with, whichever of them the code imports.
var computing = []string{"github.com/gomlx/compute", "github.com/gomlx/go-xla", "github.com/gomlx/gomlx"}

// program is what is known of the running program's code.
type program struct {
	library    fs.FS
	libraryDir string // where the library was when it was compiled
	build      *debug.BuildInfo
	built      time.Time
	cellDir    string            // empty unless the program is a notebook cell
	pinned     map[string]string // versions by module, from the library's go.mod
	linked     map[string]string // versions by module, from the build; empty for a local module

	executableHash func() (string, error)
	mainDir        func() string

	mutex     sync.Mutex
	positions *token.FileSet
	packages  map[string]*pkg
	units     map[use]*unit
}

var running = sync.OnceValues(func() (*program, error) {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return nil, errors.New("this program was built without module information, so its code cannot be fingerprinted")
	}
	p, err := newProgram(sources.Files, build)
	if err != nil {
		return nil, err
	}
	_, thisFile, _, _ := runtime.Caller(0)
	p.libraryDir = path.Join(thisFile, "../../..")
	// GoNB names a cell's module after its folder. A program that a cell starts has the variable too.
	if dir := os.Getenv("GONB_TMP_DIR"); dir != "" && filepath.Base(dir) == path.Base(build.Path) {
		p.cellDir = dir
	}
	info, err := os.Stat(executable())
	if err != nil {
		return nil, err
	}
	p.built = info.ModTime()
	return p, nil
})

var requirement = regexp.MustCompile(`(?m)^(?:require)?\s+(\S+) (v\d\S+)`)

func newProgram(library fs.FS, build *debug.BuildInfo) (*program, error) {
	goMod, err := fs.ReadFile(library, "go.mod")
	if err != nil {
		return nil, err
	}
	p := &program{
		library: library, build: build, pinned: map[string]string{}, linked: map[string]string{},
		executableHash: sync.OnceValues(hashExecutable),
		positions:      token.NewFileSet(), packages: map[string]*pkg{}, units: map[use]*unit{},
	}
	p.mainDir = sync.OnceValue(p.findMainDir)
	for _, match := range requirement.FindAllStringSubmatch(string(goMod), -1) {
		p.pinned[match[1]] = match[2]
	}
	for _, module := range build.Deps {
		switch actual := cmp.Or(module.Replace, module); {
		case module.Path == libraryModule:
		case !strings.HasPrefix(actual.Version, "v"):
			p.linked[module.Path] = ""
		case actual.Path != module.Path:
			p.linked[module.Path] = actual.Path + "@" + actual.Version
		default:
			p.linked[module.Path] = actual.Version
		}
	}
	return p, nil
}

// executable names the running executable: on Linux, even after a new build has taken its place.
func executable() string {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe"
	}
	name, _ := os.Executable() // without one, the caller fails to open it
	return name
}

func hashExecutable() (string, error) {
	f, err := os.Open(executable())
	if err != nil {
		return "", err
	}
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), errors.Join(err, f.Close())
}

func within(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

func (p *program) isTest() bool { return strings.HasSuffix(p.build.Path, ".test") }

// moduleOf is the dependency that provides a package, or empty.
func (p *program) moduleOf(importPath string) string {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if _, ok := p.linked[module]; ok || p.pinned[module] != "" {
			return module
		}
	}
	return ""
}

// versionOf is a module's version, or empty for a local one. A module that this program does
// not link has its pinned version, so that programs agree whatever else they import.
func (p *program) versionOf(module string) string {
	if version, ok := p.linked[module]; ok {
		return version
	}
	return p.pinned[module]
}

func (p *program) originOf(importPath string) origin {
	if importPath == "main" && p.cellDir != "" {
		return cell
	}
	if folder, ok := strings.CutPrefix(importPath, libraryModule+"/"); ok {
		if slices.ContainsFunc(bystanders, func(b string) bool { return within(folder, b) }) {
			return bystander
		}
		if _, err := fs.Stat(p.library, folder); err == nil {
			return library
		}
		return local
	}
	top, _, _ := strings.Cut(importPath, "/")
	switch module := p.moduleOf(importPath); {
	case p.versionOf(module) != "":
		return versioned
	case module != "", strings.Contains(top, "."), top == "main", strings.HasSuffix(importPath, "_test"),
		within(importPath, p.build.Main.Path), top == "command-line-arguments":
		return local
	}
	return standard
}

// versionParts names the toolchain and the versions of modules.
func (p *program) versionParts(modules map[string]bool) []store.Part {
	toolchain := []string{p.build.GoVersion, runtime.GOOS + "/" + runtime.GOARCH}
	for _, setting := range p.build.Settings {
		if slices.Contains([]string{"GOEXPERIMENT", "GOAMD64", "GOARM64"}, setting.Key) {
			toolchain = append(toolchain, setting.Value)
		}
	}
	parts := []store.Part{{Name: "Go", Value: strings.Join(toolchain, " ")}}
	for _, module := range sortedKeys(modules) {
		parts = append(parts, store.Part{Name: module, Value: cmp.Or(p.versionOf(module), "local")})
	}
	return parts
}

var stackFrame = regexp.MustCompile(`(?m)^(\S+)\(.*\n\t(.+):\d+`)

// findMainDir finds where the main package, or the tested one, was compiled: some goroutine is running it.
func (p *program) findMainDir() string {
	stacks := make([]byte, 1<<22)
	stacks = stacks[:runtime.Stack(stacks, true)]
	for _, frame := range stackFrame.FindAllSubmatch(stacks, -1) {
		importPath, _ := splitName(string(frame[1]))
		file := string(frame[2])
		if p.isTest() && strings.TrimSuffix(importPath, "_test")+".test" == p.build.Path ||
			!p.isTest() && importPath == "main" {
			return path.Dir(file)
		}
	}
	return ""
}

// localDir is the folder of a package of the main module, or empty if that is not known.
func (p *program) localDir(importPath string) string {
	mainPath := strings.TrimSuffix(p.build.Path, ".test")
	importPath = strings.TrimSuffix(importPath, "_test")
	if importPath == "main" {
		importPath = mainPath
	}
	relative, err := filepath.Rel(mainPath, importPath)
	if err != nil || importPath != mainPath && !within(importPath, p.build.Main.Path) || !filepath.IsAbs(p.mainDir()) {
		return ""
	}
	return filepath.Join(p.mainDir(), relative)
}
