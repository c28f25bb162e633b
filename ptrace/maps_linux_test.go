package ptrace

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMappingsSurviveTheKernelsSpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Mapping{
			Start: rapid.Uint64Range(0, 1<<47).Draw(t, "start"), Offset: rapid.Uint64().Draw(t, "offset"),
			Perms: rapid.StringMatching(`[r-][w-][x-][ps]`).Draw(t, "perms"), Inode: rapid.Uint64().Draw(t, "inode"),
			Path: rapid.StringMatching(`(/[a-z \n:-]{1,20})?`).Draw(t, "path"),
		}
		want.End = want.Start + rapid.Uint64Range(1, 1<<40).Draw(t, "size")
		line := fmt.Sprintf("%08x-%08x %s %08x fe:00 %-26d %s\n",
			want.Start, want.End, want.Perms, want.Offset, want.Inode, strings.ReplaceAll(want.Path, "\n", `\012`))
		if got, ok := ParseMapping(line); !ok || got != want {
			t.Fatalf("%q gives %+v", line, got)
		}
	})
}

func FuzzParseMapping(f *testing.F) {
	own, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(own)) {
		f.Add(line)
	}
	f.Add("VmFlags: rd ex mr mw me\n")
	f.Fuzz(func(t *testing.T, line string) {
		if m, ok := ParseMapping(line); ok && (m.End <= m.Start || len(m.Perms) != 4) {
			t.Errorf("%q is an empty mapping", line)
		}
	})
}
