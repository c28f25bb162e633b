package main

import (
	"encoding/json"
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
