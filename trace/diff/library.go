package diff

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"ldtui/trace"
)

// library is one file in one program, however often it was loaded.
type library struct {
	*trace.Load
	path    string
	seq     int
	rule    trace.Rule
	modes   table[string, Side]
	imports map[string]*binding // by symbol
}

func (r *run) addLinking(p *program, e trace.Event) {
	switch d := e.Data.(type) {
	case *trace.Load:
		l := library{Load: d, path: r.t.Path(d.Object), seq: e.Seq}
		if lookup, _ := r.t.At(r.seq).Lookup(r.seq); lookup.Winner != nil {
			l.rule = lookup.Winner.Rule
		}
		r.libraries[d.Object] = p.libraries.at(l.identity(), l)
	case *trace.Relocate:
		l := r.libraries[d.Object]
		if l != nil && !d.Partial && (d.Lazy || d.Why != "") { // else it has no PLT
			mode := cmp.Or(when(d.Lazy, "lazy"), "now"+when(d.Why != "", " ("+d.Why+")"))
			l.modes.at(strconv.FormatBool(d.Lazy), side(mode, e.Seq))
		}
	case *trace.Dlsym:
		if d.Error == "" && d.Pseudo != "" {
			r.queue(d.Caller.Object, d.Symbol, binding{to: r.libraries[d.Provider], version: d.Version, seq: e.Seq})
		}
	}
}

// file is the real file, behind any symbolic links.
func (l *library) file() string {
	if len(l.Links) > 0 {
		return l.Links[len(l.Links)-1]
	}
	return l.path
}

func (l *library) build() string {
	if l.BuildID != "" {
		return "build ID " + l.BuildID
	}
	return "no build ID, " + strconv.FormatUint(l.FileSize, 10) + " bytes"
}

func (l *library) identity() string { return l.file() + "\x00" + l.build() }
func (l *library) name() string     { return path.Base(l.path) }

// stem is what all versions of a library share, such as "libssl".
func (l *library) stem() string {
	stem, _, _ := strings.Cut(l.name(), ".so")
	return stem
}

// temporary gives a key that a file made for one run shares with its twin in another.
func (l *library) temporary() string { return when(isTemporary(l.path), mask(l.path)+l.build()) }

// isSystem tells the distribution's libraries, which differ between any two
// machines, from those that came with the program.
func (l *library) isSystem() bool {
	return l.rule == trace.RuleCache || l.rule == trace.RuleDefault || l.Role == trace.RoleLoader || l.Role == trace.RoleVDSO
}

// describe shows a file, with the symbol versions that only it defines.
func (l *library) describe(other *library) Side {
	facts := []string{l.build()}
	if l.rule != "" && l.rule != trace.RulePath {
		facts = slices.Insert(facts, 0, "found by "+string(l.rule))
	}
	if other != nil {
		if own := without(l.Defines, other.Defines); len(own) > 0 {
			facts = append(facts, "also defines "+strings.Join(own, " "))
		}
	}
	return side(l.path+when(path.Base(l.file()) != l.name(), " → "+l.file())+" ("+strings.Join(facts, ", ")+")", l.seq)
}

func without(names, drop []string) []string {
	drop = slices.Sorted(slices.Values(drop))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(drop, name)
		return found
	})
}

// libraries compares the files of two programs, and gives each of A's its partner in B.
func (c *comparison) libraries(pa, pb *program) map[*library]*library {
	partner := map[*library]*library{}
	var groups table[[2]string, Difference]
	for _, p := range match(pa.libraries.values, pb.libraries.values,
		(*library).identity,
		func(l *library) string { return when(l.Role != trace.RoleLibrary, string(l.Role)) },
		(*library).file,
		func(l *library) string { return l.path },
		func(l *library) string { return c.moves.neutral(l.path) },
		(*library).temporary,
		func(l *library) string { return l.Soname },
		(*library).name,
		(*library).stem,
	) {
		if p.a == nil || p.b == nil {
			c.oneSidedLibrary(p, pa, pb, &groups)
			continue
		}
		partner[p.a] = p.b
		if p.a.identity() != p.b.identity() {
			c.changedLibrary(p.a, p.b, pa, pb)
		}
		if a, b := p.a.modes.values, p.b.modes.values; len(a) == 1 && len(b) == 1 && (a[0].Value == "lazy") != (b[0].Value == "lazy") {
			d := Difference{Kind: Mode, Summary: "Functions are bound at another time", weight: otherMode}
			groups.at([2]string{a[0].Value, b[0].Value}, d).include(p.a, *a[0], *b[0])
		}
	}
	c.addGroups(groups.values)
	return partner
}

