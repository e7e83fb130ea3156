// Goimports stands before the real goimports on the kernel's PATH, and first imports the recnb
// packages that a cell names. The real one would search the whole module cache for them in
// every cell, which is slow and may find another package of the same name.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

const module = "github.com/recnb/recnb/"

var packages = []string{
	"recnb", "recnb/models", "recnb/blocks", "recnb/ranking", "recnb/click", "recnb/behaviour", "recnb/graphs", "recnb/optimize",
	"recnb/metrics", "recnb/recnbtest", "datasets", "plots",
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if len(os.Args) == 3 && os.Args[1] == "-w" { // as GoNB calls it
		source, err := os.ReadFile(os.Args[2])
		if err != nil {
			return err
		}
		if err := os.WriteFile(os.Args[2], []byte(addImports(string(source))), 0o644); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(filepath.Join(filepath.Dir(self), "goimports-real"), os.Args, os.Environ())
}

// addImports writes on the line of the package clause, so that line numbers stay as they are.
func addImports(source string) string {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		return source // the real goimports reports it
	}
	missing := map[string]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				missing[name.Name] = true
			}
		}
		return true
	})
	for _, spec := range file.Imports {
		if spec.Name != nil {
			delete(missing, spec.Name.Name)
		} else {
			delete(missing, path.Base(strings.Trim(spec.Path.Value, "\"`")))
		}
	}
	added := ""
	for _, name := range packages {
		if missing[path.Base(name)] {
			added += fmt.Sprintf("; import %q", module+name)
		}
	}
	at := files.Position(file.Name.End()).Offset
	return source[:at] + added + source[at:]
}
