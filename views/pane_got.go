package views

import (
	"slices"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

func (d *Debugger) gotPane(s scene, inside area) *content {
	slots, steps := s.Slots(s.object), s.recentSteps()
	if len(slots) == 0 && len(steps) > 0 {
		return &content{Rows: s.disassembly(steps)}
	}
	// A step over the resolver passes the binding, which is still news.
	since := s.Seq()
	if len(steps) > 1 {
		since = steps[len(steps)-2].Seq + 1
	}
	home, moment, bound := s.homeSlot(slots, d.view.Symbol)
	reserve := min(max(inside.height/3, 4), 9)
	if len(steps) > 0 {
		reserve = min(max(inside.height*3/5, reserve), 16)
	}
	return &content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "slot", Spare: 2}, {Title: "symbol", Min: max(inside.width/4, 14)}, {Title: "points to", Min: max(inside.width/3, 20)},
				{Title: "value", Spare: 4}, {Title: "type", Spare: 3}, {Title: "bound", Spare: 1},
			},
			Len: len(slots), Home: home, Moment: moment, Edition: s.moment(),
			Row: func(i int) ui.Row { return s.slotRow(slots[i], since) },
		},
		empty: s.noSlots(),
		above: func(int) []ui.Line { return ui.Indent(s.gotSummary(bound, len(slots), inside.width-2)) },
		below: func(i, height int) []ui.Line {
			return s.callPath(slots[i], steps, area{width: inside.width, height: height})
		},
		reserve: reserve,
		open: func(i int) {
			if slots[i].Bound() {
				d.showEvent(s, slots[i].Seq)
			} else {
				d.showUnbound(s, slots[i])
			}
		},
		breakAt: func(i int) Breakpoint { return literalBreakpoint("bind", slots[i].Slot().Symbol) },
		slotAt: func(i int) (uint64, string) {
			symbol := s.names.Symbol(slots[i].Slot().Symbol)
			if !s.isCallable(slots[i]) {
				return 0, symbol
			}
			return slots[i].Addr, symbol
		},
	}
}

func (d *Debugger) showUnbound(s scene, g trace.GOTSlot) {
	slot := g.Slot()
	entries := []entry{
		{value: s.slotNote(g).In(ui.Plain)},
		{},
		{label: ui.Muted.Of("symbol"), value: ui.Plain.Of(s.names.Versioned(slot.Symbol, slot.Version))},
		{label: ui.Muted.Of("slot"), value: ui.Plain.Of(text.Hex(slot.Addr))},
		{label: ui.Muted.Of("holds"), value: facts(ui.Plain.Of(text.Hex(slot.Value)), s.firstTarget(g))},
	}
	if o, _ := s.Object(s.object); o.Relocated != trace.None {
		entries = append(entries, d.eventEntry(s, "set up by", o.Relocated))
	}
	d.openSheet(&sheet{title: "A slot of " + s.names.Object(s.object), verb: followVerb, entries: entries})
}

// homeSlot picks the slot to select: the chosen symbol's, the one being called
// through, the last one bound lazily or just now, or else the first that waits.
func (s scene) homeSlot(slots []trace.GOTSlot, symbol string) (home, moment, bound int) {
	moment = trace.None
	for i, g := range slots {
		if g.Bound() {
			bound++
		}
		if g.Seq > moment {
			home, moment = i, g.Seq
		}
	}
	step, _ := s.Event().Data.(*trace.Step)
	wanted := func(g trace.GOTSlot) bool { return !g.Bound() }
	switch {
	case symbol != "":
		wanted = func(g trace.GOTSlot) bool { return g.Slot().Symbol == symbol }
	case step != nil && step.Slot != 0:
		wanted, moment = func(g trace.GOTSlot) bool { return g.Addr == step.Slot }, s.Seq()
	case moment == s.Seq(), moment != trace.None && slots[home].Bind.FirstCall():
		wanted = func(trace.GOTSlot) bool { return false }
	}
	if i := slices.IndexFunc(slots, wanted); i >= 0 {
		home = i
	}
	// Objects with no binding yet must not share a moment.
	if moment == trace.None {
		moment = -int(s.object)
	}
	return home, moment, bound
}

