package notebooks

import (
	"io/fs"
	"strings"
	"testing"
)

func TestTheSyllabusHasEveryLesson(t *testing.T) {
	syllabus, err := Files.ReadFile("README.md")
	lessons, _ := fs.Glob(Files, "*.ipynb")
	if err != nil || len(lessons) == 0 {
		t.Fatal(lessons, err)
	}
	for _, lesson := range lessons {
		if !strings.Contains(string(syllabus), "]("+lesson+")") {
			t.Errorf("README.md has no link to %s", lesson)
		}
	}
}
