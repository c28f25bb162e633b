package rtld

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ldtui/trace"
)

func TestMappingsSurviveTheKernelsSpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := mapping{
			start: rapid.Uint64Range(0, 1<<47).Draw(t, "start"), offset: rapid.Uint64().Draw(t, "offset"),
			perms: rapid.StringMatching(`[r-][w-][x-][ps]`).Draw(t, "perms"), inode: rapid.Uint64().Draw(t, "inode"),
			path: rapid.StringMatching(`(/[a-z \n:-]{1,20})?`).Draw(t, "path"),
		}
		want.end = want.start + rapid.Uint64Range(1, 1<<40).Draw(t, "size")
		line := fmt.Sprintf("%08x-%08x %s %08x fe:00 %-26d %s\n", want.start, want.end, want.perms, want.offset, want.inode, strings.ReplaceAll(want.path, "\n", `\012`))
		if got, ok := parseMapping(line); !ok || got != want {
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
		if m, ok := parseMapping(line); ok && new(image).describe(m, trace.ByFound).Size == 0 {
			t.Errorf("%q is an empty mapping", line)
		}
	})
}