func (s scene) noSlots() []string {
	const what = "The GOT holds the address of each function and variable that an object gets from another."
	switch o, _ := s.Object(s.object); {
	case isStatic(s.State):
		return []string{noLoader}
	case s.object == 0:
		return []string{"Nothing is loaded yet.", what}
	case o.Relocation == nil && o.Role != trace.RoleVDSO:
		return []string{s.names.Object(s.object) + " is not relocated yet, so its slots are not set up.", what}
	}
	return []string{s.names.Object(s.object) + " has no slots that name a symbol.", what}
}

const noLoader = "This program is static: it has no loader to watch."

func (s scene) gotSummary(bound, total, width int) ui.Line {
	var mode ui.Line
	if o, _ := s.Object(s.object); o.Relocation != nil && o.Relocation.Lazy {
		mode = ui.Muted.Of("lazy")
	} else if o.Relocation != nil && o.Relocation.Why != "" {
		mode = ui.Muted.Of("now: " + text.Safe(o.Relocation.Why))
	}
	count := ui.Concat(ui.Bold.Format("%d", bound), ui.Muted.Format("/%d bound", total))
	meter := ui.Meter(bound, total, min(width/5, 24), ui.Good)
	name := facts(s.name(s.object).With(ui.Bold), mode)
	return ui.Spread(name, ui.FirstFit(max(width-name.Width()-1, count.Width()), ui.Join(ui.Space(1), meter, count), count), width)
}

func (s scene) slotRow(g trace.GOTSlot, since int) ui.Row {
	mark, how, target := ui.Good.Of("●"), ui.Muted.Format("at load, #%d", g.Seq), s.slotTarget(g)
	switch {
	case !g.Bound():
		mark, how, target = ui.Muted.Of("○"), ui.Muted.Of("not yet"), target.In(ui.Muted)
	case g.Bind.Is(trace.BindForeign):
		mark, how = ui.Bad.Of("!"), ui.Bad.Of("not by the loader")
	case g.Bind.Is(trace.BindFound):
		how = ui.Muted.Of("before attach")
	case g.Seq >= since:
		how = ui.Plain.Of("just now")
	case g.Bind.FirstCall():
		how = ui.Good.Format("lazily, #%d", g.Seq)
	}
	return ui.Row{Mark: mark, Changed: g.Seq >= since && !g.Bind.Is(trace.BindFound|trace.BindForeign), Cells: []ui.Line{
		ui.Muted.Of(shortAddress(g.Addr)), ui.Plain.Of(s.names.Symbol(g.Slot().Symbol)), target,
		ui.Muted.Of(text.Hex(g.Value())), ui.Muted.Of(text.Safe(g.Type())), how,
	}}
}

func (s scene) slotTarget(g trace.GOTSlot) ui.Line {
	switch {
	case !g.Bound():
		return s.firstTarget(g)
	case g.Bind.To == 0 && g.Bind.Is(trace.BindWeak) && !g.Bind.Is(trace.BindForeign):
		return ui.Muted.Of("nothing (weak)")
	}
	return s.location(s.Target(s.object, g))
}

func (s scene) firstTarget(g trace.GOTSlot) ui.Line {
	at := s.FirstTarget(s.object, g)
	switch {
	case at.Object == 0:
		return ui.Muted.Of("nothing yet")
	case at.Function == "":
		// With IBT a stub has two halves, and callers use the one in .plt.sec.
		return ui.Concat(s.name(at.Object), ui.Plain.Of("!.plt stub of "+s.names.Symbol(g.Slot().Symbol)))
	}
	return s.location(at)
}

// isCallable reports whether calls can go through a slot.
func (s scene) isCallable(g trace.GOTSlot) bool {
	if g.Slot().Stub != 0 || g.Type() == "JUMP_SLOT" {
		return true
	}
	if g.Type() != "GLOB_DAT" {
		return false
	}
	load := s.Trace().LoadOf(g.Bind.To)
	return load == nil || slices.ContainsFunc(load.Segments, func(seg trace.Segment) bool {
		return seg.Prot&trace.ProtExec != 0 && g.Bind.Value-seg.Addr < seg.Size
	})
}
