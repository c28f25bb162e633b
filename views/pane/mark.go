package pane

import (
	"ldtui/trace"
	"ldtui/views/ui"
)

// mark is a glyph before a row. Each has one meaning in every pane, which the glossary gives.
type mark struct {
	glyph string
	style ui.Style
}

var (
	markDone       = mark{"●", ui.Good}
	markPending    = mark{"○", ui.Muted}
	markNothing    = mark{"∅", ui.Muted}
	markFailed     = mark{"✗", ui.Bad}
	markSuspect    = mark{"!", ui.Bad}
	markShadowed   = mark{"▽", ui.Warn}
	markBreakpoint = mark{"◉", ui.Bad}
)

func (m mark) String() string { return m.style.Of(m.glyph) }

func bindingMark(b *trace.Bind) string {
	switch {
	case b.Is(trace.BindForeign):
		return markSuspect.String()
	case b.To == 0 && b.Is(trace.BindWeak):
		return markNothing.String()
	}
	return markDone.String()
}

// failureMark gives the mark of a failure, and the style of its message.
func failureMark(data trace.Data) (string, ui.Style) {
	if trace.IsMiss(data) {
		return markNothing.String(), ui.Warn
	}
	return markFailed.String(), ui.Bad
}
