package main

import (
	"os"
	"strings"
	"testing"

	"ldtui/elf/elftest"
)

func TestALessonOfOnesOwn(t *testing.T) {
	elftest.Need(t, "cc", "make", "nm")
	t.Chdir(t.TempDir())
	edit := func(old, with string) {
		script, err := os.ReadFile("mine/lesson.txt")
		must(t, err)
		must(t, os.WriteFile("mine/lesson.txt", []byte(strings.Replace(string(script), old, with, 1)), 0o600))
	}
	answer(t, 0, "demo", "dlopen", "--export", "mine")
	elftest.Output(t, "make", "-C", "mine")
	here, _ := os.Getwd()
	edit("build: app cc", "build: mark touch '"+here+"/ran'\nbuild: app cc")
	answer(t, 0, "demo", "--check", "./mine")
	answer(t, statusTrouble, "demo", "--recorded", "./mine", "--html", "mine/page.html")
	answer(t, 0, "demo", "--record", "./mine")
	must(t, os.Remove("ran"))

	// A recording outlasts a change of words, and runs nothing.
	edit("# A plugin", "# My <b>plugin</b>")
	for range 2 {
		answer(t, 0, "demo", "--recorded", "./mine", "--html", "mine/page.html")
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("playing the recording ran a command")
	}
	page, err := os.ReadFile("mine/page.html")
	must(t, err)
	mentions(t, string(page), "My &lt;b&gt;plugin&lt;/b&gt;", `id="point-11"`, "int factor = 2;", "The process answers: 2")
	answer(t, statusTrouble, "demo", "./mine", "--html", "mine/main.c")

	edit("symbol=scale", "symbol=nothing")
	answer(t, 1, "demo", "--check", "./mine")
	answer(t, statusTrouble, "demo", "--recorded", "./mine", "--html", "mine/page.html")
}
