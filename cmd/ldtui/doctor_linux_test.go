package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/trace/explain"
)

func TestDoctor(t *testing.T) {
	broken := recordTo(t, elftest.Build(t, "diagnose/runpath-transitive"))
	mentions(t, answer(t, 1, "doctor", broken),
		"error: library-not-found", "RUNPATH is not inherited", "Fix: Link libfront.so.1", "1 problem.")

	var parsed struct{ Findings []explain.Finding }
	must(t, json.Unmarshal([]byte(answer(t, 1, "doctor", broken, "--json")), &parsed))
	if f := parsed.Findings[0]; f.Kind != explain.LibraryNotFound || f.Severity != explain.Error || f.Evidence[0].Seq != f.Seq {
		t.Errorf("got %+v", f)
	}

	mentions(t, answer(t, 0, "doctor", recordTo(t, elftest.Build(t, "diagnose/optional-probe"))), "No loader fault found; 2 notes.")
	mentions(t, answer(t, 0, "doctor", "--json", recordTo(t, elftest.Build(t, "diagnose/weak-reference"))), `"findings": []`)
	answer(t, statusTrouble, "doctor")
	answer(t, statusTrouble, "doctor", "-e", "A=1", broken)
}

func TestDoctorRunsAProgram(t *testing.T) {
	c := elftest.Build(t, "diagnose/preload-bare-name")
	const hostile = "lib\x1b[31m\u009b.so"
	for _, format := range []string{"--all", "--json"} {
		status, out := command(t, c.Dir, "ldtui", "doctor", format, "-e", "LD_PRELOAD="+hostile, "--", "./app").start().finish()
		if status != 1 || strings.ContainsAny(out, "\x1b\u009b") || strings.Contains(out, "clock is") {
			t.Errorf("status %d, with:\n%q", status, out)
		}
		mentions(t, out, "preload-ignored")
	}
}

func TestWhy(t *testing.T) {
	path := recordTo(t, elftest.Build(t, "diagnose/helper-name-clash"))
	mentions(t, answer(t, 0, "why", "grow_capacity", path), "libparser.so.1 → libtrace.so.1", "shadows its own definition")
	mentions(t, answer(t, 0, "why", "*", path), "more names match")
	if all := answer(t, 0, "why", "--all", "*", path); strings.Contains(all, "--all") {
		t.Errorf("--all leaves something out:\n%s", all)
	}
	answer(t, 1, "why", "no_such_name", path)
	answer(t, statusTrouble, "why", path)
}

func TestAnExperimentCanBePasted(t *testing.T) {
	c := elftest.Build(t, "diagnose/helper-name-clash")
	_, out := command(t, c.Dir, "ldtui", "doctor", "-e", "NOTE=it's $HOME", "--", "./app", "two words").start().finish()
	_, pasted, _ := strings.Cut(out, "Try it: ldtui ")
	pasted, _, _ = strings.Cut(pasted, "\n")
	mentions(t, pasted, `-e 'NOTE=it'\''s $HOME'`, "--rebind", "./app 'two words'")
	status, again := command(t, c.Dir, "sh", "-c", `"$0" `+pasted, ldtuiPath(t)).start().finish()
	if !strings.HasPrefix(out, "The loader may be at fault") || status != 0 || !strings.HasPrefix(again, "No loader fault found") {
		t.Errorf("first:\n%s\nthen status %d:\n%s", out, status, again)
	}
}

func TestALoadIsTracedToTheUsersSource(t *testing.T) {
	path := recordTo(t, elftest.Build(t, "diagnose/late-setenv", elftest.Flags("-g")))
	mentions(t, answer(t, 1, "doctor", path), "main in app (app.c:")
	mentions(t, answer(t, 0, "why", "libfilter.so", path), "from main in app (app.c:")
	mentions(t, answer(t, 0, "why", "libtally.so.1", path), "main in app (app.c:")
	mentions(t, answer(t, 0, "report", path), "(app.c:")
}

func TestWhyKnowsEveryNameOfALibrary(t *testing.T) {
	c := elftest.Build(t, "diagnose/library-under-two-names")
	must(t, os.Remove(c.Path("libstate.so")))
	must(t, os.Link(c.Path("libstate.so.1"), c.Path("libstate.so")))
	c.Exit = 0
	mentions(t, answer(t, 0, "why", "libstate.so", recordTo(t, c)),
		"first loaded as libstate.so.1, and also met the requests for libstate.so")
}

// An ordinary user cannot trace a set-group-ID program, so its fault is worked out from the files.
func TestDoctorExplainsAProgramThatItCannotTrace(t *testing.T) {
	elftest.Need(t, "setpriv")
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	c := elftest.Build(t, "diagnose/secure-mode")
	must(t, os.Chmod(filepath.Dir(c.Dir), 0o755))
	binary, err := os.ReadFile(ldtuiPath(t))
	must(t, err)
	must(t, os.WriteFile(c.Path("ldtui"), binary, 0o755))
	status, out := command(t, c.Dir, "setpriv", "--reuid=1", "--regid=1", "--clear-groups",
		"./ldtui", "doctor", "--", "./app").start().finish()
	if status != 1 {
		t.Errorf("status %d", status)
	}
	mentions(t, out, "error: library-not-found", "libentry.so, and cannot find it (inferred)", "-Wl,-rpath,"+c.Path("lib"))
}
