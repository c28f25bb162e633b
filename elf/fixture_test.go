package elf_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
)

const (
	arm64Clang = "clang --target=aarch64-linux-gnu -nostdlib -fuse-ld=lld -Qunused-arguments"
	amd64Host  = "/lib64/ld-linux-x86-64.so.2"
)

// variant is one way to build the fixtures.
type variant struct {
	name, needs, cc, flags string
	programOnly            bool
}

var variants = []variant{
	{name: "bfd"},
	{name: "bfd-now", flags: "-Wl,-z,now"},
	{name: "bfd-ibt", needs: amd64Host, flags: "-fcf-protection -Wl,-z,ibtplt"},
	{name: "bfd-relr", flags: "-Wl,-z,pack-relative-relocs"},
	{name: "bfd-sysv", flags: "-Wl,--hash-style=sysv"},
	{name: "bfd-tlsdesc", needs: amd64Host, flags: "-mtls-dialect=gnu2"},
	{name: "bfd-fixed", flags: "-fno-pie -no-pie", programOnly: true},
	{name: "gold", needs: "ld.gold", flags: "-fuse-ld=gold"},
	{name: "lld", needs: "ld.lld", flags: "-fuse-ld=lld"},
	{name: "lld-ibt", needs: "ld.lld " + amd64Host, flags: "-fuse-ld=lld -fcf-protection -Wl,-z,force-ibt"},
	{name: "mold", needs: "mold", flags: "-fuse-ld=mold"},
	{name: "musl", needs: "musl-gcc", cc: "musl-gcc"},
	{name: "i386", needs: elftest.M32Runtime, flags: elftest.M32},
	{name: "i386-ibt", needs: elftest.M32Runtime, flags: elftest.M32 + " -fcf-protection -Wl,-z,ibtplt"},
	{name: "i386-relr", needs: elftest.M32Runtime, flags: elftest.M32 + " -Wl,-z,pack-relative-relocs"},
	{name: "i386-fixed", needs: elftest.M32Runtime, flags: elftest.M32 + " -fno-pie -no-pie", programOnly: true},
	{name: "i386-lld", needs: "ld.lld " + elftest.M32Runtime, flags: elftest.M32 + " -fuse-ld=lld"},
	{name: "i386-mold", needs: "mold " + elftest.M32Runtime, flags: elftest.M32 + " -fuse-ld=mold"},
	{name: "arm64", needs: "clang ld.lld", cc: arm64Clang},
	{name: "arm64-bti", needs: "clang ld.lld", cc: arm64Clang, flags: "-mbranch-protection=standard -Wl,-z,force-bti,-z,pac-plt"},
}

// build returns the paths of the sample library and program, as far as the
// variant can make them.
func (v variant) build(t *testing.T) []string {
	t.Helper()
	elftest.Need(t, strings.Fields(v.needs)...)
	env := []string{elftest.CC(v.cc), elftest.Flags(v.flags)}
	var paths []string
	if !v.programOnly {
		paths = append(paths, elftest.Build(t, "elf/sample", env...).Path("libsample.so"))
	}
	if v.cc != arm64Clang {
		paths = append(paths, elftest.Build(t, "elf/program", env...).Path("app"))
	}
	return paths
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// withoutSections opens a file as if its section headers had been stripped.
func withoutSections(t *testing.T, path string) *elf.File {
	t.Helper()
	data := read(t, path)
	if elftest.Open(t, path).Target.Bits == 64 {
		clear(data[40:48])
	} else {
		clear(data[32:36])
	}
	f, err := elf.Parse(data)
	if err != nil || f.Sections() != nil {
		t.Fatalf("without sections: %v", err)
	}
	return f
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

// sameLines reports the first difference between two long lists.
func sameLines(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Errorf("%s[%d] = %q, want %q", what, i, got[i], want[i])
			return
		}
	}
	equal(t, "number of "+what, len(got), len(want))
}

// rows splits a tool's output into the fields of its lines.
func rows(output string) [][]string {
	var all [][]string
	for line := range strings.Lines(output) {
		all = append(all, strings.Fields(line))
	}
	return slices.DeleteFunc(all, func(row []string) bool { return len(row) == 0 })
}
