package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/elf/oldest"
	"ldtui/elf/search"
)

func (p *prediction) addLinked(r *Report, f *elf.File, input Input) {
	r.Kind, r.Machine, r.Size = KindLibrary, f.Target.String(), f.Size()
	// Some libraries, such as libc, name an interpreter so that they can be run.
	if f.Fixed || f.HasFlag("PIE") || f.Interpreter() != "" && f.Soname() == "" {
		r.Kind = KindProgram
	}
	r.Tree = &Tree{
		Fixed: f.Fixed, Static: r.Kind == KindProgram && f.Interpreter() == "" && f.Needed() == nil,
		Interpreter: f.Interpreter(), Soname: f.Soname(), Dependencies: []Dependency{}, Oldest: []oldest.Need{},
	}
	if !p.Brief {
		r.Linked = &Linked{
			BuildID: f.BuildID(), RPath: f.RPath(), RunPath: f.RunPath(), Flags: f.Flags(),
			TLSSize: f.TLS().Size, ExecStack: f.ExecutableStack(), Versions: f.DefinedVersions(),
			SearchPath: []Place{}, Imports: []Import{},
			Segments: segments(f), PLT: pltEntries(f), Exports: exports(f), Relro: relro(f),
		}
	}
	if p.Options.Check {
		r.Problems = []Problem{}
	}
	if missing := f.Missing(); missing > 0 {
		r.warn("the file is truncated: its segments reach %d bytes past its end", missing)
		if p.Options.Check {
			r.Problems = []Problem{{Kind: MissingBytes, Name: r.Path, NeededBy: r.Path, Detail: r.Warnings[0]}}
		}
	}
	if r.Static {
		return
	}

	p.predict(r, f, input)
	r.Dependencies, r.Oldest = p.requests[:p.root.end], p.oldest()
	if p.Options.Check {
		r.Problems = append(r.Problems, p.problems(r.Kind == KindProgram)...)
	}
	if !p.Brief {
		r.SearchPath, r.Imports = searchPath(&p.Process), p.imports()
		r.Binding, r.BindingWhy = binding(f, p.Musl)
	}
}

func (t *Tree) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

func segments(f *elf.File) []Segment {
	all := make([]Segment, len(f.Segments))
	for i, s := range f.Segments {
		all[i] = Segment{Addr(s.Addr), s.Size, s.Offset, s.FileSize, prot(s.Read, s.Write, s.Exec), f.SectionsIn(s)}
	}
	return all
}

// hasJumpSlot reports whether a slot that could be bound lazily lies outside some addresses.
func hasJumpSlot(f *elf.File, outside elf.Range) bool {
	for i := range f.NumPLTRelocs() {
		if r, _ := f.PLTReloc(i); r.Class == elf.ClassJumpSlot && !outside.Contains(r.Offset) {
			return true
		}
	}
	return false
}

func binding(f *elf.File, musl bool) (mode, why string) {
	switch {
	case f.HasFlag("BIND_NOW"):
		return "now", "linked with -z now"
	case musl:
		return "now", "musl has no lazy binding"
	case !hasJumpSlot(f, elf.Range{}):
		return "now", "it has no slot to bind lazily"
	}
	return "lazy", "functions are bound at their first call"
}

// relro is full when no function's slot stays writable.
func relro(f *elf.File) string {
	locked := f.Relro()
	switch {
	case locked.Size() == 0:
		return "none"
	case !f.HasFlag("BIND_NOW") || hasJumpSlot(f, locked):
		return "partial"
	}
	return "full"
}

func pltEntries(f *elf.File) []PLTEntry {
	bySlot := map[uint64]elf.Reloc{}
	for i := range f.NumPLTRelocs() {
		r, _ := f.PLTReloc(i)
		bySlot[r.Offset] = r
	}
	for r := range f.Relocs() {
		if r.Class == elf.ClassGOTData {
			bySlot[r.Offset] = r
		}
	}
	entries := []PLTEntry{}
	for _, stub := range f.PLT().Stubs {
		if r, ok := bySlot[stub.Slot]; ok {
			entry := PLTEntry{Addr(stub.Addr), Addr(stub.Slot), f.Symbol(r.Symbol).Name, r.Name}
			if r.Class == elf.ClassIRelative {
				entry.Symbol = resolverName(f, r)
			}
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b PLTEntry) int { return cmp.Compare(a.Addr, b.Addr) })
	return entries
}

// exports sorts by name, through pointers so as to move little memory.
func exports(f *elf.File) []*Symbol {
	symbols := make([]Symbol, 0, f.NumSymbols())
	sorted := make([]*Symbol, 0, cap(symbols))
	for s := range f.Exports() {
		symbols = append(symbols, symbol(s))
		sorted = append(sorted, &symbols[len(symbols)-1])
	}
	slices.SortFunc(sorted, func(a, b *Symbol) int {
		if order := strings.Compare(a.Name, b.Name); order != 0 {
			return order
		}
		return strings.Compare(a.Version, b.Version)
	})
	return sorted
}

func searchPath(p *search.Process) []Place {
	places := []Place{}
	for _, step := range p.Steps(search.Request{}) {
		switch {
		case step.Rule != search.RuleCache:
			places = append(places, Place{step.Rule, step.Dir, step.Skipped})
		case p.Cache().Len() > 0:
			places = append(places, Place{Rule: step.Rule, Path: p.CachePath})
		}
	}
	return places
}

// resolverName names the IFUNC behind a relocation that names no symbol.
func resolverName(f *elf.File, r elf.Reloc) string {
	if name, offset, _ := f.SymbolAt(uint64(r.Addend)); offset == 0 {
		return name
	}
	return ""
}

func prot(read, write, exec bool) string {
	letters := []byte("---")
	for i, allowed := range [...]bool{read, write, exec} {
		if allowed {
			letters[i] = "rwx"[i]
		}
	}
	return string(letters)
}

func symbol(s elf.Symbol) Symbol {
	out := Symbol{
		Name: s.Name, Version: s.Version, Hidden: s.Hidden, Value: Addr(s.Value), Size: s.Size,
		Type: strings.TrimPrefix(s.Type().String(), "STT_"),
		Bind: strings.TrimPrefix(s.Bind().String(), "STB_"),
	}
	if s.Ifunc() {
		out.Type = "IFUNC"
	}
	if s.Unique() {
		out.Bind = "UNIQUE"
	}
	return out
}