func (c *comparison) oneSidedLibrary(p pair[library], pa, pb *program, groups *table[[2]string, Difference]) {
	l := cmp.Or(p.a, p.b)
	name, a, b := only(p, l.describe(nil), Side{Value: "not loaded"})
	d := Difference{Kind: Library, Summary: l.name() + " is loaded only in " + name, A: a, B: b, weight: oneSidedLibrary}
	switch other := lacking(p, pa, pb); {
	case !other.finished:
		d.weight = byChance
	case other.blamed[l.name()]:
		d.weight = failure
	case c.outcomesDiffer() && lacking(p, c.a, c.b).failed:
		// There can be hundreds, all for one reason.
		_, a, b := only(p, side("loaded", l.seq), Side{Value: "not loaded"})
		d = Difference{Kind: Library, Summary: "Only " + name + " loads these objects; the other run failed", weight: neverReached}
		groups.at([2]string{a.Value, b.Value}, d).include(l, a, b)
		return
	}
	c.add(d)
}

// blames reports whether the program's failures name a library, or a symbol that
// its partner in the other run provided.
func (p *program) blames(l, partner *library, other *program) bool {
	for word := range p.blamed {
		if word == l.name() || other.takes(word, partner) {
			return l.Role == trace.RoleLibrary
		}
	}
	return false
}

// takes reports whether any of the program's objects has a symbol from a library.
func (p *program) takes(symbol string, from *library) bool {
	for _, user := range p.libraries.values {
		for b := user.imports[symbol]; b != nil; b = b.next {
			if b.to == from {
				return true
			}
		}
	}
	return false
}

func (c *comparison) changedLibrary(a, b *library, pa, pb *program) {
	d := Difference{Kind: Library, Summary: a.name() + " is another file", A: a.describe(b), B: b.describe(a), weight: ownBuild}
	sameBuild := a.build() == b.build()
	switch {
	case a.path == b.path && !sameBuild:
		d.Kind, d.Summary = Build, a.name()+" is another build, at the same path"
	case sameBuild:
		d.Summary = a.name() + " comes from another path, but is the same " + cmp.Or(when(a.BuildID == "", "size"), "build")
	}
	// The search for the first program's libraries is the user's doing, not a script's.
	named := pa.seq > 0 || a.rule == trace.RulePath && a.Reason == trace.ReasonDlopen
	blamed := c.outcomesDiffer() && (c.a.failed && pa.blames(a, b, pb) || c.b.failed && pb.blames(b, a, pa))
	folder := c.moves.between(path.Clean(a.path), path.Clean(b.path))
	switch {
	case named && a.temporary() != "" && a.temporary() == b.temporary():
		d.weight = byChance
	case sameBuild && (a.BuildID != "" || folder != nil && !blamed):
		d.weight = sameBuildMoved
	case blamed:
		d.weight = blamedLibrary
	case a.isSystem() && b.isSystem():
		d.weight = systemBuild
	}
	switch {
	case d.weight <= sameBuildMoved && folder != nil:
		folder.include(a, d.A, d.B)
		folder.weight = max(folder.weight, d.weight)
	case d.weight == sameBuildMoved:
		c.addStray(a, d)
	default:
		c.add(d)
	}
}

// addStray lists the first build that has moved by itself in full, and then only counts them.
func (c *comparison) addStray(l *library, d Difference) {
	if len(c.strays.Objects) == 0 {
		c.strays, c.strays.Objects = d, []string{l.path}
	} else if !slices.Contains(c.strays.Objects, l.path) {
		c.strays.Summary = "These objects come from other paths, but are the same builds"
		c.strays.include(l, Side{"at other paths than in B", d.A.Seqs}, Side{"at other paths than in A", d.B.Seqs})
	}
}
