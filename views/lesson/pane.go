package lesson

import (
	"cmp"
	"errors"
	"fmt"

	"ldtui/trace"
	"ldtui/trace/memory"
	"ldtui/trace/walk"
	"ldtui/views/pane"
)

// lookupPane is what a script calls the look-up of a binding, which the debugger opens over its panes.
const lookupPane pane.ID = "Lookup"

// show sets a run's debugger to a pane.
func (p *player) show(shown shownPane) (*runDebugger, error) {
	t := p.runs[shown.run]
	view, err := t.view(shown)
	if err != nil {
		return t, err
	}
	switch shown.kind {
	case pane.Memory:
		view.Reading = p.readings[shown.reading]
		if view.Reading == nil {
			return t, errors.New("the process has run on, so its memory at this point is not known")
		}
	case lookupPane:
		if view.Walk, err = t.lookUp(view); err != nil {
			return t, err
		}
	}
	t.Show(view)
	t.SetMangled(shown.mangled)
	if !t.Narrow(shown.only, shown.row) {
		return t, unexpected("the %s pane of the run %q lacks the row to look at", shown.kind, shown.run)
	}
	return t, nil
}

// view gives the nearest to a point's pane that the whole debugger has.
func (t *runDebugger) view(shown shownPane) (pane.View, error) {
	view := pane.View{Pane: shown.kind, Symbol: shown.symbol, Examine: shown.examine}
	if shown.kind == lookupPane {
		view.Pane = pane.GOT
	}
	if shown.object == "" {
		return view, nil
	}
	o, err := objectNamed(t.Timeline().State(), shown.object)
	view.Object = o.ID
	return view, err
}

// lookUp gives the binding of a view's slot, and has the timeline keep the look-up behind it.
func (t *runDebugger) lookUp(view pane.View) (seq int, err error) {
	tl := t.Timeline()
	slot, err := slotOf(tl.State(), cmp.Or(view.Object, tl.State().Program()), view.Symbol)
	switch {
	case err != nil:
		return 0, err
	case slot.Seq == trace.None:
		return 0, unexpected("%s has not been looked up yet", view.Symbol)
	case tl.Walk(slot.Seq) != nil:
		return slot.Seq, nil
	}
	w, err := walk.Ask(tl.Trace(), slot.Seq, tl.Alive()).Answer()
	if err != nil {
		return 0, fmt.Errorf("the look-up cannot be repeated: %w", err)
	}
	tl.KeepWalk(slot.Seq, w)
	return slot.Seq, nil
}

// readMemory keeps what a point's Memory panes show, since going back to it does not take the process back.
func (p *player) readMemory(pt point) error {
	for _, shown := range pt.panes {
		t := p.runs[shown.run]
		tl := t.Timeline()
		if shown.kind != pane.Memory || tl.Recorded() {
			continue
		}
		delete(p.readings, shown.reading)
		view, err := t.view(shown)
		if err != nil || !tl.Alive() || !tl.Present() {
			continue // showing it says what is wrong
		}
		q := memory.ParseQuery(cmp.Or(shown.examine, string(memory.Stack)))
		q.TID = tl.Thread()
		if q.NeedsObject() {
			q.Object = cmp.Or(view.Object, tl.State().Program())
		}
		page, err := tl.Examine(q)
		if err != nil {
			return at(shown.line, err)
		}
		p.readings[shown.reading] = &memory.Reading{Query: q, Page: page}
	}
	return nil
}
