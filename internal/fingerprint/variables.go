package fingerprint

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
)

// doubt says why a package variable's source may not tell its value, or is empty.
// The library's own variables are its caches and locks, which no result depends on.
func (p *program) doubt(d *decl) string {
	k := d.file.pkg
	if d.name == "_" {
		return ""
	}
	if ast.IsExported(d.name) && k.path != "main" && !strings.HasSuffix(d.file.name, "_test.go") &&
		!within(k.path, libraryModule+"/internal") && !strings.HasPrefix(d.name, "Err") {
		return fmt.Sprintf("any package can assign the variable %s.%s; make it a constant or a function", path.Base(k.path), d.name)
	}
	if k.origin == library {
		return ""
	}
	if how := p.misuse(k)[d.name]; how != "" {
		return fmt.Sprintf("the variable %s %s, so its value is unknown; make it a constant, a function, or a field of the model", d.name, how)
	}
	return ""
}

// misuse maps each of a package's variables that may not hold what its declaration says to the reason.
func (p *program) misuse(k *pkg) map[string]string {
	if k.misused != nil {
		return k.misused
	}
	k.misused = map[string]string{}
	var files []*ast.File
	for _, f := range k.files {
		files = append(files, f.syntax)
	}
	// Imports are not read, so their types are invalid here, and an invalid type is never trusted.
	c := checker{&types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}}
	checked, _ := (&types.Config{Error: func(error) {}, FakeImportC: true}).Check(k.path, p.positions, files, c.Info)

	for _, f := range files {
		ast.PreorderStack(f, nil, func(node ast.Node, around []ast.Node) bool {
			name, ok := node.(*ast.Ident)
			if !ok || k.misused[name.Name] != "" {
				return true
			}
			variable, ok := checked.Scope().Lookup(name.Name).(*types.Var)
			switch object := c.ObjectOf(name); {
			case !ok:
			case c.Defs[name] == variable:
				k.misused[name.Name] = c.initialiser(around[len(around)-1].(*ast.ValueSpec))
			case object == variable:
				k.misused[name.Name] = c.use(name, around)
			case object == nil && !namesField(name, around[len(around)-1]): // in code that did not check
				k.misused[name.Name] = c.use(name, around)
			}
			return true
		})
	}
	return k.misused
}

func namesField(name *ast.Ident, parent ast.Node) bool {
	selector, isSelector := parent.(*ast.SelectorExpr)
	pair, isPair := parent.(*ast.KeyValueExpr)
	return isSelector && selector.Sel == name || isPair && pair.Key == name
}

type checker struct{ *types.Info }

// initialiser says what in a variable's declaration may differ from one run to the next.
func (c checker) initialiser(spec *ast.ValueSpec) (how string) {
	ast.Inspect(spec, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			if callee := c.Types[node.Fun]; !callee.IsType() && !callee.IsBuiltin() && !c.isPredeclared(node.Fun) {
				how = "is initialised by a call"
			}
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				how = "is initialised from a channel"
			}
		}
		return true
	})
	return how
}

func (c checker) isPredeclared(expr ast.Expr) bool {
	name, ok := expr.(*ast.Ident)
	return ok && c.Uses[name] != nil && c.Uses[name].Parent() == types.Universe
}

// use says how one mention of a variable may change it. It follows the mention out through
// fields and indexes, to the part of the variable that is meant.
func (c checker) use(name *ast.Ident, around []ast.Node) string {
	var part ast.Expr = name
	for _, parent := range slices.Backward(around) {
		if inner, ok := c.partOf(parent); ok && inner == part {
			part = parent.(ast.Expr)
			continue
		}
		switch parent := parent.(type) {
		case *ast.AssignStmt:
			if slices.Contains(parent.Lhs, part) {
				return "is assigned"
			}
		case *ast.IncDecStmt:
			return "is assigned"
		case *ast.UnaryExpr:
			if parent.Op == token.AND {
				return "has its address taken"
			}
		case *ast.SliceExpr:
			if _, isText := underlying(c.TypeOf(part)).(*types.Basic); parent.X == part && !isText {
				return "is sliced, which lets other code change it"
			}
		case *ast.SelectorExpr:
			if method, ok := c.Uses[parent.Sel].(*types.Func); !ok || !isSealed(method.Signature().Recv().Type()) {
				return "has a method called that may change it"
			}
		case *ast.RangeStmt:
			if parent.X != part {
				return "is assigned"
			}
			if c.hasSealedItems(part) {
				return ""
			}
		case *ast.CallExpr:
			if c.isPredeclared(parent.Fun) && slices.Contains([]string{"len", "cap"}, firstName(parent.Fun)) {
				return ""
			}
		}
		break
	}
	if !isSealed(c.TypeOf(part)) {
		return "is handed to code that may change it"
	}
	return ""
}

// partOf returns x if node is (x), *x, x[i] or a field of x.
func (c checker) partOf(node ast.Node) (x ast.Expr, ok bool) {
	switch node := node.(type) {
	case *ast.ParenExpr:
		return node.X, true
	case *ast.StarExpr:
		return node.X, true
	case *ast.IndexExpr:
		return node.X, true
	case *ast.SelectorExpr:
		_, isField := c.Uses[node.Sel].(*types.Var)
		return node.X, isField
	}
	return nil, false
}

func (c checker) hasSealedItems(collection ast.Expr) bool {
	switch t := underlying(c.TypeOf(collection)).(type) {
	case *types.Slice:
		return isSealed(t.Elem())
	case *types.Map:
		return isSealed(t.Key()) && isSealed(t.Elem())
	}
	return false
}

// isSealed reports whether a copy of a value of type t gives no way to change the original.
func isSealed(t types.Type) bool {
	switch t := underlying(t).(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid && t.Kind() != types.UnsafePointer
	case *types.Signature:
		return true
	case *types.Array:
		return isSealed(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !isSealed(f.Type()) })
	case *types.Tuple: // of "value, ok := m[key]"
		return t.Len() > 0 && isSealed(t.At(0).Type())
	}
	return false
}

func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	return t.Underlying()
}
