package pane

import (
	"fmt"
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/breakpoint"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// GOT shows an object's slots, and the path of a call through one.
const GOT ID = "GOT"

type gotPane struct{}

func (gotPane) Content(s Scene) *Content {
	slots, steps := s.Slots(s.Subject), recentSteps(s)
	if len(slots) == 0 && len(steps) > 0 {
		return &Content{Rows: disassembly(s, steps)}
	}
	// A step over the resolver passes the binding, which is still news.
	since := s.Seq()
	if len(steps) > 1 {
		since = steps[len(steps)-2].Seq + 1
	}
	var hints []string
	if s.Timeline.Alive() || s.Trace().OfKind(trace.KindStep).Len() > 0 {
		hints = []string{"t", "i"}
	}
	home, moment, bound := homeSlot(s, slots, s.View.Symbol)
	boundWidth := len("just now")
	if s.Trace().Header.Attached {
		boundWidth = len("before attach")
	}
	reserve := min(max(s.Height/3, 5), 9)
	if len(steps) > 0 {
		reserve = min(max(s.Height*2/3, reserve), 16)
	}
	return &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "slot", Drop: 2}, {Title: "symbol", Min: max(s.Width/5, 12)}, {Title: "holds", Min: max(s.Width/4, 22)},
				{Title: "value", Min: 14, Drop: 3}, {Title: "type", Min: 9, Drop: 4}, {Title: "bound", Min: boundWidth, Drop: 1},
			},
			Len: len(slots), Home: home, Moment: moment, Edition: s.moment(),
			Row: func(i int) ui.Row { return slotRow(s, slots[i], since) },
		},
		Empty:   s.unlessStatic(noSlots(s), "The GOT holds the address of each function and variable that an object gets from another."),
		Above:   func(int) []string { return ui.Indent(gotSummary(s, bound, len(slots), s.Width-2)) },
		Below:   func(i, height int) []string { return slotPath(s, slots[i], steps, height) },
		Reserve: reserve,
		Hints:   append(hints, WalkKey),
		Open: func(i int) {
			if slots[i].Write != nil {
				showEvent(s, slots[i].Written)
			} else if slots[i].Bound() {
				showEvent(s, slots[i].Seq)
			} else {
				showUnbound(s, slots[i])
			}
		},
		EventAt:   func(i int) int { return slots[i].Seq },
		BreakAt:   func(i int) breakpoint.Breakpoint { return breakpoint.Literal("bind", slots[i].Slot().Symbol) },
		AddressAt: func(i int) uint64 { return slots[i].Addr },
		SlotAt: func(i int) (uint64, string) {
			symbol := s.Names.Symbol(slots[i].Slot().Symbol)
			if !isCallable(s, slots[i]) {
				return 0, symbol
			}
			return slots[i].Addr, symbol
		},
	}
}

func showUnbound(s Scene, g trace.GOTSlot) {
	slot := g.Slot()
	entries := []Entry{
		{Value: ui.Plain.Over(slotNote(s, g))},
		{},
		{Label: ui.Muted.Of("symbol"), Value: s.Names.Versioned(slot.Symbol, slot.Version)},
		{Label: ui.Muted.Of("slot"), Value: text.Hex(slot.Addr)},
		{Label: ui.Muted.Of("holds"), Value: facts(text.Hex(slot.Value), firstTarget(s, g))},
	}
	if o, _ := s.Object(s.Subject); o.Relocated != trace.None {
		entries = append(entries, eventEntry(s, "set up by", o.Relocated))
	}
	s.Host.Open(&Sheet{Title: "A slot of " + s.Names.Object(s.Subject), Verb: followVerb, Entries: entries})
}

// homeSlot picks the slot to select: the chosen symbol's, the one being called
// through, the last one bound lazily or just now, or else the first that waits.
func homeSlot(s Scene, slots []trace.GOTSlot, symbol string) (home, moment, bound int) {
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
	justWritten := func(g trace.GOTSlot) bool { return g.Write != nil && g.Written >= s.Seq() }
	switch {
	case symbol != "":
		wanted = func(g trace.GOTSlot) bool { return g.Slot().Symbol == symbol }
	case slices.ContainsFunc(slots, justWritten):
		wanted, moment = justWritten, s.Seq()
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
		moment = -int(s.Subject)
	}
	return home, moment, bound
}

func noSlots(s Scene) string {
	switch o, _ := s.Object(s.Subject); {
	case s.Subject == 0:
		return "Nothing is loaded yet."
	case o.Relocation == nil && o.Role != trace.RoleVDSO:
		return s.Names.Object(s.Subject) + " is not relocated yet, so its slots are not set up."
	}
	return s.Names.Object(s.Subject) + " has no slots that name a symbol."
}

