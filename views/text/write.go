package text

import (
	"fmt"

	"ldtui/trace"
)

func (p Printer) writeSummary(w *trace.Write) string {
	return p.Symbol(w.Symbol) + " → " + p.Location(w.Target) +
		aside(when(w.Relro, "RELRO ")+"slot of "+p.Object(w.Object), when(w.Seen(), "by "+p.Location(w.By)))
}

func (p Printer) writeSentence(w *trace.Write) string {
	slot := fmt.Sprintf("%s's %sslot for %s", p.Object(w.Object), when(w.Relro, "RELRO "), p.Symbol(w.Symbol))
	now := ", which now leads to " + p.Location(w.Target) + "." + when(w.Relro, " The loader had made it read-only.")
	if !w.Seen() {
		return "Something has overwritten " + slot + now + " The breakpoint write:" + Safe(w.Symbol) + " stops at such a write."
	}
	writer := p.Location(w.By)
	if len(w.Stack.Frames) > 0 {
		writer += after(" at ", SourceLine(w.Stack.Frames[0]))
	}
	if load := p.Trace.LoadOf(w.By.Object); load != nil && load.Role == trace.RoleLoader && !w.Relro {
		return "The loader has just filled " + slot + now + " That was in " + writer + "."
	}
	return writer + " has just overwritten " + slot + now
}
