package engine

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/gomlx/core/graph"
	pkgerrors "github.com/pkg/errors"
)

// MistakeError is a panic in a model, with the place in the user's code that led to it.
type MistakeError struct{ message string }

func (m *MistakeError) Error() string { return m.message }

// Catch turns a panic into an error, when deferred. That is how GoMLX reports a wrong graph, and it keeps a
// mistake in one model from ending a whole study.
func Catch(err *error) {
	if cause := recover(); cause != nil {
		*err = explain(cause, nil)
	}
}

// catchIn is Catch for a graph that records where its nodes were made.
func catchIn(g *graph.Graph, err *error) {
	if cause := recover(); cause != nil {
		*err = explain(cause, g.Nodes())
	}
}

// explain runs on top of the stack that panicked. A block that returned a wrong shape has left that stack, so then the
// newest node that the user's code made stands in for it.
func explain(cause any, nodes []*graph.Node) error {
	if explained, ok := cause.(*MistakeError); ok {
		return explained
	}
	stack := make([]uintptr, 128)
	if at, found := userPlace(stack[:runtime.Callers(0, stack)]); found {
		return &MistakeError{fmt.Sprintf("%v\n  in %s%s", cause, at.names(), at.quote())}
	}
	for _, node := range slices.Backward(nodes) {
		if at, found := userPlace(stackOf(node)); found {
			return &MistakeError{fmt.Sprintf("%v\n  after your code made shape %s in %s%s", cause, node.Shape(), at.names(), at.quote())}
		}
	}
	return &MistakeError{fmt.Sprint(cause)}
}

func stackOf(node *graph.Node) (stack []uintptr) {
	if traced, ok := node.Trace().(interface{ StackTrace() pkgerrors.StackTrace }); ok {
		for _, frame := range traced.StackTrace() {
			stack = append(stack, uintptr(frame))
		}
	}
	return stack
}

// place is a line of the user's code, and the function that it calls there.
type place struct {
	runtime.Frame
	callee string
}

const libraryPath = "github.com/recnb/recnb/"

// userPlace finds the innermost frame of the user's that the library has called. That leaves out the main function.
func userPlace(stack []uintptr) (at place, found bool) {
	frames := runtime.CallersFrames(stack)
	for more := len(stack) > 0; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch users := isUsers(frame); {
		case found && !users && strings.HasPrefix(frame.Function, libraryPath):
			return at, true
		case found:
		case users:
			at.Frame, found = frame, true
		default:
			at.callee = frame.Function
		}
	}
	return at, false
}

var mainModule = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Path + "/"
	}
	return libraryPath
})

// isUsers reports whether a frame is in a cell, a test, or another package of a program that uses the library.
func isUsers(frame runtime.Frame) bool {
	return strings.HasPrefix(frame.Function, "main.") || strings.HasSuffix(frame.File, "_test.go") ||
		mainModule() != libraryPath && strings.HasPrefix(frame.Function, mainModule())
}

// decoration is what the runtime adds to a function's name as its author wrote it.
var decoration = regexp.MustCompile(`\[\.\.\.\]|^[^\[]*/|^main\.|[(*)]`)

func (p place) names() string {
	own := decoration.ReplaceAllString(p.Function, "")
	if strings.HasPrefix(p.callee, "runtime.") {
		return own
	}
	return decoration.ReplaceAllString(p.callee, "") + ", called by " + own
}

// quote gives the file's whole path, because GoNB knows it in a cell's errors, and adds the cell and its line.
func (p place) quote() string {
	quote := fmt.Sprintf("\n  at %s:%d", p.File, p.Line)
	source, _ := os.ReadFile(p.File) // a program may run where its source is not
	if lines := strings.Split(string(source), "\n"); len(source) > 0 && p.Line >= 1 && p.Line <= len(lines) {
		quote += "\n     " + strings.TrimSpace(lines[p.Line-1])
	}
	return quote
}
