package elf_test

import (
	"slices"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
)

func sample(t testing.TB, flags ...string) string {
	t.Helper()
	return elftest.Build(t, "elf/sample", elftest.Flags(flags...)).Path("libsample.so")
}

func TestSymbolAt(t *testing.T) {
	path := sample(t)
	f := elftest.Open(t, path)
	// Enough rounds to be answered both by scanning and from the index.
	for range 20 {
		for _, name := range []string{"start_up", "frame_dummy", "_init", "counter"} {
			s, ok := f.LookupSymtab(name)
			if !ok {
				t.Fatalf("%s is not in .symtab", name)
			}
			last := max(s.Size, 1) - 1
			if got, offset, _ := f.SymbolAt(s.Value + last); got != name || offset != last {
				t.Fatalf("SymbolAt(%s+%d) = %s+%d", name, last, got, offset)
			}
		}
		if name, _, ok := f.SymbolAt(f.Value(elf.TagInit) + 1); ok {
			t.Fatalf("_init has no size, yet _init+1 is in %s", name)
		}
	}

	late := f.Definitions("late")[0].Value
	name, _, _ := withoutSections(t, path).SymbolAt(late + 1)
	equal(t, "name from the dynamic symbols", name, "late")
}

func TestSymbolAtAgreesWithAndWithoutIndex(t *testing.T) {
	path := systemLibc(t)
	indexed := elftest.Open(t, path)
	for i, s := range slices.Collect(indexed.Exports()) {
		got, _, _ := indexed.SymbolAt(s.Value + s.Size/2)
		if i%25 == 0 {
			want, _, _ := elftest.Open(t, path).SymbolAt(s.Value + s.Size/2)
			equal(t, "name", got, want)
		}
	}
	name, _, _ := indexed.SymbolAt(indexed.Definitions("_IO_puts")[0].Value)
	equal(t, "the plainest alias", name, "puts")
}

func TestAGapBetweenSymbolsHidesNeither(t *testing.T) {
	path := systemLibc(t)
	var gaps int
	for i, s := range slices.Collect(elftest.Open(t, path).Exports()) {
		if i%25 != 0 || !s.Func() {
			continue
		}
		for inside, outside := range map[uint64]uint64{s.Value: s.Value - 1, s.Value + max(s.Size, 1) - 1: s.Value + max(s.Size, 1)} {
			f := elftest.Open(t, path)
			if _, _, named := f.SymbolAt(outside); !named {
				gaps++
			}
			if _, _, named := f.SymbolAt(inside); !named {
				t.Errorf("%s has no name at %#x", s.Name, inside)
			}
		}
	}
	if gaps == 0 {
		t.Error("no address lay between symbols")
	}
}

func TestRelocClasses(t *testing.T) {
	for _, v := range variants {
		if v.name != "bfd" && v.name != "i386" && v.name != "arm64" {
			continue
		}
		t.Run(v.name, func(t *testing.T) {
			f := elftest.Open(t, v.build(t)[0])
			byName := map[string]elf.Reloc{}
			for r := range f.Relocs() {
				byName[f.Symbol(r.Symbol).Name] = r
			}
			equal(t, "class of a call", byName["plain"].Class, elf.ClassJumpSlot)
			equal(t, "class of a variable", byName["counter"].Class, elf.ClassGOTData)
			equal(t, "class of a pointer", byName["outside"].Class, elf.ClassAbsolute)
			equal(t, "addend of &outside[3]", byName["outside"].Addend, 12)
			equal(t, "width of a pointer", byName["outside"].Width, f.Target.WordSize())
			equal(t, "thread-local", byName["foreign_tls"].Class.TLS(), true)

			local := slices.Collect(f.LocalTLSRelocs())
			if len(local) != 1 || local[0].Class != elf.ClassTLSStatic {
				t.Errorf("local TLS relocations = %v, want one for own_tls", local)
			}
			found := false
			for i := range f.NumPLTRelocs() {
				r, _ := f.PLTReloc(i)
				found = found || r == byName["plain"]
			}
			_, pastEnd := f.PLTReloc(f.NumPLTRelocs())
			if !found || pastEnd {
				t.Errorf("by index: found the call %t, one past the end %t", found, pastEnd)
			}
		})
	}
}

func TestHotPathDoesNotAllocate(t *testing.T) {
	f := elftest.Open(t, systemLibc(t))
	bindAll(f)
	equal(t, "allocations", testing.AllocsPerRun(3, func() { bindAll(f) }), 0)
}
