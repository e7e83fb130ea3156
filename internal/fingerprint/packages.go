package fingerprint

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// pkg is a package with its top-level declarations, where its source is at hand.
type pkg struct {
	path   string
	origin origin
	folder fs.FS
	tested *pkg // for a library package's own tests, that package

	files    []*file
	decls    map[string][]*decl // by name; build constraints may give a name several
	methods  map[string][]*decl // by the name of the receiver's type
	inits    []*decl            // what runs when the package is initialised
	foreign  []string           // its C and assembly
	outdated bool               // its source is newer than the executable
	err      error

	misused map[string]string // see misuse
}

type file struct {
	pkg    *pkg
	name   string
	source []byte
	lines  *token.File
	syntax *ast.File
}

// decl is a function, a method, a type, a variable, a constant or an iota group, and also
// a function literal or the body of an init function.
type decl struct {
	file     *file
	kind     token.Token // FUNC, TYPE, VAR or CONST
	name     string
	node     ast.Node
	doc      *ast.CommentGroup
	resolved *references
}

func (f *file) slice(from, to token.Pos) []byte {
	return f.source[f.lines.Offset(from):f.lines.Offset(to)]
}

// text is the declaration as written, with its doc comment.
func (d *decl) text() string {
	from := d.node.Pos()
	if d.doc != nil {
		from = d.doc.Pos()
	}
	return string(d.file.slice(from, d.node.End()))
}

// tokens is node's source without comments, spacing or optional punctuation.
func (f *file) tokens(node ast.Node) string {
	source := f.slice(node.Pos(), node.End())
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	var text []byte
	separator := ""
	for {
		switch _, kind, literal := s.Scan(); kind {
		case token.EOF:
			return string(text)
		case token.COMMA, token.SEMICOLON:
			separator += kind.String()
		case token.RPAREN, token.RBRACE, token.RBRACK:
			text, separator = append(text, kind.String()...), ""
		default:
			if literal == "" {
				literal = kind.String()
			}
			text, separator = append(append(append(text, separator...), ' '), literal...), ""
		}
	}
}

// load returns a package, and parses it the first time.
func (p *program) load(importPath string) *pkg {
	if loaded, ok := p.packages[importPath]; ok {
		return loaded
	}
	k := &pkg{path: importPath, origin: p.originOf(importPath)}
	p.packages[importPath] = k
	isTest := func(name string) bool { return strings.HasSuffix(name, "_test.go") }
	switch k.origin {
	case library:
		if k.folder, k.err = fs.Sub(p.library, strings.TrimPrefix(importPath, libraryModule+"/")); k.err == nil {
			k.err = p.parse(k, func(name string) bool { return !isTest(name) })
		}
	case cell:
		p.parseFromDisk(k, p.cellDir, func(name string) bool { return !isTest(name) })
	case local:
		p.parseFromDisk(k, p.localDir(importPath), func(name string) bool { return p.isTest() || !isTest(name) })
	}
	return k
}

// testsOf returns the test files that this program compiled into a library package, or nil.
func (p *program) testsOf(k *pkg) *pkg {
	name := k.path + ".test"
	if p.build.Path == name && k.origin != local && p.packages[name] == nil {
		p.packages[name] = &pkg{path: k.path, origin: local, tested: k}
		p.parseFromDisk(p.packages[name], p.localDir(k.path), func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	}
	return p.packages[name]
}

// parseFromDisk reads source that may have changed or gone since the build; a cell's then counts as local code.
func (p *program) parseFromDisk(k *pkg, dir string, wanted func(name string) bool) {
	k.folder = os.DirFS(dir)
	if dir == "" || p.parse(k, wanted) != nil || len(k.files) == 0 {
		k.outdated = true
	}
	for _, f := range k.files {
		if info, err := fs.Stat(k.folder, f.name); err != nil || info.ModTime().After(p.built) {
			k.outdated = true
		}
	}
	if k.outdated {
		k.origin = local
	}
}

func (p *program) parse(k *pkg, wanted func(name string) bool) error {
	k.decls, k.methods = map[string][]*decl{}, map[string][]*decl{}
	items, err := fs.ReadDir(k.folder, ".")
	if err != nil {
		return err
	}
	for _, item := range items {
		name := item.Name()
		if !slices.Contains([]string{".go", ".c", ".h", ".s"}, path.Ext(name)) || !wanted(name) || name[0] == '.' || name[0] == '_' {
			continue
		}
		source, err := fs.ReadFile(k.folder, name)
		if err != nil {
			return err
		}
		if path.Ext(name) != ".go" {
			k.foreign = append(k.foreign, string(source))
			continue
		}
		syntax, err := parser.ParseFile(p.positions, name, source, parser.ParseComments)
		if err != nil {
			return err
		}
		if strings.HasSuffix(syntax.Name.Name, "_test") == strings.HasSuffix(k.path, "_test") {
			k.index(&file{k, name, source, p.positions.File(syntax.Pos()), syntax})
		}
	}
	return nil
}

func (k *pkg) index(f *file) {
	k.files = append(k.files, f)
	for _, node := range f.syntax.Decls {
		switch node := node.(type) {
		case *ast.FuncDecl:
			k.indexFunction(f, node)
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				k.indexSpec(f, node, spec)
			}
		}
	}
}

