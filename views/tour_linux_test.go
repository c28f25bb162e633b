package views

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
)

var recordIn = flag.String("record", "", "record the tour again, in this new `folder`, whose name will show on the golden screens")

// TestTheTourCanBeRecorded makes the trace that the replay tests use.
func TestTheTourCanBeRecorded(t *testing.T) {
	c, path := elftest.Build(t, "screen/tour"), filepath.Join(t.TempDir(), "tour.ldtrace")
	if *recordIn != "" {
		if err := os.CopyFS(*recordIn, os.DirFS(c.Dir)); err != nil {
			t.Fatal(err)
		}
		c.Dir, path = *recordIn, tourPath
	}
	live := target(rtldtest.Options(t, c))
	live.KeepOutput = true
	u := debug(t, live).keys("m 2 / greet enter")
	u.stepThroughCall()
	u.stepThroughCall()
	u.keys("c w " + path + " enter").sees("Saved")
}
