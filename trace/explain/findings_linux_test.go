package explain_test

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/trace/explain"
)

// record traces a fixture and deletes it, since the trace has to be enough.
func record(t *testing.T, name string) (elftest.Case, *trace.Trace) {
	t.Helper()
	if strings.HasPrefix(name, "musl-") {
		elftest.Need(t, "musl-gcc")
	}
	c := elftest.Build(t, "diagnose/"+name)
	tr := rtldtest.Record(t, c)
	if err := os.RemoveAll(c.Dir); err != nil {
		t.Fatal(err)
	}
	return c, tr
}

func wording(f explain.Finding) string {
	lines := []string{f.Summary, f.Fix}
	for _, e := range f.Evidence {
		lines = append(lines, e.Text)
	}
	return strings.Join(lines, "\n")
}

func TestEachFaultIsNamed(t *testing.T) {
	for _, name := range elftest.List(t, "diagnose") {
		t.Run(path.Base(name), func(t *testing.T) {
			t.Parallel()
			c, tr := record(t, path.Base(name))
			findings := explain.Findings(tr)
			checkForm(t, tr, findings)
			checkInParts(t, tr, findings)
			if c.Kind == "none" {
				requireHealthy(t, findings)
				return
			}
			i := slices.IndexFunc(findings, func(f explain.Finding) bool { return string(f.Kind) == c.Kind })
			if i < 0 || i > 0 && c.Exit != 0 {
				t.Fatalf("want %s first, got %+v", c.Kind, findings)
			}
			for _, mention := range c.Mentions {
				if text := wording(findings[i]); !strings.Contains(strings.ToLower(text), strings.ToLower(mention)) {
					t.Errorf("%q is not in:\n%s", mention, text)
				}
			}
		})
	}
}

func checkForm(t *testing.T, tr *trace.Trace, findings []explain.Finding) {
	t.Helper()
	for _, f := range findings {
		if f.Summary == "" || f.Fix == "" || len(f.Evidence) == 0 || strings.Contains(wording(f), "%!") || strings.Contains(wording(f), "unknown object") {
			t.Errorf("incomplete finding %+v", f)
		}
		for _, e := range f.Evidence {
			if e.Seq < 0 || e.Seq >= tr.Len() {
				t.Errorf("no event %d for %q", e.Seq, e.Text)
			}
		}
	}
}

func requireHealthy(t *testing.T, findings []explain.Finding) {
	t.Helper()
	if explain.Problems(findings) > 0 {
		t.Errorf("false alarm: %s", wording(findings[0]))
	}
}

func TestSeverity(t *testing.T) {
	for name, want := range map[string]explain.Severity{
		"runpath-transitive":      explain.Error,
		"wrapper-cleans-up":       explain.Error,
		"wrapper-ignores-failure": explain.Warning,
		"swallowed-dlopen":        explain.Error,
		"preload-bare-name":       explain.Warning,
		"silent-fallback":         explain.Note,
		"overlinked-program":      explain.Note,
	} {
		if _, tr := record(t, name); explain.Findings(tr)[0].Severity != want {
			t.Errorf("%s: want %s, got %+v", name, want, explain.Findings(tr)[0])
		}
	}
}

func TestInstalledProgramsAreHealthy(t *testing.T) {
	for _, command := range []string{
		"ffmpeg -version", "clang --version", "curl --version", "ls -l /", "getent passwd nobody", "ldd /bin/ls", "bash -c false",
		"python3 -c __import__('ssl'),__import__('ctypes'),__import__('sqlite3')",
	} {
		t.Run(command, func(t *testing.T) {
			argv := strings.Fields(command)
			elftest.Need(t, argv[0])
			tr := rtldtest.Record(t, elftest.Case{Argv: argv, Dir: t.TempDir()})
			checkForm(t, tr, explain.Findings(tr))
			requireHealthy(t, explain.Findings(tr))
		})
	}
}

// The Findings pane diagnoses a run while it grows, and a file can be cut anywhere.
func TestEveryPrefixCanBeDiagnosed(t *testing.T) {
	for _, name := range []string{"older-copy-already-loaded", "preload-after-chdir", "stale-data-pointer", "global-destroyed-twice", "handle-leaked"} {
		_, whole := record(t, name)
		var prefix trace.Trace
		for _, e := range whole.Events() {
			prefix.Append(e)
			checkForm(t, &prefix, explain.Findings(&prefix))
		}
	}
}
