package explain

import (
	"fmt"
	"path"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// phrases names objects, code and stacks as findings and answers do.
type phrases struct{ *ownership }

// where names a code address.
func (x *phrases) where(at trace.Location) string {
	switch {
	case at.Object == 0:
		return fmt.Sprintf("address %#x", at.Addr)
	case at.Function == "":
		return fmt.Sprintf("%s+%#x", x.name(at.Object), at.Offset)
	}
	return fmt.Sprintf("%s in %s", words.Brief(at.Function), x.name(at.Object))
}

// caller names who made a call, without the offset of unnamed code.
func (x *phrases) caller(at trace.Location) string {
	if at.Object != 0 && at.Function == "" {
		return x.name(at.Object)
	}
	return x.where(at)
}

// rule names a step of the search.
func (x *phrases) rule(rule trace.Rule, owner trace.ObjectID) string {
	return words.TheRule(rule, x.name(owner))
}

// route says how an object was found, as a phrase that follows "found".
func (x *phrases) route(id trace.ObjectID) string {
	if w := x.winner(id); w != nil && strings.Contains(w.Name, "/") {
		return "by its path"
	} else if w != nil {
		return "through " + x.rule(w.Rule, w.Owner)
	}
	return "without a search"
}

// origin says who had an object loaded, and how it was found.
func (x *phrases) origin(id trace.ObjectID) Evidence {
	load, seq := x.load(id), max(0, x.t.LoadSeq(id))
	if load.Found && load.Role == trace.RoleLibrary {
		why := "No loaded object needs it, so dlopen is inferred."
		if load.By != 0 {
			why = "It is inferred to be there for " + x.name(load.By) + "."
		}
		return fact(seq, "%s was loaded before ldtui attached. %s", x.path(id), why)
	}
	switch load.Reason {
	case trace.ReasonNeeded:
		return fact(seq, "%s was loaded for %s, %s%s.", x.path(id), x.name(load.By), x.route(id), x.loadSite(id, ", in a dlopen from "))
	case trace.ReasonDlopen:
		return fact(seq, "%s was opened by %s with dlopen, %s%s.", x.path(id), x.name(load.By), x.route(id), x.loadSite(id, ", from "))
	case trace.ReasonPreload, trace.ReasonPreloadFile:
		return fact(seq, "%s was preloaded by %s.", x.path(id), load.Reason)
	}
	if load.Role == trace.RoleProgram {
		return fact(seq, "%s is the program.", x.path(id))
	}
	return fact(seq, "%s was there from the start.", x.path(id))
}

// rpathFlag is the linker option that lets an object find a file's folder.
func (x *phrases) rpathFlag(id trace.ObjectID, file string) string {
	from, dir := path.Dir(x.path(id)), path.Dir(file)
	for _, up := range []string{"", "/.."} {
		base := path.Clean(from + up)
		if rest, ok := strings.CutPrefix(dir+"/", base+"/"); ok {
			return "-Wl,-rpath," + words.Shell(strings.TrimSuffix("$ORIGIN"+up+"/"+rest, "/"))
		}
	}
	return "-Wl,-rpath," + words.Shell(dir)
}

// andOthers names a symbol, and counts n more.
func andOthers(symbol string, n int) string {
	if n == 0 {
		return words.Brief(symbol)
	}
	return words.Brief(symbol) + " and " + words.Count(n, "other symbol")
}

func (x *phrases) names(ids []trace.ObjectID) string {
	return words.ListFunc(words.MaxListed, ids, x.name)
}

// listed cuts a list down to what a finding names.
func listed[T any](list []T) []T { return list[:min(len(list), words.MaxListed)] }

// DoctorCommand gives the shell command that diagnoses the trace at path.
func DoctorCommand(path string) string { return "ldtui doctor " + words.Shell(path) }

// distinctNames gives the names of two objects, or their paths if the names are one.
func (x *phrases) distinctNames(a, b trace.ObjectID) (string, string) {
	if x.name(a) == x.name(b) {
		return x.path(a), x.path(b)
	}
	return x.name(a), x.name(b)
}
