package text

import (
	"strconv"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// Printer describes the events of a trace.
type Printer struct {
	Trace   *trace.Trace
	Mangled bool // show symbols as the files spell them
}

// Base gives the last part of a path.
func Base(path string) string {
	if base := path[strings.LastIndexByte(path, '/')+1:]; base != "" {
		return Safe(base)
	}
	return Safe(path)
}

// Object gives an object's short name, such as "libc.so.6".
func (p Printer) Object(id trace.ObjectID) string {
	switch path := p.Trace.Path(id); {
	case path != "":
		return Base(path)
	case id == 0:
		return "unknown code"
	}
	return "object " + strconv.FormatUint(uint64(id), 10)
}

// Symbol gives a symbol's name, demangled unless p.Mangled is set.
func (p Printer) Symbol(name string) string {
	if p.Mangled {
		return Safe(name)
	}
	return Demangle(name)
}

// Versioned gives a symbol with its version, such as "puts@GLIBC_2.2.5".
func (p Printer) Versioned(name, version string) string {
	return words.Versioned(p.Symbol(name), Safe(version))
}

// Location names an address: "app!main+0x1c", "libc.so.6+0x2a000", or the number alone.
func (p Printer) Location(at trace.Location) string {
	switch {
	case at.Object == 0:
		return Hex(at.Addr)
	case at.Function == "":
		return p.Object(at.Object) + "+" + Hex(at.Offset)
	}
	return p.Object(at.Object) + "!" + p.InFunction(at)
}

// InFunction names an address in a known function, without its object: "main+0x1c".
func (p Printer) InFunction(at trace.Location) string {
	return p.Symbol(at.Function) + when(at.Offset > 0, "+"+either(at.Offset < 10, decimal(at.Offset), Hex(at.Offset)))
}

// code names the function around an address, or else its object.
func (p Printer) code(at trace.Location) string {
	if at.Function == "" {
		return p.Object(at.Object)
	}
	return p.Symbol(at.Function) + " in " + p.Object(at.Object)
}

// Rule names a step of the search, such as "RUNPATH of app". The owner is the
// object whose RPATH or RUNPATH it was.
func (p Printer) Rule(rule trace.Rule, owner trace.ObjectID) string {
	return Safe(words.Rule(rule, when(owner != 0, p.Object(owner))))
}

// ruleLabel is [Printer.Rule] for an owner that is known by its path.
func ruleLabel(rule trace.Rule, owner string) string { return Safe(words.Rule(rule, Base(owner))) }

// Origin says how a loaded object got into its process, such as "ld.so.cache".
func (p Printer) Origin(s trace.State, o trace.Object) string {
	lookup, _ := s.Lookup(o.Loaded)
	switch {
	case lookup.Winner != nil:
		return p.Rule(lookup.Winner.Rule, lookup.Winner.Owner)
	case o.Role != trace.RoleLibrary:
		return Safe(string(o.Role))
	case o.Found:
		return "found at attach"
	}
	return Safe(string(o.Reason))
}

// LoaderName names a loader, such as "glibc 2.36".
func LoaderName(l *trace.Loader) string {
	switch l.Flavor {
	case trace.Static:
		return "none (static program)"
	case trace.Unknown:
		return "unrecognised loader"
	}
	return Safe(string(l.Flavor) + after(" ", l.Version))
}

// Ending says how a process ended, such as "status 0" or "killed by SIGSEGV".
func Ending(exit *trace.Exit) string {
	if exit.Signal != "" {
		return "killed by " + Safe(exit.Signal)
	}
	return "status " + strconv.Itoa(exit.Status)
}

// Label is the word for an event in a log, at most [LabelWidth] wide.
func Label(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Enter:
		return Safe(strings.TrimPrefix(d.Func, "__libc_"))
	case *trace.ExecFailed:
		return "exec"
	case *trace.ThreadDestructor:
		return "tls dtor"
	case *trace.Installation:
		return "installed"
	case *trace.Unrecognized:
		return "unknown"
	}
	return strings.ReplaceAll(data.Kind().String(), "_", " ")
}

// LabelWidth is the width of a column that holds any [Label].
const LabelWidth = len("interpreter")
