package views

import (
	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/timeline"
)

// callFinder runs to a call through the selected GOT slot.
type callFinder struct {
	dialog *dialog
	runner *runner
	panels *panels
}

// callee is the slot that t runs to.
type callee struct {
	object trace.ObjectID
	row    int // in the object's GOT pane
	slot   uint64
	symbol string
}

func (f callFinder) runToCall(by timeline.Direction) {
	p := f.panels.panel(mainRegion)
	selected, ok := p.selected()
	if !ok || p.content.SlotAt == nil {
		f.panels.pick(pane.GOT)
		f.dialog.warn("Select the slot of a function, and press t again.")
		return
	}
	slot, symbol := p.content.SlotAt(selected)
	if slot == 0 {
		f.dialog.warn("Calls never go through this slot: it is for the variable " + symbol + ".")
		return
	}
	f.travelToCall(by, callee{f.panels.scene().Subject, selected, slot, symbol})
}

func (f callFinder) travelToCall(by timeline.Direction, to callee) {
	m := move{missed: "No other call to " + to.symbol + " that way. " + noSteps, again: func() { f.travelToCall(by, to) }}
	tl := f.runner.tl
	from := tl.Cursor()
	m.ended = func(result timeline.Result) {
		if tl.Cursor() == from || result.Found && tl.State().Event().Data.Kind() == trace.KindStep {
			return
		}
		f.selectCallee(to)
		if f.dialog.notice.text == "" {
			f.dialog.warn("No call to " + to.symbol + " came before the end.")
		}
	}
	f.runner.begin(m)
	tl.RunToCall(by, to.slot, f.runner.breakpoints.Match(tl))
}

// selectCallee serves a run that stopped short of its call. The selection has followed
// the events on the way, and another t would run to some other function.
func (f callFinder) selectCallee(to callee) {
	s := f.panels.scene()
	if !s.IsLoaded(to.object) || f.panels.view.Pane != "" && f.panels.view.Pane != pane.GOT {
		return
	}
	if s.Subject != to.object {
		f.panels.view.Object = to.object
	}
	f.panels.view.Pane = pane.GOT
	p := f.panels.panel(mainRegion)
	p.list.Select(p.content.Rows, to.row)
}
