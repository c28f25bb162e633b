package inherited_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ldtui/elf/elftest"
)

func TestAStrippedBuildKnowsItsFirstSignalState(t *testing.T) {
	elftest.Need(t, "cc", "env", "sed")
	for _, cgo := range []string{"CGO_ENABLED=0", "CGO_ENABLED=1"} {
		program := filepath.Join(t.TempDir(), "report")
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "./testdata/report")
		build.Env = append(build.Environ(), cgo)
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		for _, flags := range []string{"--default-signal", "--ignore-signal --block-signal", "--ignore-signal=SEGV --block-signal=TERM"} {
			want := elftest.Output(t, "env", append(strings.Fields(flags), "sed", "-n", "/^Sig[BI]/p", "/proc/self/status")...)
			if got := elftest.Output(t, "env", append(strings.Fields(flags), program)...); got != want {
				t.Errorf("%s, under env %s:\n%swant\n%s", cgo, flags, got, want)
			}
		}
	}
}
