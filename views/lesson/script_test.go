package lesson

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestBadScriptsAreExplained(t *testing.T) {
	const head = "title: t\nsummary: s\nrun: app ./app\n# Point\n"
	for script, want := range map[string]string{
		"":                              "needs a title",
		"run: app A=B":                  "names no program",
		"source: main.c":                "before the first point",
		head + "show: x":                `lesson.txt:5: "show:" is not part`,
		head + "source: other.c":        "no source called",
		head + "source: main.c int":     "2 times",
		head + "built: app":             "nothing builds",
		head + "to: other main":         "no run called",
		head + "to: app":                "incomplete",
		head + "to: app lunch":          "no kind of event",
		head + "to: app bind greet":     "neither FIELD=VALUE",
		head + "pane: app Window":       "no pane called",
		head + "pane: app GOT colour=1": "no option",
	} {
		_, err := read(fstest.MapFS{"1-x/lesson.txt": {Data: []byte(script)}, "1-x/main.c": {Data: []byte("int a;\nint b;\n")}}, "1-x")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", script, err, want)
		}
	}
}

func TestAPointFailsUnlessItHappens(t *testing.T) {
	for line, want := range map[string]string{
		"to: app bind symbol=farewell":    "never came to",
		"to: app call greet":              "no slot for greet",
		"pane: app GOT object=missing.so": "not loaded",
		"pane: app Maps row=missing.so":   "lacks the row",
		"stress: missing":                 "the screen lacks",
		"> {app missing}":                 "nothing is known",
	} {
		l := lessonCalled(t, "lazy-binding")
		l.points = nil
		must(t, l.parse("# Point\noutput: app\n"+line))
		recording, err := l.recording()
		must(t, err)
		if err := newPlayer(l, recording).playThrough(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", line, err, want)
		}
	}
}

func TestExportKeepsAStudentsWork(t *testing.T) {
	l, dir := lessonCalled(t, "dlopen"), filepath.Join(t.TempDir(), "new", "folder")
	must(t, l.Export(dir))
	must(t, l.Export(dir))
	edited := filepath.Join(dir, "plugin.c")
	must(t, os.WriteFile(edited, []byte("mine"), 0o666))
	if err := l.Export(dir); err == nil || !strings.Contains(err.Error(), edited) {
		t.Errorf("exporting over an edited file gave %v", err)
	}
	if kept, _ := os.ReadFile(edited); string(kept) != "mine" {
		t.Errorf("the edited file now holds %q", kept)
	}
}
