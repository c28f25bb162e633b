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
	slot := fmt.Sprintf("%s's slot for %s", p.Object(w.Object), p.Symbol(w.Symbol))
	relro := when(w.Relro, " RELRO had made that slot read-only, so the program has undone or gone round the protection.")
	if !w.Seen() {
		return fmt.Sprintf("Something has overwritten %s, which now leads to %s.%s The breakpoint write:%s stops at such a write.",
			slot, p.Location(w.Target), relro, Safe(w.Symbol))
	}
	var line string
	if len(w.Stack.Frames) > 0 {
		line = SourceLine(w.Stack.Frames[0])
	}
	if load := p.Trace.LoadOf(w.By.Object); load != nil && load.Role == trace.RoleLoader {
		return fmt.Sprintf("The loader has just filled %s with the address of %s, at %s%s.",
			slot, p.Location(w.Target), p.Location(w.By), aside(line))
	}
	return fmt.Sprintf("%s%s has just overwritten %s, which now leads to %s.%s",
		p.Location(w.By), aside(line), slot, p.Location(w.Target), relro)
}

func (p Printer) relroSentence(c *trace.Crash) string {
	what := p.Location(c.Fault)
	if c.Slot != "" {
		what = fmt.Sprintf("%s's slot for %s", p.Object(c.Fault.Object), p.Symbol(c.Slot))
	}
	return fmt.Sprintf("The process crashed with %s at %s, when it wrote to %s. RELRO had made that read-only once it was relocated.",
		c.Signal, p.Location(c.PC), what)
}
