package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
)

func TestIdleOverridesAreReported(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "systems/overrides")
	flags := []string{"--hide", "first/libword.so", "--hide", "libnone*", "--dlopen", "none.so=+GLOBAL", "--", "./app", "word"}
	for _, name := range [][]string{{"record", "-o", "t"}, {"doctor"}, {"libs"}} {
		p := command(t, c.Dir, slices.Concat([]string{"ldtui"}, name, flags)...).start()
		_, output := p.finish()
		said := p.stderr.String()
		if !strings.Contains(output+said, "second ") || strings.Count(said, "never took effect") != 2 ||
			!strings.Contains(said, "--hide 'libnone*' never took effect") {
			t.Errorf("%s prints %q, and says %q", name[0], output, said)
		}
	}
}

func TestABadOverrideIsRefusedBeforeTheStart(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "systems/overrides")
	for flags, want := range map[string]string{
		"--use libword.so":             "NAME=FILE",
		"--use libword.so=absent.so":   "no such file",
		"--use libword.so=main.c":      "text",
		"--use libword.so=app":         "executable",
		"--use libword.so=first":       "directory",
		"--hide lib[":                  "malformed",
		"--rebind helper":              "SYMBOL=LIB",
		"--dlopen extra.so=+FAST":      "DEEPBIND",
		"--dlopen extra.so=+NOW,+LAZY": "contradict",
	} {
		p := command(t, c.Dir, strings.Fields("ldtui record -o t "+flags+" ./app word")...).start()
		status, output := p.finish()
		if _, err := os.Stat(c.Path("t")); err == nil || status != statusRecordFailed || output != "" ||
			strings.Count(p.stderr.String(), "\n") != 1 || !strings.Contains(p.stderr.String(), want) {
			t.Errorf("%s gives status %d, output %q and %q", flags, status, output, &p.stderr)
		}
	}
}

func TestDoctorKnowsWhatAnOverrideDid(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "systems/overrides")
	for flags, want := range map[string]string{
		"--hide libword.so":                  "which --hide libword.so hides",
		"--use libword.so=second/libword.so": "No loader fault found",
	} {
		_, output := command(t, c.Dir, strings.Fields("ldtui doctor --all "+flags+" -- ./app")...).start().finish()
		if !strings.Contains(output, want) || strings.Contains(output, "shadowed-library") {
			t.Errorf("with %s doctor says:\n%s", flags, output)
		}
	}
}
