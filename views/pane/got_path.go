package pane

import (
	"cmp"
	"slices"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// slotPath draws how a slot is used, over the instructions that were stepped through it.
func slotPath(s Scene, g trace.GOTSlot, steps []trace.Event, height int) []string {
	var now *trace.Step
	if len(steps) > 0 {
		now = steps[len(steps)-1].Data.(*trace.Step)
		if now.Slot == 0 {
			return append([]string{ui.Rule(ui.Muted.Of("instructions"), s.Width)}, stepLines(s, steps, height-1)...)
		}
		if now.Slot != g.Addr {
			now, steps = nil, nil
		}
	}
	var stages []stage
	switch {
	case g.Bind != nil && g.Bind.Holds() == trace.HoldsCopy:
		stages = copyStages(s, g)
	case g.Bind != nil && g.Bind.Holds().TLS():
		stages = tlsStages(s, g)
	default:
		stages = callStages(s, g, now, g.Seq == s.Seq() || len(steps) > 0 && g.Seq > steps[0].Seq)
	}
	lines := []string{ui.Rule(s.Names.Versioned(g.Slot().Symbol, g.Slot().Version), s.Width)}
	if len(steps) == 0 {
		note := ui.Paragraph(slotNote(s, g), s.Width)
		return slices.Concat(lines, diagram(stages, nil, s.Width, height-1-max(len(note), 2)), note)
	}
	const stepsHeight = 7 // whatever their number, so that the diagram keeps its form
	lines = append(lines, diagram(stages, now, s.Width, height-1-stepsHeight)...)
	return append(lines, stepLines(s, steps, height-len(lines))...)
}

const callerTitle = "caller"

// callStages leads from the code to what the slot points to. The resolver is on the way
// while the slot is unbound, or if that has just changed.
func callStages(s Scene, g trace.GOTSlot, now *trace.Step, justBound bool) []stage {
	slot, own := g.Slot(), hue(s.Subject)
	caller := stage{title: callerTitle, name: "code", detail: s.Names.Object(s.Subject), style: own}
	switch {
	case now != nil && now.Caller.Object != 0:
		caller = stageAt(s, callerTitle, now.Caller)
	case g.Bound() && g.Bind.Caller != nil && g.Bind.Caller.Object != 0:
		caller = stageAt(s, callerTitle, *g.Bind.Caller)
	case !isCallable(s, g):
		caller.title = "user"
	}
	stages := []stage{caller}
	if slot.Stub != 0 {
		stub := s.Names.Symbol(slot.Symbol) + trace.StubSuffix
		stages = append(stages, stage{title: "PLT stub", name: stub, detail: shortAddress(slot.Stub), style: own, link: leadsTo})
	}
	stages[len(stages)-1].roles = []trace.StepRole{trace.StepStub, trace.StepGOTJump}
	stages = append(stages, stage{title: "GOT slot", name: shortAddress(g.Addr), detail: text.Hex(g.Value()), link: leadsTo})

	target := stage{title: "target", name: "?", detail: "not yet", style: ui.Muted}
	if g.Bound() || g.Write != nil {
		target = stageAt(s, "target", s.Target(s.Subject, g))
	}
	if g.Bound() && g.Write == nil && g.Bind.Is(trace.BindIfunc) {
		target.title = "variant"
	}
	target.link, target.roles = leadsTo, []trace.StepRole{trace.StepTarget}
	if g.Write == nil && (!g.Bound() && g.Lazy != nil || justBound && g.Bind.FirstCall()) {
		target.link = detoursTo
		stages = append(stages, stage{
			title: "loader", name: "resolver", detail: "via PLT0", style: ui.Warn, link: detoursTo,
			roles: []trace.StepRole{trace.StepPush, trace.StepPLT0, trace.StepResolver},
		})
	}
	return append(stages, target)
}

func stageAt(s Scene, title string, at trace.Location) stage {
	if at.Object == 0 {
		return stage{title: title, name: text.Hex(at.Addr), detail: "no object", style: ui.Muted}
	}
	name := cmp.Or(s.Names.Symbol(at.Function), "+"+text.Hex(at.Offset))
	return stage{title: title, name: name, detail: s.Names.Object(at.Object), style: hue(at.Object)}
}

// copyStages shows the variable going to the program, and the library coming to it there.
func copyStages(s Scene, g trace.GOTSlot) []stage {
	library, copied := s.Names.Object(g.Bind.To), stage{title: "copy", name: "in " + s.Names.Object(s.Subject), style: hue(s.Subject)}
	copied.detail, copied.link = text.Hex(g.Addr), copiedTo
	if !g.Bound() {
		copied.link = detoursTo
	}
	return []stage{
		{title: "original", name: "in " + library, detail: text.Hex(g.Bind.Value), style: hue(g.Bind.To)},
		copied,
		{title: "users", name: "all code", detail: library + "'s too", link: usedBy},
	}
}

// tlsStages shows how each thread gets from the slot to a variable of its own.
func tlsStages(s Scene, g trace.GOTSlot) []stage {
	slot := stage{title: "GOT slot", name: ui.When(g.Bound(), tlsValue(g.Bind)), detail: shortAddress(g.Addr)}
	symbol := s.Names.Symbol(g.Bind.Symbol)
	variable := stage{title: "variable", name: symbol, detail: "this thread's", style: hue(g.Bind.To), link: amountsTo}
	between := stage{title: "in a register", name: "thread pointer", detail: "one per thread", link: addedTo}
	switch g.Bind.Holds() {
	case trace.HoldsTLSOffset:
		between.title, between.name = "TLS block", "of "+s.Names.Object(g.Bind.To)
	case trace.HoldsTLSModule:
		between = stage{title: "loader", name: "__tls_get_addr", detail: "finds the block", link: leadsTo}
		variable.title, variable.name, variable.link = "TLS block", "of "+s.Names.Object(g.Bind.To), leadsTo
	case trace.HoldsTLSDescriptor:
		between = stage{title: "loader", name: "a function", detail: "gives the offset", link: leadsTo}
		variable.link = leadsTo
	}
	return []stage{slot, between, variable}
}

func slotNote(s Scene, g trace.GOTSlot) string {
	switch {
	case g.Write != nil:
		return ui.Muted.Of(s.Names.Sentence(s.event(g.Written)))
	case !g.Bound() && g.Lazy != nil:
		return ui.Muted.Of("Unbound: the first call goes to the resolver.")
	case !g.Bound():
		return ui.Muted.Of("The loader is about to fill this slot.")
	case g.Bind.Is(trace.BindIfunc):
		return ui.Muted.Of(s.Names.Sentence(s.event(g.Seq)))
	case g.Bind.FirstCall():
		return ui.Muted.Of("was ") + firstTarget(s, g) + ui.Muted.Of(", now ") + slotTarget(s, g)
	case isVariable(s, g):
		return ui.Muted.Of("This word is a variable. It shows what the loader put there, which the program may change.")
	case !isCallable(s, g), g.Bind.Is(trace.BindFound | trace.BindForeign), g.Bind.To == 0:
		return ui.Muted.Of(s.Names.Sentence(s.event(g.Seq)))
	case g.Bind.Stub == 0:
		return ui.Muted.Of("No stub: code reads this slot itself.")
	case g.Type() == "GLOB_DAT":
		return ui.Muted.Of("Filled at load: its stub (.plt.got) is never lazy.")
	}
	return ui.Muted.Of("Filled at load, before any call.")
}

// isVariable reports whether a slot is an address in ordinary data, which is not read again.
func isVariable(s Scene, g trace.GOTSlot) bool {
	load := s.Trace().LoadOf(s.Subject)
	inGOT := g.Type() == "GLOB_DAT" || g.Type() == "JUMP_SLOT"
	return !inGOT && g.Bind.Holds() == trace.HoldsAddress && load != nil && (g.Addr < load.RelroStart || g.Addr >= load.RelroEnd)
}
