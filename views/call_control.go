package views

import (
	"ldtui/trace"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// callee is the slot that t runs to.
type callee struct {
	object trace.ObjectID
	row    int // in the object's GOT pane
	slot   uint64
	symbol string
}

func (d *Debugger) runToCall(by direction) {
	c := d.content(mainPanel)
	selected, ok := d.list(mainPanel).Selected(c.Rows)
	if !ok || c.slotAt == nil {
		d.showPane(GOT)
		d.say(ui.Warn, "Select the slot of a function, and press t again.")
		return
	}
	slot, symbol := c.slotAt(selected)
	if slot == 0 {
		d.say(ui.Warn, "Calls never go through this slot: it is for the variable "+symbol+".")
		return
	}
	d.travelToCall(by, callee{d.scene().object, selected, slot, symbol})
}

func (d *Debugger) travelToCall(by direction, to callee) {
	m := move{missed: "No other call to " + to.symbol + " that way. " + noSteps, again: func() { d.travelToCall(by, to) }}
	from := d.tl.Cursor()
	m.ended = func(result timeline.Result) {
		if d.tl.Cursor() == from || result.Found && d.tl.State().Event().Data.Kind() == trace.KindStep {
			return
		}
		d.selectCallee(to)
		if d.notice == nil {
			d.say(ui.Warn, "No call to "+to.symbol+" came before the end.")
		}
	}
	d.begin(m)
	if by == backwards {
		d.tl.BackToCall(to.slot, d.anyBreakpoint())
	} else {
		d.tl.RunToCall(to.slot, d.anyBreakpoint())
	}
}

// selectCallee serves a run that stopped short of its call. The selection has followed
// the events on the way, and another t would run to some other function.
func (d *Debugger) selectCallee(to callee) {
	s := d.scene()
	if !s.isLoaded(to.object) || d.view.Pane != 0 && d.view.Pane != GOT {
		return
	}
	if s.object != to.object {
		d.view.Object = to.object
	}
	d.view.Pane = GOT
	d.list(mainPanel).Select(d.content(mainPanel).Rows, to.row)
}
