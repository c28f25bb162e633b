package explain

import (
	"slices"
	"strings"
	"unicode"

	"ldtui/trace"
)

// deepBound reports whether an object looks in its own libraries before the global scope.
func (x *index) deepBound(id trace.ObjectID) bool {
	seq := x.t.LoadSeq(id)
	if seq == trace.None {
		return false
	}
	_, enter := enclosingCall(x.t.At(seq), seq)
	return enter != nil && enter.Flags&trace.OpenDeepBind != 0
}

// bypasses reports whether RTLD_DEEPBIND kept a binding from the allocator or the
// variable that the rest of the process shares.
func (x *index) bypasses(b *trace.Bind, loser trace.ObjectID) bool {
	def, _ := x.defs.find(loser, b.Symbol, b.Version)
	shared := isReplaceable(b.Symbol) || def.Data && x.load(loser).Role == trace.RoleProgram
	return shared && x.deepBound(b.From) && x.fromStart(loser) && !trace.IsCLibrary(x.path(loser))
}

// mergedAcrossPlugins reports whether a binding reached a GNU_UNIQUE variable of
// another dlopen, which no scope keeps apart.
func (x *index) mergedAcrossPlugins(b *trace.Bind) bool {
	return b.Is(trace.BindUnique) && !x.fromStart(b.To) && x.opener(b.To).Object != x.opener(b.From).Object
}

// rankCollision judges how likely it is that a lost definition is an accident.
func (d *doctor) rankCollision(b *trace.Bind, loser trace.ObjectID) rank {
	winner, lost := d.load(b.To), d.load(loser)
	won, defined := d.defs.find(b.To, b.Symbol, b.Version)
	def, _ := d.defs.find(loser, b.Symbol, b.Version)
	system := d.isSystem(b.To) && d.isSystem(loser)
	preloaded := winner.Reason == trace.ReasonPreload || winner.Reason == trace.ReasonPreloadFile
	switch {
	case defined && d.bypasses(b, loser):
		return suspect
	case !defined, isReplaceable(b.Symbol), d.deepBound(b.From):
		return trivial
	case trace.IsCLibrary(lost.Path):
		if system || preloaded || def.Data || trace.IsCLibrary(winner.Path) {
			return trivial
		}
		return unusual
	case preloaded:
		return handled
	case def.Weak && !d.twoMajors(b.To, loser):
		// Inline C++ is emitted everywhere, and is the same unless its size says otherwise.
		switch {
		case d.isSystem(b.To) || d.isSystem(loser) || isStandardCXX(b.Symbol):
			return trivial
		case won.Size != def.Size, d.mergedAcrossPlugins(b):
			return unusual
		case d.runFailed:
			return routine
		}
		return trivial
	case (d.dying[loser] || d.dying[b.To] && def.Data) && !system && (loser == b.From || d.twoMajors(b.To, loser)):
		return behindDeath
	case d.twoMajors(b.To, loser) && !system:
		return accident
	case d.twoMajors(b.To, loser):
		return suspect
	case system && d.related(b.To, loser):
		return handled // most likely one source file, built into both
	case system:
		return routine
	case loser == b.From:
		return accident
	}
	return suspect
}

// isReplaceable reports whether programs are meant to replace a symbol.
func isReplaceable(symbol string) bool {
	switch strings.TrimPrefix(symbol, "__libc_") {
	case "malloc", "calloc", "realloc", "reallocarray", "free", "cfree", "memalign", "aligned_alloc",
		"posix_memalign", "valloc", "pvalloc", "malloc_usable_size":
		return true
	}
	// These are operator new and operator delete.
	return hasAnyPrefix(symbol, "_Znw", "_Zna", "_Zdl", "_Zda")
}

func isStandardCXX(symbol string) bool {
	for _, prefix := range []string{"_ZTV", "_ZTI", "_ZTS", "_ZGV", "_ZZ", "_Z"} {
		if rest, ok := strings.CutPrefix(symbol, prefix); ok {
			return hasAnyPrefix(strings.TrimLeft(rest, "ZNK"), "S", "9__gnu_cxx")
		}
	}
	return false
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// related reports whether two objects seem to be parts of one project.
func (x *index) related(a, b trace.ObjectID) bool {
	const prefix = len("libxxxx")
	nameA, nameB := x.name(a), x.name(b)
	return slices.Contains(x.needs[a], b) || slices.Contains(x.needs[b], a) || len(nameA) >= prefix && strings.HasPrefix(nameB, nameA[:prefix])
}

// twoMajors reports whether two objects are different versions of one library.
func (x *index) twoMajors(a, b trace.ObjectID) bool {
	stemA, versionA := trace.SplitLibraryName(x.soname(a))
	stemB, versionB := trace.SplitLibraryName(x.soname(b))
	if stemA == stemB || versionA == versionB {
		return versionA != versionB
	}
	// Some have the number in their names too, as libpng16.so.16 and libQt5Core.so.5 do.
	bareA, bareB := withoutDigits(stemA), withoutDigits(stemB)
	numbered := versionA != "" && strings.Contains(stemA, versionA) || versionB != "" && strings.Contains(stemB, versionB)
	return numbered && bareA == bareB && bareA != stemA && bareB != stemB
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

func (x *index) soname(id trace.ObjectID) string {
	if soname := x.load(id).Soname; soname != "" {
		return soname
	}
	return x.name(id)
}
