package elf_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/elf/scope"
)

// readEverything calls every reader, none of which may panic or hang.
func readEverything(data []byte) {
	_, _ = elf.ParseArchive(data)
	if o, err := elf.ParseObject(data); err == nil {
		o.Relocs()
	}
	f, err := elf.Parse(data)
	if err != nil {
		return
	}
	_ = []any{
		f.Fits(f.Target), f.ForLinux(), f.Interpreter(), f.BuildID(), f.Soname(), f.RunPath(), f.Needed(), f.Flags(),
		f.InitArray(), f.Extent(), f.SectionsIn(f.Segments[0]), f.DefinedVersions(), f.RequiredVersions(),
		slices.Collect(f.Imports()), slices.Collect(f.Symtab()), slices.Collect(f.LocalTLSRelocs()),
	}
	bindAll(f)
	f.LookupSymtab("start_up")
	for index := range f.ExportHashes() {
		s := f.Symbol(index)
		(scope.Rules{}).Import(s.Name, s.Version).In(f)
		f.Definitions(s.Name)
		f.SymbolAt(s.Value)
		f.SymbolAt(s.Value + 1)
		f.FuncBounds(s.Value)
	}
}

// seeds are small files with little padding, so that most bytes matter.
func seeds(t testing.TB) [][]byte {
	t.Helper()
	const dense = "-Wl,-z,noseparate-code,-z,max-page-size=16,-z,common-page-size=16"
	elftest.Need(t, elftest.M32Runtime, "clang", "ld.lld")
	c := elftest.Build(t, "elf/sample", elftest.Flags(dense, "-Wl,-z,pack-relative-relocs"))
	elftest.Output(t, "ar", "rcs", c.Path("lib.a"), c.Path("lib.o"))
	return [][]byte{
		read(t, c.Path("libsample.so")), read(t, c.Path("lib.o")), read(t, c.Path("lib.a")),
		read(t, sample(t, dense, elftest.M32, "-Wl,--hash-style=sysv")),
		read(t, elftest.Build(t, "elf/sample", elftest.CC(arm64Clang)).Path("libsample.so")),
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range seeds(f) {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, data []byte) { readEverything(data) })
}

func damage(t *rapid.T, data []byte) {
	word := rapid.SampledFrom([]string{"\x00\x00\x00\x00", "\x01", "\xff", "\xff\xff\xff\x7f", "\xff\xff\xff\xff\xff\xff\xff\xff"})
	copy(data[4*rapid.IntRange(4, len(data)/4).Draw(t, "at"):], word.Draw(t, "word"))
}

func TestDamageNeverPanics(t *testing.T) {
	files := seeds(t)
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Clone(files[rapid.IntRange(0, len(files)-1).Draw(t, "file")])
		for range 30 {
			damage(t, data)
			readEverything(data)
		}
		readEverything(data[:rapid.IntRange(0, len(data)).Draw(t, "length")])
	})
}
