package fingerprint

import (
	"go/ast"
	"go/build/constraint"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// references is a declaration's own hash and what it names.
type references struct {
	hash     string
	decls    []*decl
	imports  map[string]bool
	captured string // a variable of the enclosing function that a literal uses
	err      error
}

// resolve finds what a declaration names. It uses no types, so where a name is in doubt every reading counts.
func (p *program) resolve(d *decl) *references {
	if d.resolved != nil {
		return d.resolved
	}
	r := resolver{program: p, decl: d, references: references{imports: map[string]bool{}}}
	r.walk(d.node)
	if d.kind == token.TYPE {
		r.decls = append(r.decls, d.file.pkg.methodsOf(d.name)...)
	}

	content := []string{d.file.pkg.path, d.kind.String(), d.name}
	if body, ok := d.node.(*ast.BlockStmt); ok { // of an init function, less some statements
		for _, statement := range body.List {
			content = append(content, d.file.tokens(statement))
		}
	} else {
		content = append(content, d.file.tokens(d.node))
	}
	embedded, err := d.embeddedFiles()
	r.hash, r.err = hashOf(slices.Concat(content, r.qualified, d.file.constraints(), embedded)...), err
	d.resolved = &r.references
	return d.resolved
}

type resolver struct {
	references
	program   *program
	decl      *decl
	qualified []string // the package behind each imported name, since two may share one
	borrowed  map[any]bool
}

func (r *resolver) walk(root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl: // its own name is no reference
			if node.Recv != nil {
				r.walk(node.Recv)
			}
			r.walk(node.Type)
			if node.Body != nil {
				r.walk(node.Body)
			}
		case *ast.Field: // nor are the names of fields, parameters and interface methods
			r.walk(node.Type)
		case *ast.CompositeLit:
			r.composite(node)
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); !ok || !r.importedBy(x, node.Sel.Name) {
				r.walk(node.X)
			}
		case *ast.Ident:
			r.identifier(node)
		default:
			return true
		}
		return false
	})
}

// composite skips the keys of a literal that is known to be a struct's.
func (r *resolver) composite(literal *ast.CompositeLit) {
	typ := literal.Type
	if typ != nil {
		r.walk(typ)
	}
	if name, ok := typ.(*ast.Ident); ok {
		var declaration any = name
		if local := r.localDeclaration(name); local != nil {
			declaration = local
		} else if found := r.decl.file.pkg.lookup(name.Name); len(found) == 1 {
			declaration = found[0].node
		}
		if spec, ok := declaration.(*ast.TypeSpec); ok {
			typ = spec.Type
		}
	}
	_, isStruct := typ.(*ast.StructType)
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && isStruct {
			element = pair.Value
		}
		r.walk(element)
	}
}

// localDeclaration is where a name is declared inside a function, or nil if it is not.
// The parser's resolution falls short only for the keys of composite literals, where it may find too much.
// The alternative, go/types, is too slow to run on the library in every cell.
func (r *resolver) localDeclaration(name *ast.Ident) ast.Node {
	if name.Obj == nil || name.Obj == r.decl.file.syntax.Scope.Lookup(name.Name) {
		return nil
	}
	node, _ := name.Obj.Decl.(ast.Node)
	return node
}

func (r *resolver) identifier(name *ast.Ident) {
	if local := r.localDeclaration(name); local != nil {
		if !contains(r.decl.node, local) {
			r.borrow(name.Name, local)
		}
		return
	}
	if found := r.decl.file.pkg.lookup(name.Name); len(found) > 0 {
		r.decls = append(r.decls, found...)
	} else if name.IsExported() {
		r.guess(name.Name, func(spec *ast.ImportSpec) bool { return spec.Name != nil && spec.Name.Name == "." })
	}
}

func contains(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.Pos() < outer.End()
}

