package inspect

import (
	"cmp"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"

	"ldtui/elf"
	"ldtui/elf/oldest"
)

// oldest gives the versions that the file, and the libraries that it brings along, need of the system's.
func (p *prediction) oldest() []oldest.Need {
	set := &p.versions
	set.Reset()
	for _, o := range p.scope {
		if o != p.root && o.ofSystem {
			continue
		}
		for _, need := range o.file.RequiredVersions() {
			if library := p.byName[need.Library]; library != nil && !library.ofSystem || p.Musl {
				continue
			}
			for _, version := range need.Versions {
				if !slices.Contains(need.Weak, version) {
					set.Add(oldest.Need{Library: need.Library, Version: version, File: o.Path})
				}
			}
		}
	}
	needs := set.Needs()
	for i, need := range needs {
		needs[i].Library, needs[i].Version = strings.Clone(need.Library), strings.Clone(need.Version)
		if !p.Brief || p.Exhaustive {
			p.nameSymbol(&needs[i])
		}
	}
	return needs
}

// NameSymbols finds a symbol that forces each need, where its file can still be read.
func (in *Inspector) NameSymbols(needs []oldest.Need) {
	var readers sync.WaitGroup
	for part := range slices.Chunk(needs, len(needs)/runtime.GOMAXPROCS(0)+1) {
		readers.Go(func() {
			for i := range part {
				_ = elf.Guard(func() { in.nameSymbol(&part[i]) })
			}
		})
	}
	readers.Wait()
}

func (in *Inspector) nameSymbol(need *oldest.Need) {
	from := in.system
	if _, ok := in.carried.Load(need.File); ok {
		from = in.host
	}
	at := from.stat(need.File)
	f, err := from.open(at)
	if err != nil {
		return
	}
	for _, required := range f.RequiredVersions() {
		i := slices.Index(required.Versions, need.Version)
		if i < 0 || need.Symbol != "" || oldest.Library(required.Library, need.Version) != need.Library {
			continue
		}
		if from.outlines {
			need.Symbol = f.ReadUserOf(at.host, required.Indexes[i])
		}
		if need.Symbol == "" {
			whole, _ := at.openWhole()
			need.Symbol = strings.Clone(cmp.Or(whole, f).UserOf(required.Indexes[i]).Name)
		}
	}
}

// problems lists what the loader would miss. It looks for symbols only in a program
// that has all its libraries, since a library may count on its host for them.
func (p *prediction) problems(program bool) []Problem {
	problems := append([]Problem{}, p.failures...)
	if !program || slices.ContainsFunc(problems, func(problem Problem) bool { return problem.Kind != MissingVersion }) {
		return problems
	}
	for _, o := range p.scope {
		for _, s := range p.unmetByDependencies(o) {
			if provider, _ := p.scopeOf(o).Find(p.Rules().Reference(s, importClass(s))); provider != nil {
				continue
			}
			explained := slices.ContainsFunc(p.failures, func(f Problem) bool { return f.Name == s.Version && f.NeededBy == o.Path })
			if when := p.failsWhen(o, s); when != "" && !explained {
				problems = append(problems, Problem{Kind: MissingSymbol, Name: s.Name, Version: s.Version, NeededBy: o.Path, Detail: when})
			}
		}
	}
	return problems
}

// unmetImports are those of a file that its direct dependencies lack.
type unmetImports struct {
	dependencies []*library
	musl         bool
	symbols      []elf.Symbol
}

// unmetByDependencies leaves few symbols to look up in the whole scope. Its result
// for a library is nearly always the same in the next program.
func (p *prediction) unmetByDependencies(o *object) []elf.Symbol {
	work := func() unmetImports {
		unmet := unmetImports{musl: p.Musl}
		for _, dependency := range o.dependencies {
			unmet.dependencies = append(unmet.dependencies, dependency.library)
		}
		for s := range references(o.symbols(), o == p.root) {
			q := p.Rules().Import(s.Name, s.Version)
			defines := func(dependency *object) bool {
				_, ok := q.In(dependency.symbols())
				return ok
			}
			if (!s.Weak() || s.Defined()) && !slices.ContainsFunc(o.dependencies, defines) {
				unmet.symbols = append(unmet.symbols, s)
			}
		}
		return unmet
	}
	if o != p.root {
		sameFile := func(a *library, b *object) bool { return a.file == b.file }
		known := p.unmet.get(o.file, func(unmet *unmetImports) { *unmet = work() })
		if known.musl == p.Musl && slices.EqualFunc(known.dependencies, o.dependencies, sameFile) {
			return known.symbols
		}
	}
	return work().symbols
}

// failsWhen says when the lack of a symbol shows. It is empty if no relocation uses it.
func (p *prediction) failsWhen(o *object, s elf.Symbol) (when string) {
	if stem, _, large := strings.Cut(s.Name, "64"); large && p.Musl && p.loader != nil && p.loader.symbols().Definitions(stem) != nil {
		return "" // from 1.2.4 musl takes open64 for open, and so on
	}
	lazy := !p.Musl && !p.BindNow && !o.file.HasFlag("BIND_NOW")
	for r := range o.symbols().Relocs() {
		if r.Symbol == s.Index && (!lazy || r.Class != elf.ClassJumpSlot) {
			return "nothing defines it"
		} else if r.Symbol == s.Index {
			when = "nothing defines it, so the first call fails"
		}
	}
	return when
}

// imports gives the symbols that the root takes from others, by name.
func (p *prediction) imports() []Import {
	imports, global := []Import{}, p.scopeOf(p.root)
	for s := range references(p.root.file, true) {
		found := Import{Name: s.Name, Version: s.Version, Weak: s.Weak() && !s.Defined(), Copied: s.Defined()}
		if provider, _ := global.Find(p.Rules().Reference(s, importClass(s))); provider != nil {
			found.Provider = &provider.Path
		}
		imports = append(imports, found)
	}
	slices.SortStableFunc(imports, func(a, b Import) int { return cmp.Compare(a.Name, b.Name) })
	return imports
}

// references yields a file's imports and, if asked, the variables that it copies.
func references(f *elf.File, copies bool) iter.Seq[elf.Symbol] {
	return func(yield func(elf.Symbol) bool) {
		for s := range f.Imports() {
			if !yield(s) {
				return
			}
		}
		if !copies {
			return
		}
		for r := range f.Relocs() {
			if r.Class == elf.ClassCopy && !yield(f.Symbol(r.Symbol)) {
				return
			}
		}
	}
}

func importClass(s elf.Symbol) elf.RelocClass {
	if s.Defined() {
		return elf.ClassCopy
	}
	return elf.ClassJumpSlot
}
