package text

import (
	"fmt"

	"ldtui/trace"
)

func (p Printer) evidenceSummary(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Duplicates:
		return p.Object(d.Object) + ": " + some(len(d.Symbols), func(i int) string { return p.Symbol(d.Symbols[i].Symbol) })
	case *trace.Rival:
		return d.Place.Path + aside(either(d.Same, "same build as ", "differs from ")+p.Trace.Path(d.Object))
	case *trace.Unmet:
		near := some(len(d.Near), func(i int) string { return d.Near[i].Place.Path })
		return d.Name + aside("for "+p.Object(d.By), after("close: ", near), when(d.Inferred, "inferred"))
	case *trace.BadFile:
		return d.Path + " is " + d.Detail
	case *trace.Undefined:
		return p.Object(d.Object) + ": " + p.missing(d)
	case *trace.Interpreter:
		return d.Path + aside("named by "+d.File)
	case *trace.Unused:
		return p.unused(d) + aside("needed by "+p.Object(d.Object))
	}
	return ""
}

func (p Printer) evidenceSentence(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Duplicates:
		return fmt.Sprintf("%s defines %s that another object defines too. The first in the scope wins.", p.Object(d.Object), Count(len(d.Symbols), "symbol"))
	case *trace.Rival:
		return fmt.Sprintf("%s is %s of %s, and was not used.", d.Place.Path, either(d.Same, "an identical copy", "a different copy"), d.Name)
	case *trace.Unmet:
		return fmt.Sprintf("%s asked for %s, and no file met the request.", p.Object(d.By), d.Name) + inferred(d.Inferred)
	case *trace.BadFile:
		return fmt.Sprintf("%s cannot be loaded: it is %s.", d.Path, d.Detail)
	case *trace.Undefined:
		return fmt.Sprintf("%s looks for %s, which nothing in its scope defines.", p.Object(d.Object), p.missing(d))
	case *trace.Interpreter:
		return fmt.Sprintf("%s names %s as its interpreter, which could not be started.", Base(d.File), d.Path)
	case *trace.Unused:
		return fmt.Sprintf("%s needs %s, but refers to nothing there.", p.Object(d.Object), p.unused(d))
	}
	return ""
}

func (p Printer) missing(d *trace.Undefined) string {
	return some(len(d.Symbols), func(i int) string { return p.Versioned(d.Symbols[i].Symbol, d.Symbols[i].Version) })
}

func (p Printer) unused(d *trace.Unused) string {
	return some(len(d.Libraries), func(i int) string { return p.Object(d.Libraries[i]) })
}
