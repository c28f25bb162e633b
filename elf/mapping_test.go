package elf_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
)

func isMapped(t *testing.T, path string) bool {
	t.Helper()
	return strings.Contains(string(read(t, "/proc/self/maps")), path)
}

func TestAClosedFileIsLetGoAndComesBack(t *testing.T) {
	path := write(t, read(t, systemLibc(t)))
	f := elftest.Open(t, path)
	soname := f.Soname()
	equal(t, "mapped while open", isMapped(t, path), true)
	f.Close()
	equal(t, "mapped once closed", isMapped(t, path), false)
	equal(t, "readable once closed", f.Readable(), false)
	equal(t, "a late read", elf.Guard(func() { f.PLT() }), elf.ErrShrank)

	again, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer again.Close()
	equal(t, "error of Reopen", f.Reopen(int(again.Fd())), nil)
	equal(t, "a name from before", soname, "libc.so.6")
	equal(t, "has the table that faulted", len(f.PLT().Stubs) > 0, true)
}

func TestAFileOverwrittenInPlaceIsNotReadable(t *testing.T) {
	data := read(t, systemLibc(t))
	for name, test := range map[string]struct {
		contents []byte
		readable bool
	}{
		"the same bytes": {data, true},
		"cut short":      {data[:len(data)-64], false},
		"other bytes":    {slices.Concat(data[:100], data[:len(data)-100]), false},
	} {
		path := write(t, data)
		f := elftest.Open(t, path)
		if err := os.WriteFile(path, test.contents, 0o600); err != nil {
			t.Fatal(err)
		}
		equal(t, name, f.Readable(), test.readable)
	}
}
