package explain

import (
	"path"
	"slices"
	"strings"

	"ldtui/trace"
)

// Answer is the story of one library or symbol.
type Answer struct {
	Title    string
	Sections []Section
}

// Section is one part of an answer. It has at least one fact.
type Section struct {
	Heading string
	Facts   []Evidence
}

// add puts facts under a heading, which it starts if it is new.
func (a *Answer) add(heading string, facts ...Evidence) {
	if i := slices.IndexFunc(a.Sections, func(s Section) bool { return s.Heading == heading }); i >= 0 {
		a.Sections[i].Facts = append(a.Sections[i].Facts, facts...)
	} else if len(facts) > 0 {
		a.Sections = append(a.Sections, Section{heading, facts})
	}
}

// Why explains the libraries and symbols that a name or a glob matches. A library
// goes by its path, file name or soname, or by a short form such as "ssl" when
// nothing else matches. A symbol may be mangled or plain, with an "@version".
//
// It returns at most limit answers, and counts the matches left out.
func Why(t *trace.Trace, name string, limit int) (answers []Answer, more int) {
	x := newIndex(t)
	found := append(matchLibraries(x, func(file string) bool { return matches(name, file) }), matchSymbols(x, name)...)
	if len(found) == 0 {
		found = matchLibraries(x, func(file string) bool { return abbreviates(name, file) })
	}
	for _, answer := range found[:min(limit, len(found))] {
		answers = append(answers, answer())
	}
	return answers, len(found) - len(answers)
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

func matches(pattern, name string) bool {
	if pattern == name || !isGlob(pattern) {
		return pattern == name
	}
	ok, _ := path.Match(pattern, name)
	return ok
}

// abbreviates reports whether short is a library's name without its version or its "lib".
func abbreviates(short, file string) bool {
	stem, _ := trace.SplitLibraryName(file)
	base := path.Base(file)
	return short == stem || "lib"+short == stem || strings.HasPrefix(base, short+".") || strings.HasSuffix(file, path.Clean("/"+short))
}
