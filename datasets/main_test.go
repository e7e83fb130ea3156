package datasets

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// TestMain keeps every test and example away from the user's folders and from the network.
func TestMain(m *testing.M) {
	// Property tests draw the same cases every time, unless -rapid.seed gives others.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "datasets")
	if err != nil {
		log.Fatal(err)
	}
	for name, value := range map[string]string{"RECNB_STORE": dir, "RECNB_DATA": "../testdata/data", "RECNB_OFFLINE": "1", "RECNB_EFFORT": ""} {
		if err := os.Setenv(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
	_ = os.RemoveAll(dir)
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func same[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func write(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func fileOf(t testing.TB, content string, options ...Option) Source {
	t.Helper()
	return File(temporary(t, content), options...)
}

func temporary(t testing.TB, content string) string {
	t.Helper()
	return write(t, filepath.Join(t.TempDir(), "log.csv"), content)
}

// spell writes a log as "user: item item; user: item".
func spell(l *Log) string {
	var users []string
	for user := int32(1); int(user) <= l.Users.Len(); user++ {
		line := l.Users.ID(user) + ":"
		from, to := l.Span(user)
		for _, item := range l.Item[from:to] {
			line += " " + l.Items.ID(item)
		}
		users = append(users, line)
	}
	return strings.Join(users, "; ")
}
