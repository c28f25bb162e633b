package explain_test

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/trace/override"
)

// fixture is a case of testdata/diagnose, with what its case.json says beyond [elftest.Case].
type fixture struct {
	elftest.Case `json:"-"`
	Needs        []string // tools and files
	Root         bool     // only root can build it
	Avoid        []string // advice that does not work
	Incurable    bool     // without this cause, it fails for another
	Alone        bool     // no other finding is above a note
}

func build(t *testing.T, name string) (f fixture) {
	t.Helper()
	data, err := os.ReadFile(elftest.Testdata("diagnose", name, "case.json"))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &f); err != nil {
		t.Fatal(err)
	}
	if strings.HasPrefix(name, "musl-") {
		elftest.Need(t, "musl-gcc")
	}
	elftest.Need(t, f.Needs...)
	if f.Root && os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	f.Case = elftest.Build(t, "diagnose/"+name)
	return f
}

// record traces a fixture and deletes it, since the trace has to be enough.
func record(t *testing.T, name string) (fixture, *trace.Trace) {
	t.Helper()
	c := build(t, name)
	tr := rtldtest.Record(t, c.Case)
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
			f := findingOf(t, c, findings)
			if len(f.Experiment) > 0 && c.Exit != 0 {
				checkExperiment(t, c, f)
			}
			if c.Alone && explain.Problems(findings) > 1 {
				t.Errorf("one cause, but: %s", findings[1].Summary)
			}
			for _, advice := range c.Avoid {
				if strings.Contains(f.Fix, advice) {
					t.Errorf("%q does not work: %s", advice, f.Fix)
				}
			}
			for _, mention := range c.Mentions {
				if text := wording(f); !strings.Contains(strings.ToLower(text), strings.ToLower(mention)) {
					t.Errorf("%q is not in:\n%s", mention, text)
				}
			}
		})
	}
}

// checkExperiment runs a fixture again, from its first state, without the cause of its finding.
func checkExperiment(t *testing.T, c fixture, f explain.Finding) {
	t.Helper()
	fresh := elftest.Build(t, c.Name)
	o := rtldtest.Options(t, fresh)
	for flag := range slices.Chunk(f.Experiment, 2) {
		value := strings.ReplaceAll(flag[1], c.Dir, fresh.Dir)
		if flag[0] == "-e" {
			key, _, _ := strings.Cut(value, "=")
			o.Env = append(slices.DeleteFunc(o.Env, func(old string) bool { return strings.HasPrefix(old, key+"=") }), value)
			continue
		}
		parsed, err := override.Parse(override.Kind(strings.TrimPrefix(flag[0], "--")), value)
		if err != nil {
			t.Fatal(err)
		}
		o.Overrides = append(o.Overrides, parsed)
	}
	if status := rtldtest.Status(rtldtest.Run(t, o)); (status == 0) == c.Incurable {
		t.Errorf("status %d with %q", status, f.Experiment)
	}
}

// findingOf gives the finding that a fixture is about. If the run failed, it must come first.
func findingOf(t *testing.T, c fixture, findings []explain.Finding) explain.Finding {
	t.Helper()
	i := slices.IndexFunc(findings, func(f explain.Finding) bool { return string(f.Kind) == c.Kind })
	if i < 0 || c.Exit != 0 && (i > 0 || findings[0].Severity == explain.Note) {
		t.Fatalf("want %s first, got %+v", c.Kind, findings)
	}
	return findings[i]
}

func checkForm(t *testing.T, tr *trace.Trace, findings []explain.Finding) {
	t.Helper()
	for _, f := range findings {
		if f.Summary == "" || f.Fix == "" || len(f.Evidence) == 0 || strings.Contains(wording(f), "%!") ||
			strings.Contains(wording(f), "unknown object") {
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

func TestTheCacheIsNoCandidate(t *testing.T) {
	_, tr := record(t, "dollar-in-soname")
	for _, try := range rtldtest.All[*trace.Search](tr) {
		if path.Base(try.Path) == "ld.so.cache" {
			t.Errorf("%+v", try)
		}
	}
}

func TestSeverity(t *testing.T) {
	for name, want := range map[string]explain.Severity{
		"runpath-transitive":           explain.Error,
		"wrapper-cleans-up":            explain.Error,
		"wrapper-ignores-failure":      explain.Warning,
		"swallowed-dlopen":             explain.Error,
		"module-name-in-two-packages":  explain.Error,
		"preload-bare-name":            explain.Warning,
		"broken-plugin-survived":       explain.Warning,
		"broken-plugin-beside-its-kin": explain.Warning,
		"installed-module-broken":      explain.Warning,
		"silent-fallback":              explain.Note,
		"overlinked-program":           explain.Note,
	} {
		if _, tr := record(t, name); explain.Findings(tr)[0].Severity != want {
			t.Errorf("%s: want %s, got %+v", name, want, explain.Findings(tr)[0])
		}
	}
}

// The Findings pane diagnoses a run while it grows, and a file can be cut anywhere.
func TestEveryPrefixCanBeDiagnosed(t *testing.T) {
	for _, name := range []string{"older-copy-already-loaded", "preload-after-chdir", "stale-data-pointer", "global-destroyed-twice",
		"handle-leaked"} {
		_, whole := record(t, name)
		var prefix trace.Trace
		for _, e := range whole.Events() {
			prefix.Append(e)
			checkForm(t, &prefix, explain.Findings(&prefix))
		}
	}
}
