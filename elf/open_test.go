package elf_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/elf/search"
)

func write(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lib.so")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func check(path string, target elf.Target) error {
	f, err := elf.Open(path)
	if err != nil {
		return err
	}
	return search.AbsentLoader(target, false).Check(f)
}

func TestCheckSaysWhatAFileIs(t *testing.T) {
	path := sample(t)
	library, target := read(t, path), elftest.Open(t, path).Target
	if err := check(path, target); err != nil {
		t.Fatalf("a good library: %v", err)
	}
	if err := check(path+".absent", target); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}

	text := func(s string) string { return write(t, []byte(s)) }
	patched := func(edits map[int]byte) string {
		data := slices.Clone(library)
		for at, value := range edits {
			data[at] = value
		}
		return write(t, data)
	}
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := unix.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		path    string
		kind    elf.Kind
		mention string
	}{
		{text(""), elf.KindEmpty, "empty"},
		{text("libfoo.so.1"), elf.KindText, "text"},
		{text("<!DOCTYPE html>\n<HTML>404"), elf.KindText, "HTML"},
		{text("#!/bin/sh\n"), elf.KindScript, "script"},
		{text("/* GNU ld script */\nGROUP ( libc.so.6 )\n"), elf.KindLinkerScript, "linker script"},
		{text("INPUT(-lncurses)"), elf.KindLinkerScript, "linker script"},
		{text("version https://git-lfs.github.com/spec/v1\n"), elf.KindLFSPointer, "LFS"},
		{text("!<arch>\n"), elf.KindArchive, "archive"},
		{text("\xcf\xfa\xed\xfe\x07"), elf.KindOther, "Mach-O"},
		{text("MZ\x90\x00"), elf.KindOther, "Windows"},
		{text("\x01\x02\x00\x03"), elf.KindOther, "binary"},
		{write(t, make([]byte, 100)), elf.KindOther, "zeros"},
		{write(t, library[:3]), elf.KindTruncated, "3 bytes"},
		{write(t, library[:40]), elf.KindTruncated, "40 bytes"},
		{write(t, library[:100]), elf.KindTruncated, "100 bytes"},
		{write(t, library[:5000]), elf.KindTruncated, "5000 bytes"},
		{patched(map[int]byte{18: 243}), elf.KindForeign, "riscv"},
		{patched(map[int]byte{5: 2, 18: 0, 19: 22}), elf.KindForeign, "s390x (big-endian)"},
		{patched(map[int]byte{7: 9}), elf.KindOtherSystem, "FREEBSD"},
		{patched(map[int]byte{4: 7}), elf.KindDamaged, "32-bit"},
		{filepath.Join(filepath.Dir(path), "lib.o"), elf.KindObject, "relocatable"},
		{elftest.Build(t, "elf/program", elftest.Flags("-fPIE -pie")).Path("app"), elf.KindExecutable, "position-independent"},
		{elftest.Build(t, "elf/program", elftest.Flags("-no-pie")).Path("app"), elf.KindExecutable, "executable"},
		{t.TempDir(), elf.KindNotRegular, "directory"},
		{pipe, elf.KindNotRegular, "pipe"},
	} {
		err := check(test.path, target)
		if got, ok := errors.AsType[*elf.FormatError](err); !ok || got.Kind != test.kind || !strings.Contains(got.What, test.mention) {
			t.Errorf("got %#v, want kind %q mentioning %q", err, test.kind, test.mention)
		}
	}
}

func TestTruncatedFileKeepsItsSegments(t *testing.T) {
	path := sample(t)
	whole, cut := elftest.Open(t, path), elftest.Open(t, write(t, read(t, path)[:5000]))
	last := whole.Segments[len(whole.Segments)-1]
	equal(t, "segments kept", slices.Equal(cut.Segments, whole.Segments), true)
	equal(t, "missing bytes", cut.Missing(), last.Offset+last.FileSize-5000)
	equal(t, "missing bytes of the whole", whole.Missing(), 0)
}

func TestGuardSurvivesAFileCutWhileMapped(t *testing.T) {
	path := write(t, read(t, systemLibc(t)))
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	f, err := elf.OpenFD(int(file.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "error while whole", elf.Guard(func() { f.Needed() }), nil)
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	equal(t, "error once cut", elf.Guard(func() { f.Needed() }), elf.ErrShrank)
}
