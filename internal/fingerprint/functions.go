package fingerprint

import (
	"go/ast"
	"go/token"
	"net/url"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// function is what the runtime knows of a function value.
type function struct {
	name string // such as "github.com/recnb/recnb/recnb/models.(*SASRec).Encode"
	file string
	line int
	typ  reflect.Type
}

func functionOf(v reflect.Value) function { return functionAt(use{v.Type(), v.Pointer()}) }

func functionAt(u use) function {
	info := runtime.FuncForPC(u.pc)
	file, line := info.FileLine(u.pc)
	return function{info.Name(), file, line, u.typ}
}

var literalName = regexp.MustCompile(`\.func\d+(\.|$)|-range\d`)

func (f function) isLiteral() bool { return literalName.MatchString(f.name) }

// splitName splits a function's runtime name into its package's path and the rest.
func splitName(name string) (importPath, rest string) {
	folder, last := path.Split(name)
	base, rest, _ := strings.Cut(last, ".")
	return unescape(folder + base), rest
}

// unescape undoes the linker's spelling of an import path, in which a dot may be %2e.
func unescape(importPath string) string {
	if plain, err := url.PathUnescape(importPath); err == nil {
		return plain
	}
	return importPath
}

func (r *reach) addFunction(f function) {
	found := r.program.declarationsOf(f)
	r.addDecls(found)
	if f.isLiteral() {
		r.label = "a function literal"
		switch {
		case len(found) == 0:
			r.distrust("the source of the function literal at %s:%d is not at hand, so it may use variables around it; use a top-level function or a struct", f.file, f.line)
		case len(found) > 1:
			r.distrust("two function literals share line %d of %s; give each a line of its own", f.line, path.Base(f.file))
		case strings.Contains(f.name, "[...]"):
			r.distrust("a function literal lies in generic code whose type arguments cannot be seen; use a top-level function or a struct")
		default:
			r.content = append(r.content, "root "+found[0].resolved.hash)
		}
		return
	}

	r.label = path.Base(f.name)
	r.content = append(r.content, "root "+f.name)
	k := r.program.packageOf(f)
	r.addPackage(k)
	switch _, rest := splitName(f.name); {
	case strings.HasSuffix(f.name, "-fm"), k.path == "reflect":
		r.distrust("%s is a method bound to a value that cannot be seen; put the value itself in the slot, or use a top-level function", strings.TrimSuffix(r.label, "-fm"))
	case strings.Contains(f.name, "[...]"):
		r.distrust("the type arguments of %s cannot be seen; call it from a top-level function that has none", r.label)
	case strings.Contains(rest, "."): // a method expression, perhaps of a promoted method
		receiver, _, _ := strings.Cut(rest, ".")
		r.addNamedType(k.path, strings.Trim(receiver, "(*)"))
	case len(found) == 0 && (k.origin == library || k.origin == cell):
		r.distrust("the source of %s is not at hand; use a top-level function or a struct", r.label)
	}
}

// packageOf is the package that declares f. Inlining names a literal after its caller, so its file decides.
func (p *program) packageOf(f function) *pkg {
	importPath, _ := splitName(f.name)
	isTest := strings.HasSuffix(f.file, "_test.go")
	if folder, ok := strings.CutPrefix(path.Dir(f.file), p.libraryDir+"/"); ok && f.isLiteral() && !isTest {
		if inLibrary := libraryModule + "/" + folder; p.originOf(inLibrary) != local {
			importPath = inLibrary
		}
	}
	k := p.load(importPath)
	if tests := p.testsOf(k); tests != nil && isTest {
		return tests
	}
	return k
}

// declarationsOf returns the declarations that f may come from.
func (p *program) declarationsOf(f function) []*decl {
	k := p.packageOf(f)
	if f.isLiteral() {
		return p.literalsAt(k, f)
	}
	_, name := splitName(strings.NewReplacer("[...]", "", "(*", "", ")", "").Replace(strings.TrimSuffix(f.name, "-fm")))
	receiver, method, isMethod := strings.Cut(name, ".")
	if !isMethod {
		return k.lookup(name)
	}
	return slices.DeleteFunc(k.methodsOf(receiver), func(d *decl) bool { return d.name != method })
}

// literalsAt returns the function literals that fit f's line and signature. The line is
// that of f's first instruction, which may be in its body.
func (p *program) literalsAt(k *pkg, f function) []*decl {
	i := slices.IndexFunc(k.files, func(file *file) bool { return file.name == path.Base(f.file) })
	if i < 0 || k.outdated || !p.compiledIn(k, path.Dir(f.file)) {
		return nil
	}
	file := k.files[i]
	var found []*decl
	for node := range ast.Preorder(file.syntax) {
		literal, ok := node.(*ast.FuncLit)
		if !ok {
			continue
		}
		first, last := file.lines.Line(literal.Pos()), file.lines.Line(literal.End())
		if first < f.line && f.line < last {
			found = nil // the literals around this one have no code on the line
		}
		if first <= f.line && f.line <= last &&
			literal.Type.Params.NumFields() == f.typ.NumIn() && literal.Type.Results.NumFields() == f.typ.NumOut() {
			found = append(found, &decl{file: file, kind: token.FUNC, node: literal})
		}
	}
	return found
}

// compiledIn reports whether dir is where the compiler found the package.
func (p *program) compiledIn(k *pkg, dir string) bool {
	switch k.origin {
	case library:
		return dir == p.libraryDir+strings.TrimPrefix(k.path, libraryModule)
	case cell:
		return path.Base(dir) == filepath.Base(p.cellDir)
	}
	return dir == p.localDir(k.path)
}
