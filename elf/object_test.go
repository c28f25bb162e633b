package elf_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
)

func TestObjectMatchesReadelf(t *testing.T) {
	path := elftest.Build(t, "elf/sample").Path("lib.o")
	o, err := elf.ParseObject(read(t, path))
	if err != nil {
		t.Fatal(err)
	}
	output := elftest.Output(t, "readelf", "-SrsW", path)
	var sections, symbols, relocs []string
	for _, s := range o.Sections[1:] {
		sections = append(sections, s.Name)
	}
	for _, s := range o.Symbols[1:] {
		symbols = append(symbols, s.Name)
	}
	for _, r := range o.Relocs() {
		relocs = append(relocs, fmt.Sprintf("%x %s %s %+x", r.Offset, r.Type, r.Symbol, r.Addend))
	}
	sameLines(t, "sections", sections, captures(`\[ ?\d+\] (\.\S+)`, output))
	sameLines(t, "symbols", symbols, captures(`(?m)^ +\d+: .* ([^\s@]+)(?:@.*)?$`, output))
	var want []string
	for _, row := range rows(output) {
		if len(row) == 7 && strings.HasPrefix(row[2], "R_") {
			kind := strings.TrimPrefix(strings.TrimPrefix(row[2], "R_X86_64_"), "R_AARCH64_")
			want = append(want, fmt.Sprintf("%x %s %s %s%s", hex(row[0]), kind, row[4], row[5], row[6]))
		}
	}
	sameLines(t, "relocations", relocs, want)
}

func TestArchiveMatchesAr(t *testing.T) {
	c := elftest.Build(t, "elf/sample")
	t.Chdir(c.Dir)
	const long = "a name too long for the header.o"
	if err := os.Link("lib.o", long); err != nil {
		t.Fatal(err)
	}
	for i, command := range [][]string{{"ar", "rcs"}, {"ar", "rcsT"}, {"llvm-ar", "--format=bsd", "rcs"}} {
		archive := fmt.Sprintf("%d.a", i)
		elftest.Output(t, command[0], append(command[1:], archive, "lib.map", long, "lib.o")...)
		data := read(t, archive)
		members, err := elf.ParseArchive(data)
		if err != nil {
			t.Fatalf("%v: %v", command, err)
		}
		var names []string
		for _, m := range members {
			names = append(names, m.Name)
			want := read(t, m.Name)
			equal(t, "size of "+m.Name, m.Size, uint64(len(want)))
			equal(t, "contents of "+m.Name+" kept", string(m.Data) == string(want), command[1] != "rcsT")
		}
		equal(t, "members", strings.Join(names, "\n")+"\n", elftest.Output(t, command[0], "t", archive))
		if _, err := elf.ParseArchive(data[:len(data)-10]); err == nil {
			t.Errorf("%v: a truncated archive gave no error", command)
		}
	}
}