// borrow handles a name that a function literal takes from the function around it.
// A constant or a type is code like any other, but a variable's value is unknown.
func (r *resolver) borrow(name string, declaration ast.Node) {
	if r.borrowed[declaration] {
		return
	}
	if r.borrowed == nil {
		r.borrowed = map[any]bool{}
	}
	r.borrowed[declaration] = true
	for node := range ast.Preorder(r.decl.file.syntax) {
		group, ok := node.(*ast.GenDecl)
		if ok && group.Tok != token.VAR && slices.ContainsFunc(group.Specs, func(s ast.Spec) bool { return s == declaration }) {
			r.qualified = append(r.qualified, r.decl.file.tokens(group))
			r.walk(group)
			return
		}
	}
	if r.captured == "" {
		r.captured = name
	}
}

// importedBy resolves x.name if x is a package, and reports whether it is.
func (r *resolver) importedBy(x *ast.Ident, name string) bool {
	if r.localDeclaration(x) != nil || len(r.decl.file.pkg.lookup(x.Name)) > 0 || types.Universe.Lookup(x.Name) != nil {
		return false
	}
	for _, spec := range r.decl.file.syntax.Imports {
		if importName(spec) == x.Name {
			r.imported(importPath(spec), name)
			return true
		}
	}
	if x.IsExported() {
		return false // from a dot import
	}
	r.guess(name, func(spec *ast.ImportSpec) bool { return spec.Name == nil }) // a package not named after its path
	return true
}

// guess resolves a name among some of the file's imports: to the one that declares it, or else to all whose source is unread.
func (r *resolver) guess(name string, candidate func(*ast.ImportSpec) bool) {
	var unread []string
	for _, spec := range r.decl.file.syntax.Imports {
		if !candidate(spec) {
			continue
		}
		k := r.program.load(importPath(spec))
		if len(k.lookup(name)) > 0 {
			r.imported(k.path, name)
			return
		}
		if k.origin != library && k.origin != bystander {
			unread = append(unread, k.path)
		}
	}
	slices.Sort(unread)
	for _, importPath := range unread {
		r.imported(importPath, name)
	}
}

func (r *resolver) imported(importPath, name string) {
	r.qualified = append(r.qualified, importPath)
	r.imports[importPath] = true
	r.decls = append(r.decls, r.program.load(importPath).lookup(name)...)
}

func importPath(spec *ast.ImportSpec) string {
	unquoted, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	return unquoted
}

// importName is the name that an import goes by, if its package follows the convention.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	folder, last := path.Split(importPath(spec))
	if _, err := strconv.Atoi(strings.TrimPrefix(last, "v")); err == nil {
		return path.Base(folder)
	}
	return last
}

// constraints is the file's //go:build line, if any.
func (f *file) constraints() []string {
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() > f.syntax.Package {
				return nil
			}
			if constraint.IsGoBuild(comment.Text) {
				return []string{comment.Text}
			}
		}
	}
	return nil
}

// embeddedFiles returns the names and contents of the files that a variable's go:embed lines bring.
func (d *decl) embeddedFiles() ([]string, error) {
	if d.kind != token.VAR || d.doc == nil || d.file.pkg.origin == local {
		return nil, nil
	}
	var content []string
	for _, comment := range d.doc.List {
		patterns, ok := strings.CutPrefix(comment.Text, "//go:embed ")
		if !ok {
			continue
		}
		for pattern := range strings.FieldsSeq(patterns) {
			files, err := readAll(d.file.pkg.folder, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
			if err != nil {
				return nil, err
			}
			content = append(content, files...)
		}
	}
	return content, nil
}

// readAll returns the names and contents of the files that match pattern or lie in a folder that does.
func readAll(folder fs.FS, pattern string) ([]string, error) {
	matches, err := fs.Glob(folder, pattern)
	if err == nil && len(matches) == 0 {
		err = &fs.PathError{Op: "read", Path: pattern, Err: fs.ErrNotExist}
	}
	var content []string
	for i := 0; i < len(matches) && err == nil; i++ {
		err = fs.WalkDir(folder, matches[i], func(name string, item fs.DirEntry, err error) error {
			if err != nil || item.IsDir() {
				return err
			}
			data, err := fs.ReadFile(folder, name)
			content = append(content, name, string(data))
			return err
		})
	}
	return content, err
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
