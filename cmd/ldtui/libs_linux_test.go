package main

import (
	"os"
	"testing"

	"ldtui/elf/elftest"
)

func TestLibsDoesNotTakeAFailedRunForAWholeOne(t *testing.T) {
	c := elftest.Build(t, "search/runpath-is-not-inherited")
	mentions(t, answer(t, 0, "libs", "--json", recordTo(t, c)), "the run ended with status 127")
	output, _ := command(t, c.Dir, "ldtui", "libs", "--", "sh", "-c", "./app; true").CombinedOutput()
	mentions(t, string(output), "the list may be short: app failed after a loader error")

	must(t, os.Chmod(c.Path("app"), 0o600))
	if status, _ := command(t, c.Dir, "ldtui", "libs", "--only-under", c.Dir, "--", "./app").start().finish(); status != statusTrouble {
		t.Errorf("for a program that cannot start, the status is %d", status)
	}
}
