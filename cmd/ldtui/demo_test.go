package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestDemoListsALessonALine(t *testing.T) {
	var ids []string
	for line := range strings.Lines(printedBy(t, "demo", "--list")) {
		ids = append(ids, strings.Fields(line)[0])
	}
	want := strings.Fields("lazy-binding lazy-vs-now dlopen callback scope lifetime mangling search interposition " +
		"source-to-process sharing lookup got-overwrite ifunc tls copy-relocation")
	if !slices.Equal(ids, want) {
		t.Errorf("the lessons are %v, want %v", ids, want)
	}
}

func TestDemoExports(t *testing.T) {
	dir := t.TempDir()
	printedBy(t, "demo", "dlopen", "--export", dir)
	for _, name := range []string{"Makefile", "lesson.txt", "main.c", "plugin.c"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			t.Error(err)
		}
	}
}
