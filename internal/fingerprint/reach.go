package fingerprint

import (
	"cmp"
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// reach gathers the code that one unit can run.
type reach struct {
	unit
	program  *program
	content  []string // everything to hash, in any order
	decls    map[*decl]bool
	packages map[*pkg]bool
	types    map[reflect.Type]bool
	isLocal  bool
}

func (p *program) newReach() *reach {
	return &reach{
		unit: unit{modules: map[string]bool{}}, program: p,
		decls: map[*decl]bool{}, packages: map[*pkg]bool{}, types: map[reflect.Type]bool{},
	}
}

func (p *program) unitOf(u use) *unit {
	if known, ok := p.units[u]; ok {
		return known
	}
	r := p.newReach()
	if u.pc == 0 {
		r.label = strings.TrimLeft(u.typ.String(), "*")
		r.addType(u.typ)
		p.units[u] = r.finish(u.typ.String())
	} else {
		f := functionAt(u)
		r.addFunction(f)
		p.units[u] = r.finish(f.name)
	}
	return p.units[u]
}

// finish hashes what was reached. The name is the unit's in this executable.
func (r *reach) finish(name string) *unit {
	if r.isLocal {
		executable, err := r.program.executableHash()
		r.content, r.err = append(r.content, name, executable), cmp.Or(r.err, err)
	}
	slices.Sort(r.content)
	r.hash = hashOf(slices.Compact(r.content)...)
	return &r.unit
}

func (r *reach) distrust(format string, args ...any) {
	r.volatile = cmp.Or(r.volatile, fmt.Sprintf(format, args...))
}

func (r *reach) addDecls(decls []*decl) {
	for _, d := range decls {
		if r.decls[d] {
			continue
		}
		r.decls[d] = true
		found := r.program.resolve(d)
		r.err = cmp.Or(r.err, found.err)
		if d.file.pkg.origin != local { // local source is read only for what makes it volatile
			r.content = append(r.content, found.hash)
		}
		if found.captured != "" {
			r.distrust("a function literal uses the variable %s from the function around it; make that a constant, or a field of a struct", found.captured)
		}
		if d.kind == token.VAR {
			r.volatile = cmp.Or(r.volatile, r.program.doubt(d))
		}
		r.addPackage(d.file.pkg)
		for _, importPath := range sortedKeys(found.imports) {
			r.addPackage(r.program.load(importPath))
		}
		r.addDecls(found.decls)
	}
}

func (r *reach) addPackage(k *pkg) {
	if r.packages[k] {
		return
	}
	r.packages[k] = true
	r.err = cmp.Or(r.err, k.err)
	r.content = append(r.content, k.foreign...)
	switch k.origin {
	case local:
		r.isLocal = true
	case versioned:
		r.addModule(r.program.moduleOf(k.path))
	}
	r.addDecls(k.inits)
}

func (r *reach) addModule(module string) {
	p := r.program
	modules := []string{module}
	if p.pinned[module] == "" {
		// What an unknown module imports is unknown too: it may be any module, or any part of the library.
		modules = slices.Concat(computing, sortedKeys(p.linked))
		whole, err := readAll(p.library, "*")
		r.content, r.err = append(r.content, hashOf(whole...)), cmp.Or(r.err, err)
	} else if slices.Contains(computing, module) {
		modules = computing
	}
	for _, module := range modules {
		r.modules[module] = true
		r.isLocal = r.isLocal || p.versionOf(module) == ""
	}
}

// addType adds a type's declaration. A type without one at the top level has no methods of its
// own, so its shape, and the types in it, are all its code.
func (r *reach) addType(t reflect.Type) {
	if r.types[t] {
		return
	}
	r.types[t] = true
	r.content = append(r.content, "type "+t.PkgPath()+" "+t.String())
	if t.PkgPath() != "" {
		name, arguments, _ := strings.Cut(t.Name(), "[")
		r.addTypeArguments(t, arguments)
		declared := r.addNamedType(t.PkgPath(), name)
		if origin := r.program.load(t.PkgPath()).origin; origin == standard || origin == bystander || origin == versioned ||
			declared && origin == library {
			return
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			r.content = append(r.content, fmt.Sprintln("field", t, i, f.Name, f.Anonymous, f.Type, f.Tag))
			r.addType(f.Type)
		}
	case reflect.Map:
		r.addType(t.Key())
		fallthrough
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		r.addType(t.Elem())
	}
	r.content = append(r.content, fmt.Sprintln("kind", t, t.Kind()))
}

// addNamedType reports whether it found the type's declaration.
func (r *reach) addNamedType(importPath, name string) bool {
	k := r.program.load(importPath)
	if tests := r.program.testsOf(k); tests != nil && len(k.lookup(name)) == 0 {
		k = tests
	}
	r.addPackage(k)
	found := slices.DeleteFunc(slices.Clone(k.lookup(name)), func(d *decl) bool { return d.kind != token.TYPE })
	r.addDecls(found)
	return len(found) > 0
}

// qualifiedType matches a type in the text of type arguments; a dot and a number mark one declared in a function.
var qualifiedType = regexp.MustCompile(`([\pL\pN_./~%-]+)\.([\pL\pN_]+)(·\d+)?`)

// addTypeArguments adds the type arguments of a generic type, which reflection gives only as text.
func (r *reach) addTypeArguments(t reflect.Type, arguments string) {
	for _, match := range qualifiedType.FindAllStringSubmatch(arguments, -1) {
		r.addNamedType(unescape(strings.TrimPrefix(match[1], "...")), match[2])
		if match[3] != "" {
			r.distrust("the type %s has the argument %s, which is declared inside a function; declare it at the top level", t, match[2])
		}
	}
}