func gotSummary(s Scene, bound, total, width int) string {
	var mode string
	if o, _ := s.Object(s.Subject); o.Relocation != nil && o.Relocation.Lazy {
		mode = ui.Muted.Of("lazy")
	} else if o.Relocation != nil && o.Relocation.Why != "" {
		mode = ui.Muted.Of("now: " + text.Safe(o.Relocation.Why))
	}
	count := ui.Bold.Format("%d", bound) + ui.Muted.Format("/%d bound", total)
	meter := ui.Meter(bound, total, min(width/5, 24), ui.Good)
	name := facts(ui.Bold.Under(s.name(s.Subject)), mode)
	return ui.Spread(name, ui.FirstFit(max(width-ui.Width(name)-1, ui.Width(count)), ui.Join(" ", meter, count), count), width)
}

func slotRow(s Scene, g trace.GOTSlot, since int) ui.Row {
	mark, how, target := markPending.String(), ui.Muted.Of("at load"), slotTarget(s, g)
	if g.Bound() {
		mark = bindingMark(g.Bind)
	}
	switch {
	case g.Write != nil && !byLoader(s, g.Write):
		mark, how = markSuspect.String(), ui.Bad.Of("patched")
	case g.Write != nil:
		how = "just now"
	case !g.Bound():
		how, target = ui.Muted.Of("not yet"), ui.Muted.Over(target)
	case g.Bind.Is(trace.BindForeign):
		how = ui.Bad.Of("patched")
	case g.Bind.Is(trace.BindFound):
		how = ui.Muted.Of("before attach")
	case g.Seq >= since:
		how = "just now"
	case g.Bind.FirstCall():
		how = ui.Good.Of("lazily")
	}
	changed := g.Seq >= since && !g.Bind.Is(trace.BindFound|trace.BindForeign) || g.Write != nil && g.Written >= since
	return ui.Row{Mark: mark, Changed: changed, Cells: []string{
		ui.Muted.Of(shortAddress(g.Addr)), s.Names.Symbol(g.Slot().Symbol), target,
		ui.Muted.Of(slotValue(g)), ui.Muted.Of(text.Safe(g.Type())), how,
	}}
}

func byLoader(s Scene, w *trace.Write) bool {
	return w.Seen() && s.Loader() != nil && w.By.Object == s.Loader().Object
}

func slotTarget(s Scene, g trace.GOTSlot) string {
	switch {
	case g.Write != nil:
		return s.location(g.Write.Target)
	case !g.Bound():
		return firstTarget(s, g)
	case g.Bind.To == 0 && g.Bind.Is(trace.BindWeak) && !g.Bind.Is(trace.BindForeign):
		return ui.Muted.Of("nothing (weak)")
	case g.Bind.Holds() == trace.HoldsCopy:
		return "a copy, from " + s.name(g.Bind.To)
	case g.Bind.Holds().TLS():
		return tlsValue(g.Bind) + ui.Muted.Of(" (TLS)")
	case g.Bind.Is(trace.BindIfunc):
		variant := stageAt(s, "", s.Target(s.Subject, g))
		return ui.Muted.Of("IFUNC ") + variant.name + ui.Muted.Of(" in ") + variant.style.Of(variant.detail)
	}
	return s.location(s.Target(s.Subject, g))
}

func tlsValue(b *trace.Bind) string {
	switch b.Holds() {
	case trace.HoldsTLSModule:
		return fmt.Sprint("module ", b.Value)
	case trace.HoldsTLSDescriptor:
		return "a descriptor"
	}
	return fmt.Sprint("offset ", b.TLSOffset())
}

// slotValue gives the word in a slot. A copy is no word: its event has the original's address.
func slotValue(g trace.GOTSlot) string {
	if g.Bind != nil && g.Bind.Holds() == trace.HoldsCopy {
		return ui.When(g.Bind.Size > 0, words.Count(int(g.Bind.Size), "byte"))
	}
	return text.Hex(g.Value())
}

func firstTarget(s Scene, g trace.GOTSlot) string {
	at := s.FirstTarget(s.Subject, g)
	switch {
	case at.Object == 0:
		return ui.Muted.Of("nothing yet")
	case at.Function == "":
		// With IBT a stub has two halves, and callers use the one in .plt.sec.
		return s.name(at.Object) + "!.plt stub of " + s.Names.Symbol(g.Slot().Symbol)
	}
	return s.location(at)
}

// isCallable reports whether calls can go through a slot.
func isCallable(s Scene, g trace.GOTSlot) bool {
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
