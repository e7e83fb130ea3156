package testenv

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// SaveNotebook writes cells as a notebook in a new folder. A cell that starts with "<" is Markdown.
func SaveNotebook(t *testing.T, sources ...string) string {
	t.Helper()
	type object = map[string]any
	var cells []object
	for _, source := range sources {
		cell := object{"cell_type": "markdown", "source": source, "metadata": object{}}
		if !strings.HasPrefix(source, "<") {
			cell["cell_type"], cell["outputs"], cell["execution_count"] = "code", []object{}, nil
		}
		cells = append(cells, cell)
	}
	content := Must(json.Marshal(object{"nbformat": 4, "nbformat_minor": 4, "metadata": object{}, "cells": cells}))
	path := filepath.Join(t.TempDir(), "a lesson.ipynb")
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