func (k *pkg) indexFunction(f *file, node *ast.FuncDecl) {
	d := &decl{file: f, kind: token.FUNC, name: node.Name.Name, node: node, doc: node.Doc}
	switch {
	case node.Recv != nil && len(node.Recv.List) > 0:
		receiver := firstName(node.Recv.List[0].Type)
		k.methods[receiver] = append(k.methods[receiver], d)
	case d.name == "init" && node.Body != nil:
		body := *node.Body
		if body.List = slices.DeleteFunc(slices.Clone(body.List), f.registersChoices); len(body.List) > 0 {
			d.node = &body
			k.inits = append(k.inits, d)
		}
	default:
		k.decls[d.name] = append(k.decls[d.name], d)
	}
}

// registersChoices recognises a call of settings.Register. That only lets a choice be named, and
// a chosen value is fingerprinted in its slot, so one model's code need not reach every loss.
func (f *file) registersChoices(statement ast.Stmt) bool {
	_, isCall := statement.(*ast.ExprStmt)
	text := f.tokens(statement)
	return isCall && f.pkg.origin == library &&
		(strings.HasPrefix(text, " settings . Register (") || strings.HasPrefix(text, " settings . Register ["))
}

func (k *pkg) indexSpec(f *file, group *ast.GenDecl, spec ast.Spec) {
	d := &decl{file: f, kind: group.Tok, node: spec}
	if !group.Lparen.IsValid() {
		d.doc = group.Doc
	}
	switch spec := spec.(type) {
	case *ast.ImportSpec:
		if spec.Path.Value == `"C"` {
			k.foreign = append(k.foreign, group.Doc.Text(), spec.Doc.Text())
		}
	case *ast.TypeSpec:
		d.name = spec.Name.Name
		k.decls[d.name] = append(k.decls[d.name], d)
	case *ast.ValueSpec:
		if spec.Doc != nil {
			d.doc = spec.Doc
		}
		if group.Tok == token.CONST && (len(spec.Values) == 0 || strings.Contains(f.tokens(spec), " iota")) {
			d.node = group // its value depends on its place
		}
		for _, name := range spec.Names {
			named := *d
			named.name = name.Name
			if name.Name != "_" {
				k.decls[name.Name] = append(k.decls[name.Name], &named)
			} else if group.Tok == token.VAR && spec.Type == nil && k.origin == library {
				k.inits = append(k.inits, &named) // there for its effect, unlike "var _ Interface = T{}"
			}
		}
	}
}

// firstName is the first identifier in a node: T in *T, or in T[K].
func firstName(node ast.Node) string {
	for node := range ast.Preorder(node) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// lookup returns the top-level declarations of a name.
func (k *pkg) lookup(name string) []*decl {
	if found := k.decls[name]; len(found) > 0 || k.tested == nil {
		return found
	}
	return k.tested.decls[name]
}

// methodsOf returns a type's methods, those declared on its aliases too.
func (k *pkg) methodsOf(typeName string) []*decl {
	methods := slices.Clone(k.methods[typeName])
	for receiver := range k.methods {
		for _, d := range k.decls[receiver] {
			if spec, ok := d.node.(*ast.TypeSpec); ok && spec.Assign.IsValid() && receiver != typeName && firstName(spec.Type) == typeName {
				methods = append(methods, k.methodsOf(receiver)...)
			}
		}
	}
	return methods
}
