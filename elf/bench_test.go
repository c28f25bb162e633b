package elf_test

import (
	"path/filepath"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/elf/scope"
)

func systemLibrary(t testing.TB, pattern string) string {
	t.Helper()
	elftest.Need(t)
	for _, dir := range []string{"/usr/lib/*-linux-gnu", "/usr/lib64", "/usr/lib"} {
		if matches, _ := filepath.Glob(filepath.Join(dir, pattern)); len(matches) > 0 {
			return matches[len(matches)-1]
		}
	}
	elftest.Need(t, "/usr/lib/"+pattern)
	return ""
}

func systemLibc(t testing.TB) string { return systemLibrary(t, "libc.so.6") }

// bindAll does what the recorder does for every relocation of a file.
func bindAll(f *elf.File) {
	for r := range f.Relocs() {
		s := f.Symbol(r.Symbol)
		f.Word(r.Offset)
		f.PLT().Stub(r.Offset)
		if r.Class.TLS() {
			(scope.Rules{}).Import(s.Name, s.Version).In(f)
		}
	}
	f.NumRelative()
}

func BenchmarkLLVM(b *testing.B) {
	path := systemLibrary(b, "libLLVM*.so.1")
	symbolsAt := func(n uint64) func(*elf.File) {
		return func(f *elf.File) {
			for i := range n {
				f.SymbolAt(f.Extent().End / n * i)
			}
		}
	}
	for _, job := range []struct {
		name string
		run  func(*elf.File)
	}{
		{"Open", func(f *elf.File) { _, _, _ = f.Needed(), f.BuildID(), f.RequiredVersions() }},
		{"Relocs", bindAll},
		{"SymbolAt3", symbolsAt(3)},
		{"SymbolAt20000", symbolsAt(20000)},
	} {
		b.Run(job.name, func(b *testing.B) {
			data, err := elf.Contents(path)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				f, _ := elf.Parse(data)
				job.run(f)
			}
		})
	}
}
