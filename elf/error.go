package elf

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"unicode/utf8"
)

// Kind is what a file turned out to be, when it cannot be loaded.
type Kind string

// The kinds of file that cannot be loaded.
const (
	KindEmpty        Kind = "empty"
	KindText         Kind = "text"
	KindScript       Kind = "script" // starts with #!
	KindLinkerScript Kind = "linker script"
	KindLFSPointer   Kind = "Git LFS pointer"
	KindArchive      Kind = "archive"
	KindObject       Kind = "object"
	KindExecutable   Kind = "executable"
	KindTruncated    Kind = "truncated"
	KindDamaged      Kind = "damaged"
	KindForeign      Kind = "foreign" // ELF for another machine, class or byte order
	KindOtherSystem  Kind = "other system"
	KindNotRegular   Kind = "not regular" // a folder, a pipe, a device
	KindOther        Kind = "other"
)

// FormatError says what a file really is.
type FormatError struct {
	Kind Kind
	What string // completes "it is …", and holds none of the file's bytes
}

func (e *FormatError) Error() string { return "it is " + e.What }

func damaged(how string) *FormatError {
	return &FormatError{KindDamaged, "a damaged ELF file: " + how}
}

func truncated(size, want uint64) *FormatError {
	return &FormatError{KindTruncated, fmt.Sprintf("a truncated ELF file: %d bytes of at least %d", size, want)}
}

func describeTarget(t Target) string {
	return fmt.Sprintf("a %d-bit ELF file for %s", t.Bits, t)
}

// Fits returns nil if f is whole, has a dynamic table and was built for the target.
// Otherwise it returns a [*FormatError].
func (f *File) Fits(process Target) error {
	switch {
	case f.Target != process:
		return &FormatError{KindForeign, fmt.Sprintf("%s, not for %d-bit %s", describeTarget(f.Target), process.Bits, process)}
	case f.Missing() > 0:
		return truncated(f.Size(), f.Size()+f.Missing())
	case len(f.dynamic) == 0 && !f.Fixed:
		return &FormatError{KindOther, "an ELF file with no dynamic table, such as separate debug information"}
	}
	return nil
}

// ForLinux returns nil if the header names Linux or no system, and the one version
// of ELF. Otherwise it returns a [*FormatError].
func (f *File) ForLinux() error {
	switch abi := elf.OSABI(f.data[elf.EI_OSABI]); {
	case abi != elf.ELFOSABI_NONE && abi != elf.ELFOSABI_LINUX:
		return &FormatError{KindOtherSystem, fmt.Sprintf("an ELF file for another operating system (%s)", abi)}
	case f.data[elf.EI_VERSION] != 1 || u32(f.data[20:]) != 1 || abi == elf.ELFOSABI_NONE && f.data[elf.EI_ABIVERSION] != 0:
		return damaged("its header names an unknown version")
	case len(bytes.Trim(f.data[elf.EI_PAD:elf.EI_NIDENT], "\x00")) > 0:
		return damaged("its header's padding is not zero")
	}
	return nil
}

// KindOf is the kind of a [*FormatError], and empty for any other error.
func KindOf(err error) Kind {
	if format, ok := errors.AsType[*FormatError](err); ok {
		return format.Kind
	}
	return ""
}

var signatures = [...]struct {
	prefix string
	FormatError
}{
	{archiveMagic, FormatError{KindArchive, "a static archive (.a)"}},
	{thinArchiveMagic, FormatError{KindArchive, "a thin static archive (.a)"}},
	{"#!", FormatError{KindScript, "a script"}},
	{"version https://git-lfs", FormatError{KindLFSPointer, "a Git LFS pointer, which is text in place of the real file"}},
	{"\xcf\xfa\xed\xfe", FormatError{KindOther, "a Mach-O file for macOS"}},
	{"\xce\xfa\xed\xfe", FormatError{KindOther, "a Mach-O file for macOS"}},
	{"\xca\xfe\xba\xbe", FormatError{KindOther, "a universal Mach-O file for macOS, or a Java class"}},
	{"MZ", FormatError{KindOther, "a PE file for Windows"}},
	{"\x00asm", FormatError{KindOther, "a WebAssembly module"}},
	{"BC\xc0\xde", FormatError{KindOther, "LLVM bitcode"}},
	{"\x1f\x8b", FormatError{KindOther, "gzip-compressed data"}},
	{"\xfd7zXZ", FormatError{KindOther, "xz-compressed data"}},
	{"\x28\xb5\x2f\xfd", FormatError{KindOther, "zstd-compressed data"}},
	{"PK\x03\x04", FormatError{KindOther, "a zip archive"}},
}

// sniffLength is how much of a file is read to tell what it is.
const sniffLength = 4096

// identify names a file that does not start as ELF does.
func identify(data []byte) *FormatError {
	head := window(data, 0, sniffLength)
	switch {
	case len(head) == 0:
		return &FormatError{KindEmpty, "an empty file"}
	case bytes.HasPrefix([]byte(magic), head):
		return truncated(uint64(len(head)), 52)
	case bytes.Count(head, []byte{0}) == len(head):
		return &FormatError{KindOther, "filled with zeros where its ELF header should be"}
	}
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.prefix)) {
			return &s.FormatError
		}
	}
	switch {
	case !isText(head):
		return &FormatError{KindOther, "binary data that is not ELF"}
	case isLinkerScript(head):
		return &FormatError{KindLinkerScript, "a linker script, which is text for the link editor"}
	case bytes.Contains(bytes.ToLower(head), []byte("<html")):
		return &FormatError{KindText, "a text file holding an HTML page"}
	}
	return &FormatError{KindText, "a text file"}
}

func isText(b []byte) bool {
	odd := 0
	for _, r := range string(b) {
		if r == 0 {
			return false
		}
		if r == utf8.RuneError || r < ' ' && (r < '\t' || r > '\r') {
			odd++
		}
	}
	return odd*10 <= len(b) // leaves room for a legacy encoding
}

func isLinkerScript(text []byte) bool {
	for _, command := range [...]string{"GROUP", "INPUT", "OUTPUT_FORMAT"} {
		for _, after := range bytes.Split(text, []byte(command))[1:] {
			if bytes.HasPrefix(bytes.TrimSpace(after), []byte("(")) {
				return true
			}
		}
	}
	return false
}
