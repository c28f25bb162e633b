package lesson

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"ldtui/views/text"
)

func parsed(script string) *Lesson {
	l := &Lesson{ID: "x", files: fstest.MapFS{"lesson.txt": {Data: []byte(script)}, "main.c": {Data: []byte("int a;\nint b;\n")}}}
	l.mistakes.add(l.read())
	return l
}

func TestBadScriptsAreExplained(t *testing.T) {
	const head = "title: t\nsummary: s\nrun: app ./app\n# Point\n"
	const ask = head + "ask: Why?\nchoice: a => 1\nchoice: b => 2\n"
	for script, want := range map[string]string{
		"":                              "needs a title",
		"run: app A=B":                  "names no program",
		"run: ./app 1":                  "cannot name a run",
		"source: main.c":                "before the first point",
		head + "run: b ./b":             ":5: run: must come before",
		head + "show: x":                `x/lesson.txt:5: "show" is no key`,
		head + "> caf\xe9":              ":5: this line is not UTF-8",
		head + "source: other.c":        "no source called",
		head + "source: main.c int":     "2 times",
		head + "built: app":             "nothing builds",
		head + "to: other main":         "no run called",
		head + "to: app":                "incomplete",
		head + "to: app lunch":          "no kind of event",
		head + "to: app bind greet":     "neither FIELD=VALUE",
		head + "pane: app Window":       "no pane called",
		head + "pane: app GOT colour=1": "no option",
		head + "> a\n> {ap value}":      ":6: {ap value} starts with no run",
		head + "check: a is b":          "needs two sides",
		head + "choice: a => 1":         "must follow an ask",
		ask:                             ":5: a question needs an answer",
		ask + "answer: 1":               ":8: the process gives the answer",
		ask + "answer: {app at}":        "the last cannot ask",
	} {
		if err := parsed(script).Mistakes(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", script, err, want)
		}
	}
}

func TestHowAScriptWasSavedChangesNothing(t *testing.T) {
	keys := regexp.MustCompile(`(?m)^[a-z]+:`)
	for _, l := range all(t) {
		script := strings.Replace(l.script, "title:", "title: Café", 1)
		read := func(script string) *Lesson {
			again := &Lesson{sources: l.sources}
			again.parse(decode(script))
			return again
		}
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(script)
		for name, saved := range map[string]string{
			"CRLF":            strings.ReplaceAll(script, "\n", "\r\n"),
			"CR":              strings.ReplaceAll(script, "\n", "\r"),
			"byte-order mark": "\ufeff" + script,
			"UTF-16":          utf16,
			"tabs":            strings.ReplaceAll(script, " ", "\t"),
			"margins":         strings.ReplaceAll(script, "\n", " \t\n  "),
			"capitals":        keys.ReplaceAllStringFunc(script, strings.ToUpper),
			"decomposed":      norm.NFD.String(script),
		} {
			if !reflect.DeepEqual(read(saved), read(script)) {
				t.Errorf("%s differs with %s: %v", l.ID, name, read(saved).Mistakes())
			}
		}
	}
}

func FuzzScript(f *testing.F) {
	lessons, _ := All()
	f.Add(lessons[0].script)
	f.Fuzz(func(t *testing.T, script string) {
		l := parsed(script)
		shown := []string{l.Title, l.Summary}
		for _, pt := range l.points {
			shown = append(shown, pt.heading.text)
		}
		if all := strings.Join(shown, " "); all != text.Safe(all) {
			t.Errorf("%q would reach the terminal", all)
		}
		l.commands()
		l.makefile()
	})
}

func TestCheckNamesTheLineOfEachMistake(t *testing.T) {
	l := lessonCalled(t, "lazy-binding")
	recording, err := l.recording()
	must(t, err)
	lines := []struct{ text, want string }{
		{"title: t", ""}, {"summary: s", ""}, {"run: app ./app", ""},
		{"# One", ""}, {"to: app bind symbol=farewell", "never came to"}, {"stress: only for want of that move", ""},
		{"# Two", ""}, {"to: app call nothing", "no slot for nothing"},
		{"# Three", ""}, {"to: app main", ""}, {"pane: app GOT object=missing.so", "not loaded"},
		{"# Four", ""}, {"pane: app Maps row=missing.so", "lacks the row"},
		{"# Five", ""}, {"output: app", ""}, {"stress: missing", "the screen lacks"}, {"> Fine { }.", ""},
		{"> {app no}", "nothing is known"},
		{"check: {app at} != main", "are both main"}, {"colour: red", "is no key"},
		{"ask: Where?", ""}, {"choice: a => x", ""}, {"choice: b => y", ""}, {"answer: {app at}", "fits 0 choices"}, {"# Six", ""},
	}
	var script, want []string
	for i, line := range lines {
		script = append(script, line.text)
		if line.want != "" {
			want = append(want, fmt.Sprintf(`x/lesson.txt:%d: .*%s.*`, i+1, line.want))
		}
	}
	l = parsed(strings.Join(script, "\n"))
	got := fmt.Sprint(l.locate(l.findMistakes(recording, l.mistakes)))
	if !regexp.MustCompile("^" + strings.Join(want, "\n") + "$").MatchString(got) {
		t.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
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
