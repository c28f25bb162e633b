package text

import (
	"fmt"

	"ldtui/trace"
	"ldtui/trace/words"
)

func (p Printer) overrideSummary(d *trace.Override) string {
	switch d.Flag {
	case "--use":
		return d.Name + " → " + d.Path + aside(d.Flag)
	case "--hide":
		return d.Path + " is hidden" + aside(d.Flag+" "+d.Value)
	case "--rebind":
		return p.Object(d.Object) + " → " + Base(d.Path) + "  " + words.Count(d.Slots, "slot") + aside(d.Flag+" "+d.Value)
	case "--dlopen":
		return d.Name + ": " + d.Was.String() + " → " + d.Now.String() + aside(d.Flag)
	}
	return d.Flag + after(" ", d.Value)
}

func (p Printer) overrideSentence(d *trace.Override) string {
	effect := "changed the run"
	switch d.Flag {
	case "--use":
		effect = fmt.Sprintf("gave the loader %s for %s, with no search", d.Path, d.Name)
	case "--hide":
		effect = fmt.Sprintf("told the loader that %s does not exist", d.Path)
	case "--rebind":
		effect = fmt.Sprintf("pointed %s of %s at the definitions in %s", words.Count(d.Slots, "slot"), p.Object(d.Object), Base(d.Path))
	case "--dlopen":
		effect = fmt.Sprintf("made the dlopen of %s use %s, where the program gave %s", d.Name, d.Now, d.Was)
	case "--no-aslr":
		effect = "turned address randomization off, for the program and all that it starts"
	}
	return fmt.Sprintf("As %s%s asks, ldtui %s.", d.Flag, after(" ", d.Value), effect)
}
