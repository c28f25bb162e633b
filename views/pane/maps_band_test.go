package pane

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"ldtui/trace"
)

func TestTheBandShowsEveryStretchOfMappings(t *testing.T) {
	maps := []trace.Mapping{{Start: 0, End: 4096, Prot: trace.ProtExec}}
	for i := range uint64(1000) {
		maps = append(maps, trace.Mapping{Start: 1<<40 + i<<20, End: 1<<40 + (i+1)<<20, Prot: trace.ProtRead})
	}
	maps = append(maps, trace.Mapping{Start: 1 << 44, End: 1<<44 + 4096, Prot: trace.ProtWrite})
	band := ansi.Strip(addressSpace(Scene{Width: 42}, maps, 0)[1])
	if want := " █ ┄ " + strings.Repeat("▒", 32) + " ┄ ░"; band != want {
		t.Errorf("got %q, want %q", band, want)
	}
}
