package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace/diff"
)

// recordTo records a case with more variables, and gives the trace's path.
func recordTo(t *testing.T, c elftest.Case, env ...string) string {
	t.Helper()
	c.Env = append(env, c.Env...)
	tr := rtldtest.Record(t, c)
	tr.Header.Home = c.Dir
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "run.ldtrace")
	if err := errors.Join(tr.Save(&file), os.WriteFile(path, file.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// answer runs a command, which must end with the given status, and gives its output.
func answer(t *testing.T, status int, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	var exit exitError
	if err := root.Execute(); err != nil && !errors.As(err, &exit) {
		exit = exitError{statusTrouble, err}
	}
	if exit.status != status {
		t.Fatalf("%v exited %d (%v), want %d:\n%s", args, exit.status, exit.err, status, &out)
	}
	return out.String()
}

func mentions(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("no %q in:\n%s", part, output)
		}
	}
}

func TestDump(t *testing.T) {
	path := recordTo(t, elftest.Build(t, "compare"))
	mentions(t, answer(t, 0, "dump", "--explain", path), "exit status 0", "app → libgreet.so  greet  (lazy)", "First call to greet")

	loads := answer(t, 0, "dump", "--json", "--kind", "load,unload", "--object", "libextra", path)
	mentions(t, loads, `"kind":"load"`, `"kind":"unload"`)
	if strings.Count(loads, "\n") != 2 {
		t.Errorf("more than the plugin:\n%s", loads)
	}
	answer(t, statusTrouble, "dump", "--kind", "lod", path)

	var timeline struct {
		TraceEvents []struct {
			Cat, Name string
			TS, Dur   float64
		}
	}
	must(t, json.Unmarshal([]byte(answer(t, 0, "dump", "--perfetto", "--object", "libextra", "-k", "load,dlopen", path)), &timeline))
	e := timeline.TraceEvents
	if len(e) != 3 || e[1].Name != "load libextra.so" || e[1].TS < e[2].TS || e[1].TS+e[1].Dur > e[2].TS+e[2].Dur {
		t.Errorf("want the process, and a load inside a dlopen: %+v", e)
	}
}

func TestSpoiltTraces(t *testing.T) {
	path := recordTo(t, elftest.Build(t, "compare"))
	whole := answer(t, 0, "dump", "--json", path)
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	cut, damaged := file[:len(file)*3/4], bytes.Clone(file)
	damaged[len(cut)]++
	for status, content := range map[int][]byte{0: cut, statusTrouble: damaged} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if part := answer(t, status, "dump", "--json", path); part == "" || !strings.HasPrefix(whole, part) {
			t.Errorf("not the start of the trace:\n%s", part)
		}
		mentions(t, answer(t, status, "report", path), "the file is ")
	}
}

func TestDiff(t *testing.T) {
	c := elftest.Build(t, "compare")
	good := recordTo(t, c)
	mentions(t, answer(t, 0, "diff", good, recordTo(t, c)), "No differences")
	for variable, first := range map[string]diff.Kind{
		"LD_LIBRARY_PATH=" + c.Path("old"):        diff.Library,
		"LD_PRELOAD=" + c.Path("lib/libextra.so"): diff.Provider,
		"LD_BIND_NOW=1":                           diff.Mode,
		"LD_WARN=":                                diff.Variable,
	} {
		var got struct{ Differences []diff.Difference }
		output := answer(t, 1, "diff", "--json", good, recordTo(t, c, variable))
		if err := json.Unmarshal([]byte(output), &got); err != nil || got.Differences[0].Kind != first {
			t.Errorf("with %s, want %s first: %v\n%s", variable, first, err, output)
		}
	}
}

func TestRacingRunsAreEqual(t *testing.T) {
	for _, name := range []string{"dl-threads", "fork-bind", "memfd-deleted", "plt-race", "spawn"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := elftest.Build(t, "undisturbed/"+name)
			answer(t, 0, "diff", recordTo(t, c), recordTo(t, c))
		})
	}
}

func TestReport(t *testing.T) {
	c := elftest.Build(t, "compare")
	report := answer(t, 0, "report", recordTo(t, c, "LD_LIBRARY_PATH="+c.Path("old")))
	mentions(t, report, "exit status 127", "**error: `undefined-symbol`**",
		"├ ~/old/libgreet.so  (LD_LIBRARY_PATH", "undefined symbol: greet")
	if strings.Contains(report, c.Dir) {
		t.Errorf("the recorder's home is shown:\n%s", report)
	}
}

var readers = [][]string{{"dump"}, {"doctor"}, {"why", "greet"}, {"report"}, {"libs"}, {"profile"}}

func TestEveryReaderTakesAGzippedTraceOrAProgram(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "compare")
	path := recordTo(t, c)
	elftest.Output(t, "gzip", "-k", path)
	mentions(t, answer(t, 0, "diff", path, path+".gz"), "No differences")
	for _, reader := range readers {
		if plain, packed := answer(t, 0, append(reader, path)...), answer(t, 0, append(reader, path+".gz")...); plain != packed {
			t.Errorf("%s gives\n%s\nand when gzipped\n%s", reader, plain, packed)
		}
		argv := slices.Concat([]string{"ldtui"}, reader, []string{"-e", "LD_LIBRARY_PATH=" + c.Path("old"), "--"}, c.Argv)
		if status, output := command(t, c.Dir, argv...).start().finish(); status > 1 || !strings.Contains(output, "libgreet.so") {
			t.Errorf("%s exits %d, with:\n%s", argv, status, output)
		}
		answer(t, statusTrouble, append(reader, "--bind", "now", path)...)
		answer(t, statusTrouble, append(reader, path, "--", "true")...)
	}
}

func TestNoNameInAnErrorReachesTheTerminal(t *testing.T) {
	t.Parallel()
	const name = "\x1b]0;title\a\u009b2J"
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte("text"), 0o600))
	for _, args := range [][]string{
		{"dump", name}, {"doctor", name + "-absent"}, {"diff", name, name}, {"inspect", name}, {"why", "x", "--", "./" + name},
		{"record", "-o", name, "true"}, {"record", "--stdin", name + "-absent", "true"}, {"dump", "--" + name},
	} {
		p := command(t, dir, append([]string{"ldtui"}, args...)...).start()
		status, output := p.finish()
		said := output + p.stderr.String()
		if status == 0 || !strings.Contains(said, "title") || strings.ContainsAny(said, "\x1b\a\u009b") {
			t.Errorf("%q exits %d, with %q", args, status, said)
		}
	}
}
