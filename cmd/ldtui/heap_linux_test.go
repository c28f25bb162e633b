package main

import (
	"strings"
	"testing"
)

func TestTheHeapIsPlacedEarlyWhateverTheCollectorsPace(t *testing.T) {
	t.Parallel()
	for _, pace := range []string{"GOGC=1", "GOGC=off", "GOMEMLIMIT=1MiB"} {
		p := command(t, t.TempDir(), "ldtui", "record", "-o", "t", "sleep", "0.02")
		p.Env = append([]string{pace, "GODEBUG=inittrace=1"}, p.Env...)
		status, _ := p.start().finish()
		_, later, found := strings.Cut(p.stderr.String(), "init ldtui/cmd/ldtui/hugepage ")
		if status != 0 || !found || !strings.Contains(later, "init os ") {
			t.Errorf("with %s: status %d, and the packages started in this order:\n%s", pace, status, &p.stderr)
		}
	}
}
