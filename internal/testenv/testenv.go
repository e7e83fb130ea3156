// Package testenv gives a package's tests a store of their own, full effort and XLA.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/recnb/recnb/internal/backend"
)

// Main runs the tests and exits. It fails, and does not skip, where XLA is not set up.
func Main(m *testing.M) {
	store, err := os.MkdirTemp("", "recnb-test-store")
	if err == nil {
		err = errors.Join(os.Setenv("RECNB_STORE", store), os.Setenv("RECNB_OFFLINE", "1"),
			os.Setenv("GOMLX_BACKEND", "xla"), os.Unsetenv("RECNB_EFFORT"))
	}
	if err == nil {
		_, err = backend.Name()
	}
	code := 1
	if err == nil {
		code = m.Run()
	}
	if err = errors.Join(err, os.RemoveAll(store)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// Must returns the value, and panics on an error, which fails the test with the caller's line.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Want fails the test unless the claim holds.
func Want(t *testing.T, holds bool, claim string) {
	t.Helper()
	if !holds {
		t.Error("not so: " + claim)
	}
}

// WantError fails the test unless err's message holds every one of the words.
func WantError(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error %q lacks %q", err, word)
		}
	}
}
