// Package fingerprint hashes the code that a function or a value can run, declaration by
// declaration, without comments or formatting. docs/store.md gives the rules.
//
// The library's source is embedded, and a notebook cell's is read from the kernel's folder.
// A versioned module stands for itself by its version, and any other code by the executable's hash.
package fingerprint

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/recnb/recnb/internal/store"
)

// Code is the share of a key that comes from code.
type Code struct {
	Parts    []store.Part // a hash for each root and for each thing in its slots, then versions
	Volatile string       // why Parts may miss a change, and how to fix that; empty if they cannot
}

// Of fingerprints the code that roots reach. A root is a function or a value; a value brings its
// type with all methods, and the dynamic types and the functions in its fields. What the fields
// hold besides code is package settings' concern. Of is safe for concurrent use.
func Of(roots ...any) (Code, error) {
	p, err := running()
	if err != nil {
		return Code{}, err
	}
	return p.of(roots...)
}

// Source returns the text of a function's declaration with its doc comment. A method
// expression, such as models.SASRec.Encode, gives the method.
func Source(function any) (string, error) {
	p, err := running()
	if err != nil {
		return "", err
	}
	v := reflect.ValueOf(function)
	if v.Kind() != reflect.Func || v.IsNil() {
		return "", fmt.Errorf("only a function or a method has source to show, not %#v", function)
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	f := functionOf(v)
	if found := p.declarationsOf(f); len(found) > 0 {
		return found[0].text(), nil
	}
	return "", fmt.Errorf("the source of %s is not at hand", f.name)
}

func (p *program) of(roots ...any) (Code, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	var units []*unit
	for _, use := range usesIn(roots) {
		units = append(units, p.unitOf(use))
	}
	var code Code
	modules := map[string]bool{}
	for _, u := range distinct(units) {
		if u.err != nil {
			return Code{}, fmt.Errorf("fingerprinting %s: %w", u.label, u.err)
		}
		code.Parts = append(code.Parts, store.Part{Name: "code of " + u.label, Value: u.hash})
		code.Volatile = cmp.Or(code.Volatile, u.volatile)
		maps.Copy(modules, u.modules)
	}
	code.Parts = append(code.Parts, p.versionParts(modules)...)
	return code, nil
}

// unit is a root, or the content of a slot, with all the code that it reaches.
type unit struct {
	label    string // such as "models.SASRec"
	hash     string
	modules  map[string]bool
	volatile string
	err      error
}

// distinct drops repeats. The settings say which slot holds which unit, but only by a lower-cased
// name without a package, so namesakes such as two function literals keep their every place.
func distinct(units []*unit) []*unit {
	name := func(u *unit) string { return strings.ToLower(u.label[strings.LastIndex(u.label, ".")+1:]) }
	first := map[string]*unit{}
	ambiguous := map[string]bool{}
	for _, u := range units {
		first[name(u)] = cmp.Or(first[name(u)], u)
		ambiguous[name(u)] = ambiguous[name(u)] || first[name(u)] != u
	}
	listed := map[*unit]bool{}
	return slices.DeleteFunc(units, func(u *unit) bool {
		repeat := listed[u] && !ambiguous[name(u)]
		listed[u] = true
		return repeat
	})
}

// hashOf hashes a list of texts.
func hashOf(texts ...string) string {
	h := sha256.New()
	for _, text := range texts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(text), text) // a hash never fails
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
