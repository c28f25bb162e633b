package evidence

import (
	"slices"
	"strings"
	"sync"

	"ldtui/elf"
	"ldtui/elf/scope"
	"ldtui/trace"
)

// exports finds the names that several files export. A Bloom filter of the hashes in the files'
// own tables picks out the few that may have come before, and only those are read and looked up.
type exports struct {
	hashes bloom
	groups map[string]*group
	// open are the groups whose first exporter was not in the process that met the second, if there is one at all.
	open []*group
}

// group is the files that export one name.
type group struct {
	name    string
	hash    uint32
	members []*export
}

// export is a file's definitions of a group's name, as each loader can find them.
type export struct {
	*group
	file        *file
	glibc, musl []trace.Definition
}

// add puts a new file in the groups of its names. Its process has loaded the others before it.
func (x *exports) add(f *file, others []*object) {
	candidates := sync.OnceValue(func() []*file { return readableFiles(others) })
	for index, hash := range f.ExportHashes() {
		if !x.hashes.mayHave(hash) {
			continue
		}
		s := f.Symbol(index)
		if s.NamesVersion() || s.Version == "GLIBC_PRIVATE" || madeByLinker(s.Name) {
			continue
		}
		if x.groups[s.Name] == nil {
			x.start(strings.Clone(s.Name), candidates())
		}
		x.groups[s.Name].add(f)
	}
	// Its own hashes go in last, or each version of a name would repeat the one before.
	for _, hash := range f.ExportHashes() {
		x.hashes.add(hash)
	}
	f.openAsked = len(x.open)
}

func readableFiles(objects []*object) (files []*file) {
	for _, o := range objects {
		if o.file.readable() {
			files = append(files, o.file)
		}
	}
	return files
}

// start makes the group of a name, with the one file that had it so far. It moves
// that to the front of the candidates, as it is likely to have the next name too.
func (x *exports) start(name string, candidates []*file) {
	g := &group{name: name, hash: elf.Hash(name)}
	x.groups[name] = g
	if i := slices.IndexFunc(candidates, g.add); i >= 0 {
		slices.Reverse(candidates[:i+1])
	} else {
		x.open = append(x.open, g)
	}
}

// catchUp looks in a file for the names of the groups that have been left open since it was last asked.
func (x *exports) catchUp(f *file) {
	if f.openAsked < len(x.open) && f.readable() {
		for _, g := range x.open[f.openAsked:] {
			g.add(f)
		}
		f.openAsked = len(x.open)
	}
}

// prune forgets the files that have been dropped.
func (x *exports) prune() {
	for _, g := range x.groups {
		g.members = slices.DeleteFunc(g.members, func(e *export) bool { return e.file.dropped() })
	}
}

// madeByLinker reports whether a name marks a place in every file that exports it.
func madeByLinker(name string) bool {
	switch name {
	case "_init", "_fini", "_end", "_edata", "_etext", "__bss_start", "__bss_start__", "__bss_end__", "_bss_end__", "__end__":
		return true
	}
	return false
}

// add makes a file a member if it defines the name, and reports whether it does.
func (g *group) add(f *file) bool {
	if n := len(g.members); n > 0 && g.members[n-1].file == f { // under another version
		return true
	}
	if f.Probe(g.name, g.hash).Rejected {
		return false
	}
	definitions := findable(f.File, g.name, scope.Rules{})
	if definitions != nil {
		e := &export{group: g, file: f, glibc: definitions}
		g.members, f.shared = append(g.members, e), append(f.shared, e)
	}
	return definitions != nil
}

func (e *export) definitions(musl bool) []trace.Definition {
	if !musl {
		return e.glibc
	}
	if e.musl == nil {
		e.musl = findable(e.file.File, e.name, scope.Rules{Musl: true})
	}
	return e.musl
}

// findable gives the definitions of a name that a loader can find in a file, and for which references.
func findable(f *elf.File, name string, rules scope.Rules) (definitions []trace.Definition) {
	const unheardOf = "\x00" // no file has this version
	for _, s := range f.Definitions(name) {
		gets := func(q scope.Query) bool {
			found, ok := q.In(f)
			return ok && found.Index == s.Index
		}
		if gets(rules.Import(name, s.Version)) {
			definitions = append(definitions, trace.Definition{
				Symbol: name, Version: strings.Clone(s.Version), Size: s.Size,
				Data: !s.Func(), Weak: s.Weak() || s.Unique(), Hidden: s.Hidden,
				ForUnversioned: gets(rules.Import(name, "")), ForAnyVersion: gets(rules.Import(name, unheardOf)),
				ForDlsym: gets(rules.Dlsym(name, "")),
			})
		}
	}
	return definitions
}

// duplicates tells which of a new object's symbols its process already has. Of
// the earlier owners of one, only the first can have been alone with it so far.
func (g *Gatherer) duplicates(p *process, o *object) {
	for _, loaded := range p.objects {
		g.exports.catchUp(loaded.file)
	}
	var owners []*object
	lists := map[*object][][]trace.Definition{}
	tell := func(owner, other *object, own, theirs *export) {
		if owner.told[own] {
			return
		}
		if owner.told == nil {
			owner.told = map[*export]bool{}
		}
		owner.told[own] = true
		definitions := own.definitions(p.search.Musl)
		if (owner.own || other.own) && !trace.IsStandardCXX(own.name) && !slices.ContainsFunc(definitions, isDigested) {
			g.fingerprint(definitions, theirs.definitions(p.search.Musl), owner.file)
		}
		if lists[owner] == nil {
			owners = append(owners, owner)
		}
		lists[owner] = append(lists[owner], definitions)
	}
	for _, own := range o.file.shared {
		if other, theirs := p.ownerOf(own.group, o); other != nil {
			tell(o, other, own, theirs)
			tell(other, o, theirs, own)
		}
	}
	for _, owner := range owners {
		g.emit(&trace.Duplicates{Object: owner.Object, Symbols: slices.Concat(lists[owner]...)})
	}
}

func isDigested(def trace.Definition) bool { return def.Digest != 0 }

// ownerOf gives an object of a group that shares a namespace with o, or nil.
func (p *process) ownerOf(shared *group, o *object) (*object, *export) {
	for _, e := range shared.members {
		for _, other := range p.byFile[e.file] {
			if e.file != o.file && other.Namespace == o.Namespace {
				return other, e
			}
		}
	}
	return nil, nil
}
