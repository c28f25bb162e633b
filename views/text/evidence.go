package text

import (
	"fmt"

	"ldtui/trace"
	"ldtui/trace/words"
)

func (p Printer) evidenceSummary(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Duplicates:
		return p.Object(d.Object) + ": " + some(d.Symbols, func(def trace.Definition) string { return p.Symbol(def.Symbol) })
	case *trace.Rival:
		return d.Place.Path + aside(either(d.Same, "same build as ", "differs from ")+p.Trace.Path(d.Object))
	case *trace.Unmet:
		near := some(d.Near, func(miss trace.NearMiss) string { return miss.Place.Path })
		return d.Name + aside("for "+p.Object(d.By), after("close: ", near), when(d.Inferred, "inferred"))
	case *trace.BadFile:
		return d.Path + " is " + d.Detail
	case *trace.Undefined:
		return p.Object(d.Object) + ": " + p.missing(d)
	case *trace.Interpreter:
		return d.Path + aside("named by "+d.File)
	case *trace.Walk:
		return p.Symbol(d.Symbol) + aside("through "+words.Count(len(d.Visits), "object"), "inferred")
	case *trace.Unused:
		return p.objects(d.Libraries) + aside("needed by "+p.Object(d.Object))
	case *trace.Installation:
		return d.Prefix
	case *trace.Literal:
		return d.Text + aside("in "+p.Object(d.Object))
	case *trace.Twins:
		return some(d.Symbols, p.Symbol) + aside("in "+p.Object(d.Object)+" and "+p.Object(d.Other))
	case *trace.Replaced:
		return p.Object(d.Object)
	case *trace.Stale:
		return d.Path + " has been " + d.Fate()
	}
	return ""
}

func (p Printer) evidenceSentence(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Duplicates:
		return fmt.Sprintf("%s defines %s that another object defines too. The first in the scope wins.",
			p.Object(d.Object), words.Count(len(d.Symbols), "symbol"))
	case *trace.Rival:
		return fmt.Sprintf("%s is %s of %s, and was not used.",
			d.Place.Path, either(d.Same, "an identical copy", "a different copy"), d.Name)
	case *trace.Unmet:
		return fmt.Sprintf("%s asked for %s, and no file met the request.", p.Object(d.By), d.Name) + inferred(d.Inferred)
	case *trace.BadFile:
		return fmt.Sprintf("%s cannot be loaded: it is %s.", d.Path, d.Detail)
	case *trace.Undefined:
		return fmt.Sprintf("%s looks for %s, which nothing in its scope defines.", p.Object(d.Object), p.missing(d))
	case *trace.Interpreter:
		return fmt.Sprintf("%s names %s as its interpreter, which could not be started.", Base(d.File), d.Path)
	case *trace.Walk:
		return fmt.Sprintf("ldtui repeated the look-up of %s from the files, and kept each step.", p.Symbol(d.Symbol))
	case *trace.Unused:
		return fmt.Sprintf("%s needs %s, but refers to nothing there.", p.Object(d.Object), p.objects(d.Libraries))
	case *trace.Installation:
		return d.Prefix + " was filled by an installer, so its files were built to work together."
	case *trace.Literal:
		return fmt.Sprintf("%s holds the text %q.", p.Object(d.Object), d.Text)
	case *trace.Twins:
		format := either(d.Addresses, "%s has one address in %s, and another in %s.", "%s was linked into both %s and %s.")
		return fmt.Sprintf(format, some(d.Symbols, p.Symbol), p.Object(d.Object), p.Object(d.Other))
	case *trace.Stale:
		return fmt.Sprintf("%s has been %s since it was loaded. %s", d.Path, d.Fate(),
			either(d.Overwritten, "That has changed the process's memory.", "The process keeps the old file until it restarts."))
	case *trace.Replaced:
		return fmt.Sprintf("The file of %s was replaced, but dlopen returned the copy that is loaded.", p.Object(d.Object))
	}
	return ""
}

func (p Printer) missing(d *trace.Undefined) string {
	return some(d.Symbols, func(m trace.Missing) string { return p.Versioned(m.Symbol, m.Version) })
}

func (p Printer) objects(ids []trace.ObjectID) string { return some(ids, p.Object) }
