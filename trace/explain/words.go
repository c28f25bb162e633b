package explain

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"ldtui/trace"
)

// maxListed is the most names that a sentence lists.
const maxListed = 6

// list joins names as prose does, and counts those past maxListed.
func list(names []string) string { return listUpTo(maxListed, names) }

func listUpTo(limit int, names []string) string {
	switch n := len(names); {
	case n == 0:
		return "nothing"
	case n == 1:
		return names[0]
	case n > limit+1:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), n-limit)
	default:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
}

// listSymbols is listUpTo for mangled names.
func listSymbols(limit int, symbols []string) string {
	names := slices.Clone(symbols)
	for i := range min(len(names), limit+1) {
		names[i] = brief(names[i])
	}
	return listUpTo(limit, names)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// agree picks the form of a word that suits n subjects.
func agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// set is a list of distinct names, in the order they came.
type set struct {
	names []string
	has   map[string]bool
}

// add reports whether the name is new.
func (s *set) add(name string) bool {
	if s.has[name] {
		return false
	}
	if s.has == nil {
		s.has = map[string]bool{}
	}
	s.has[name], s.names = true, append(s.names, name)
	return true
}

// spelled quotes a name that has spaces or invisible characters, to show them.
func spelled(name string) string {
	if quoted := strconv.Quote(name); name == "" || len(quoted) != len(name)+2 || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

// shell makes one word of a shell command from an untrusted name.
func shell(word string) string {
	plain := func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("+,-./:=@_", r)
	}
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }) {
		return word
	}
	if !strings.ContainsFunc(word, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	quoted := []byte("$'")
	for _, b := range []byte(word) {
		if plain(rune(b)) {
			quoted = append(quoted, b)
		} else {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		}
	}
	return string(quoted) + "'"
}

// maxDemangledBits bounds a demangled name, which can be exponentially long.
const maxDemangledBits = 10

// readable gives a symbol as its source spells it.
func readable(symbol string, options ...demangle.Option) string {
	return demangle.Filter(symbol, append(options, demangle.MaxLength(maxDemangledBits))...)
}

// brief gives a symbol without the parameters and templates that fill a line.
func brief(symbol string) string {
	const fits = 48
	if name := readable(symbol); len(name) <= fits {
		return name
	}
	return readable(symbol, demangle.NoParams, demangle.NoTemplateParams)
}

// exact gives a symbol as the source spells it and as the file does.
func exact(symbol string) string {
	if name := readable(symbol); name != symbol {
		return fmt.Sprintf("%s [%s]", name, symbol)
	}
	return spelled(symbol)
}

// concise is exact, or brief where that would swamp a sentence.
func concise(symbol string) string {
	const fits = 120
	if name := exact(symbol); len(name) <= fits {
		return name
	}
	return brief(symbol)
}

// where names a code address.
func (x *index) where(at trace.Location) string {
	switch {
	case at.Object == 0:
		return fmt.Sprintf("address %#x", at.Addr)
	case at.Function == "":
		return fmt.Sprintf("%s+%#x", x.name(at.Object), at.Offset)
	}
	return fmt.Sprintf("%s in %s", brief(at.Function), x.name(at.Object))
}

// caller names who made a call, without the offset of unnamed code.
func (x *index) caller(at trace.Location) string {
	if at.Object != 0 && at.Function == "" {
		return x.name(at.Object)
	}
	return x.where(at)
}

// rule names a step of the search.
func (x *index) rule(rule trace.Rule, owner trace.ObjectID) string {
	switch rule {
	case trace.RuleRPath, trace.RuleRunPath:
		return fmt.Sprintf("the %s of %s", rule, x.name(owner))
	case trace.RuleCache:
		return "ld.so.cache"
	case trace.RuleDefault:
		return "the default folders"
	case trace.RulePreloadFile:
		return "/etc/ld.so.preload"
	case trace.RuleLibraryPath, trace.RulePreload, trace.RulePath:
		return string(rule)
	}
	return "an unknown rule"
}

// winner gives the attempt that found an object, or nil.
func (x *index) winner(id trace.ObjectID) *trace.Search {
	seq := x.t.LoadSeq(id)
	lookup, _ := x.t.At(seq).Lookup(seq)
	return lookup.Winner
}

// route says how an object was found, as a phrase that follows "found".
func (x *index) route(id trace.ObjectID) string {
	if w := x.winner(id); w != nil && strings.Contains(w.Name, "/") {
		return "by its path"
	} else if w != nil {
		return "through " + x.rule(w.Rule, w.Owner)
	}
	return "without a search"
}

// origin says who had an object loaded, and how it was found.
func (x *index) origin(id trace.ObjectID) Evidence {
	load, seq := x.load(id), max(0, x.t.LoadSeq(id))
	switch load.Reason {
	case trace.ReasonNeeded:
		return fact(seq, "%s was loaded for %s, %s.", x.path(id), x.name(load.By), x.route(id))
	case trace.ReasonDlopen:
		return fact(seq, "%s was opened by %s with dlopen, %s.", x.path(id), x.name(load.By), x.route(id))
	case trace.ReasonPreload, trace.ReasonPreloadFile:
		return fact(seq, "%s was preloaded by %s.", x.path(id), load.Reason)
	}
	if load.Role == trace.RoleProgram {
		return fact(seq, "%s is the program.", x.path(id))
	}
	return fact(seq, "%s was there from the start.", x.path(id))
}

// rpathFlag is the linker option that lets an object find a file's folder.
func (x *index) rpathFlag(id trace.ObjectID, file string) string {
	from, dir := path.Dir(x.path(id)), path.Dir(file)
	for _, up := range []string{"", "/.."} {
		base := path.Clean(from + up)
		if rest, ok := strings.CutPrefix(dir+"/", base+"/"); ok {
			return "-Wl,-rpath," + shell(strings.TrimSuffix("$ORIGIN"+up+"/"+rest, "/"))
		}
	}
	return "-Wl,-rpath," + shell(dir)
}
