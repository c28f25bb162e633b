package views

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/views/text"
)

// BreakpointSyntax describes what [ParseBreakpoint] takes, for a flag's help.
const BreakpointSyntax = "load:LIB, unload:LIB, init:LIB, fini:LIB, bind:SYMBOL, dl, dlopen:LIB, dlsym:SYMBOL, dlclose:LIB, dlerror, main or fail; names are globs"

// Breakpoint is a kind of event to stop at.
type Breakpoint struct {
	kind string // empty for a bare name: a load or a binding
	glob string // empty for any name
}

// ParseBreakpoint reads KIND, KIND:GLOB, or a bare GLOB for a library or a symbol.
func ParseBreakpoint(spec string) (Breakpoint, error) {
	kind, glob, hasGlob := strings.Cut(spec, ":")
	synonyms := map[string]string{"failure": "fail", "error": "fail", "dl*": "dl", "dlmopen": "dlopen", "dlvsym": "dlsym"}
	kind = cmp.Or(synonyms[kind], kind)
	switch kind {
	case "load", "unload", "init", "fini", "bind", "dl", "dlopen", "dlsym", "dlclose":
	case "dlerror", "main", "fail":
		if glob != "" {
			return Breakpoint{}, fmt.Errorf("the breakpoint %s takes no name", kind)
		}
	default:
		// Two colons are part of a C++ name.
		if spec == "" || hasGlob && !strings.HasPrefix(glob, ":") {
			return Breakpoint{}, fmt.Errorf("%q is no kind of breakpoint; use %s", kind, BreakpointSyntax)
		}
		kind, glob = "", spec
	}
	if _, err := path.Match(glob, ""); errors.Is(err, path.ErrBadPattern) {
		return Breakpoint{}, fmt.Errorf("%q is not a glob; put a backslash before a literal [", glob)
	}
	return Breakpoint{kind, glob}, nil
}

// ParseBreakpoints reads the values of a --break flag.
func ParseBreakpoints(specs []string) ([]Breakpoint, error) {
	all := make([]Breakpoint, len(specs))
	for i, spec := range specs {
		var err error
		if all[i], err = ParseBreakpoint(spec); err != nil {
			return nil, fmt.Errorf("--break: %w", err)
		}
	}
	return all, nil
}

// literalBreakpoint matches one name exactly.
func literalBreakpoint(kind, name string) Breakpoint {
	return Breakpoint{kind, strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)}
}

// String gives the breakpoint as [ParseBreakpoint] takes it.
func (b Breakpoint) String() string {
	if b.kind == "" || b.glob == "" {
		return b.kind + b.glob
	}
	return b.kind + ":" + b.glob
}

// Matches reports whether the breakpoint stops at an event. It finds objects
// with load, which is a timeline's method of that name.
func (b Breakpoint) Matches(e trace.Event, load func(trace.ObjectID) *trace.Load) bool {
	is := func(kinds ...string) bool { return slices.Contains(kinds, b.kind) }
	switch d := e.Data.(type) {
	case *trace.Bind:
		return is("bind", "") && b.namesSymbol(d.Symbol)
	case *trace.Load:
		return is("load", "") && b.namesObject(d)
	case *trace.Unload, *trace.Init, *trace.Fini:
		return is(d.Kind().String()) && b.namesObject(load(trace.Subject(d)))
	case *trace.Routine:
		// A glob that names the object has stopped at its Init or Fini already.
		return (d.Fini && is("fini") || !d.Fini && is("init")) && b.namesSymbol(d.At.Function) && !b.namesObject(load(d.Object))
	case *trace.Enter:
		if d.Func == "dlclose" {
			return is("dl", "dlclose") && b.namesObject(load(d.Object))
		}
		return is("dl", "dlopen") && b.namesFile(d.Name)
	case *trace.Dlsym:
		if is("dl", "dlsym") {
			return b.namesSymbol(d.Symbol)
		}
	case *trace.Dlerror:
		return is("dl", "dlerror") && b.glob == ""
	case *trace.Main:
		return is("main")
	}
	return is("fail") && trace.IsFailure(e.Data)
}

func (b Breakpoint) names(name string) bool {
	if b.glob == "" {
		return true
	}
	// A star crosses slashes too.
	ok, _ := path.Match(strings.ReplaceAll(b.glob, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return ok
}

// namesSymbol tries a symbol as it is, demangled, and without its parameters.
func (b Breakpoint) namesSymbol(symbol string) bool {
	if b.names(symbol) {
		return true
	}
	plain := text.Demangle(symbol)
	function, _, _ := strings.Cut(plain, "(")
	return plain != symbol && (b.names(plain) || b.names(function))
}

// namesFile tries a path whole, its last part, and that without ".so" and a version.
func (b Breakpoint) namesFile(file string) bool {
	base := path.Base(file)
	stem, _, _ := strings.Cut(base, ".so")
	return b.names(file) || b.names(base) || b.names(stem) || b.names(stem+".so")
}

func (b Breakpoint) namesObject(l *trace.Load) bool {
	return l != nil && (b.namesFile(l.Path) || l.Soname != "" && b.namesFile(l.Soname))
}
