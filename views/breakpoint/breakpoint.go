// Package breakpoint names the events that a move stops at.
package breakpoint

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/timeline"
)

// Syntax describes what [Parse] takes, for a flag's help.
const Syntax = "load:LIB, unload:LIB, init:LIB, fini:LIB, bind:SYMBOL, write:SYMBOL, dl, " +
	"dlopen:LIB, dlsym:SYMBOL, dlclose:LIB, dlerror, main or fail; names are globs"

// The kinds of breakpoint, by what they name.
var (
	libraryKinds  = []string{"load", "unload", "init", "fini", "dlopen", "dlclose", "dl"}
	symbolKinds   = []string{"bind", "write", "dlsym"}
	namelessKinds = []string{"dlerror", "main", "fail"}
)

// Breakpoint is a kind of event to stop at.
type Breakpoint struct {
	kind string // empty for a bare name: a load or a binding
	glob string // empty for any name
}

// Parse reads KIND, KIND:GLOB, or a bare GLOB for a library or a symbol.
func Parse(spec string) (Breakpoint, error) {
	kind, glob, hasGlob := strings.Cut(spec, ":")
	synonyms := map[string]string{"failure": "fail", "error": "fail", "dl*": "dl", "dlmopen": "dlopen", "dlvsym": "dlsym"}
	kind = cmp.Or(synonyms[kind], kind)
	switch {
	case slices.Contains(libraryKinds, kind), slices.Contains(symbolKinds, kind):
	case slices.Contains(namelessKinds, kind):
		if glob != "" {
			return Breakpoint{}, fmt.Errorf("the breakpoint %s takes no name", kind)
		}
	default:
		// Two colons are part of a C++ name.
		if spec == "" || hasGlob && !strings.HasPrefix(glob, ":") {
			return Breakpoint{}, fmt.Errorf("%q is no kind of breakpoint; use %s", kind, Syntax)
		}
		kind, glob = "", spec
	}
	if _, err := path.Match(glob, ""); errors.Is(err, path.ErrBadPattern) {
		return Breakpoint{}, fmt.Errorf("%q is not a glob; put a backslash before a literal [", glob)
	}
	return Breakpoint{kind, glob}, nil
}

// Literal matches one name exactly.
func Literal(kind, name string) Breakpoint {
	return Breakpoint{kind, strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)}
}

// For suggests a breakpoint that would stop at an event, or at its like. It is zero if there is none.
func For(t *trace.Trace, e trace.Event) Breakpoint {
	switch d := e.Data.(type) {
	case *trace.Bind:
		return Literal("bind", d.Symbol)
	case *trace.Write:
		return Literal("write", d.Symbol)
	case *trace.Request:
		return Literal("load", path.Base(d.Name))
	case *trace.Load, *trace.Unload, *trace.Init, *trace.Fini:
		return Literal(d.Kind().String(), path.Base(t.Path(trace.Subject(d))))
	case *trace.Dlsym:
		return Literal("dlsym", d.Symbol)
	case *trace.Enter, *trace.Dlopen, *trace.Dlclose, *trace.Dlerror:
		return Breakpoint{kind: "dl"}
	}
	return Breakpoint{}
}

// String gives the breakpoint as [Parse] takes it.
func (b Breakpoint) String() string {
	if b.kind == "" || b.glob == "" {
		return b.kind + b.glob
	}
	return b.kind + ":" + b.glob
}

// Matches reports whether the breakpoint stops at an event of a timeline.
func (b Breakpoint) Matches(tl *timeline.Timeline, e trace.Event) bool {
	is := func(kinds ...string) bool { return slices.Contains(kinds, b.kind) }
	switch d := e.Data.(type) {
	case *trace.Bind:
		return is("bind", "") && b.namesSymbol(d.Symbol)
	case *trace.Write:
		return is("write") && b.namesSymbol(d.Symbol)
	case *trace.Crash:
		if is("write") {
			return d.Slot != "" && b.namesSymbol(d.Slot)
		}
	case *trace.Load:
		return is("load", "") && b.namesLoad(d)
	case *trace.Reuse:
		// Under any of its first names, it has stopped at its Load already.
		return is("load", "") && b.namesFile(d.Name) && !b.namesLoad(tl.Load(d.Object))
	case *trace.Unload, *trace.Init, *trace.Fini:
		return is(d.Kind().String()) && b.namesObject(tl, trace.Subject(d))
	case *trace.Routine:
		// A glob that names the object has stopped at its Init or Fini already.
		return (d.Fini && is("fini") || !d.Fini && is("init")) && b.namesSymbol(d.At.Function) && !b.namesObject(tl, d.Object)
	case *trace.Enter:
		if d.Func == "dlclose" {
			return is("dl", "dlclose") && b.namesObject(tl, d.Object)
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
	plain := words.Demangle(symbol)
	function, _, _ := strings.Cut(plain, "(")
	return plain != symbol && (b.names(plain) || b.names(function))
}

func (b Breakpoint) namesFile(file string) bool {
	return slices.ContainsFunc(trace.NamesOf(file), b.names)
}

func (b Breakpoint) namesLoad(l *trace.Load) bool {
	return l != nil && (b.namesFile(l.Path) || b.namesFile(l.Soname) || b.namesFile(l.Name))
}

// namesObject also tries the names by which later requests found it.
func (b Breakpoint) namesObject(tl *timeline.Timeline, id trace.ObjectID) bool {
	return b.namesLoad(tl.Load(id)) || slices.ContainsFunc(tl.Aliases(id), b.namesFile)
}
