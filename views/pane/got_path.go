package pane

import (
	"cmp"
	"slices"

	"charm.land/lipgloss/v2"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// stage is one box in the diagram of a call.
type stage struct {
	title, name, detail string
	style               ui.Style
	roles               []trace.StepRole // the instructions that are in it
	pending             bool             // reached only while the slot is unbound
}

// callPath draws how a call gets through a slot, over the instructions stepped.
func callPath(s Scene, g trace.GOTSlot, steps []trace.Event, height int) []string {
	var now *trace.Step
	if len(steps) > 0 {
		if now = steps[len(steps)-1].Data.(*trace.Step); now.Slot == 0 {
			return append([]string{ui.Rule(ui.Muted.Of("instructions"), s.Width)}, lastRows(disassembly(s, steps), s.Width, height-1)...)
		}
		if now.Slot != g.Addr {
			now = nil
		}
	}
	resolving := !g.Bound() || g.Bind.FirstCall() && (g.Seq == s.Seq() || len(steps) > 0 && g.Seq > steps[0].Seq)
	stages := callStages(s, g, now, resolving)
	lines := []string{ui.Rule(s.Names.Versioned(g.Slot().Symbol, g.Slot().Version), s.Width)}
	const boxedHeight = 7
	if height >= boxedHeight+min(len(steps), 6) && s.Width >= 15*len(stages) {
		lines = append(lines, ui.Indent(boxedPath(stages, now, s.Width-2)...)...)
	} else {
		lines = append(lines, ui.Indent(flatPath(stages, now, s.Width-2)...)...)
	}
	if len(steps) == 0 {
		return append(lines, ui.Paragraph(slotNote(s, g), s.Width)...)
	}
	return append(lines, lastRows(disassembly(s, steps), s.Width, height-len(lines))...)
}

func callStages(s Scene, g trace.GOTSlot, now *trace.Step, resolving bool) []stage {
	slot, own := g.Slot(), hue(s.Subject)
	symbol := s.Names.Symbol(slot.Symbol)
	caller := stage{title: "caller", name: "code", detail: s.Names.Object(s.Subject), style: own}
	var from trace.Location
	if now != nil {
		from = now.Caller
	} else if g.Bound() && g.Bind.Caller != nil {
		from = *g.Bind.Caller
	}
	if from.Object != 0 {
		caller.name, caller.detail, caller.style = cmp.Or(s.Names.Symbol(from.Function), "+"+text.Hex(from.Offset)), s.Names.Object(from.Object), hue(from.Object)
	}
	stages := []stage{caller}
	if !isCallable(s, g) {
		stages[0].title = "user"
	}
	if slot.Stub != 0 {
		stages = append(stages, stage{
			title: "PLT stub", name: symbol + trace.StubSuffix, detail: shortAddress(slot.Stub), style: own,
			roles: []trace.StepRole{trace.StepStub, trace.StepGOTJump},
		})
	} else {
		stages[0].roles = []trace.StepRole{trace.StepGOTJump}
	}
	stages = append(stages, stage{title: "GOT slot", name: shortAddress(g.Addr), detail: text.Hex(g.Value()), style: ui.Plain})
	if resolving && (g.Lazy != nil || g.Bind.FirstCall()) {
		stages = append(stages, stage{
			title: "loader", name: "resolver", detail: "via PLT0", style: ui.Warn, pending: true,
			roles: []trace.StepRole{trace.StepPush, trace.StepPLT0, trace.StepResolver},
		})
	}
	target := stage{title: "target", name: "?", detail: "not yet", style: ui.Muted, pending: resolving, roles: []trace.StepRole{trace.StepTarget}}
	if at := s.Target(s.Subject, g); g.Bound() && at.Object != 0 {
		target.name, target.detail, target.style = cmp.Or(s.Names.Symbol(at.Function), text.Hex(at.Addr)), s.Names.Object(at.Object), hue(at.Object)
	} else if g.Bound() {
		target.name, target.detail = text.Hex(at.Addr), "no object"
	}
	return append(stages, target)
}

func (st stage) holds(now *trace.Step) bool { return now != nil && slices.Contains(st.roles, now.Role) }

func (st stage) arrow(solid, dashed string) string {
	if st.pending {
		return ui.Warn.Of(dashed)
	}
	return solid
}

// share cuts the widest of the widths until they fit the room.
func share(widths []int, room int) {
	sum := 0
	for i := range widths {
		widths[i] = min(widths[i], max(room, 1))
		sum += widths[i]
	}
	for ; sum > max(room, len(widths)); sum-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}

func flatPath(stages []stage, now *trace.Step, width int) []string {
	const arrowWidth, leastStage = 3, 10
	// Where all do not fit, the caller matters least, and then the slot, which the list shows.
	for _, spare := range []string{stages[0].title, "GOT slot"} {
		if width < leastStage*len(stages) {
			stages = slices.DeleteFunc(stages, func(st stage) bool { return st.title == spare })
		}
	}
	widths := make([]int, len(stages))
	for i, st := range stages {
		widths[i] = max(lipgloss.Width(st.name), len(st.title))
	}
	share(widths, width-arrowWidth*(len(stages)-1))
	var titles, names string
	for i, st := range stages {
		if i > 0 {
			titles, names = titles+ui.Space(arrowWidth), names+st.arrow(" → ", " ⇢ ")
		}
		title, name := ui.Muted, st.style
		if st.holds(now) {
			title, name = ui.Fresh|ui.Bold, ui.Fresh|ui.Inverse
		}
		titles, names = titles+ui.Fit(title.Of(st.title), widths[i]), names+ui.Fit(name.Of(st.name), widths[i])
	}
	return []string{titles, names}
}

func boxedPath(stages []stage, now *trace.Step, width int) []string {
	const arrowWidth, frame, height = 2, 4, 4
	widths := make([]int, len(stages))
	for i, st := range stages {
		widths[i] = frame + max(lipgloss.Width(st.name), lipgloss.Width(st.detail), len(st.title))
	}
	share(widths, width-arrowWidth*(len(stages)-1))
	var blocks []string
	for i, st := range stages {
		if i > 0 {
			blocks = append(blocks, ui.Block([]string{"", st.arrow("─►", "┄►")}, arrowWidth, height))
		}
		box := ui.Box{Title: ui.Muted.Of(st.title), Focused: st.holds(now)}
		inside := ui.Indent((st.style | ui.Bold).Of(st.name), ui.Muted.Of(st.detail))
		blocks = append(blocks, box.Draw(inside, widths[i], height))
	}
	return ui.Lines(ui.Beside(blocks...))
}

func slotNote(s Scene, g trace.GOTSlot) string {
	switch {
	case !g.Bound() && g.Lazy != nil:
		return ui.Muted.Of("Unbound: the first call goes to the resolver.")
	case !g.Bound():
		return ui.Muted.Of("The loader is about to fill this slot.")
	case g.Bind.FirstCall():
		return ui.Muted.Of("was ") + firstTarget(s, g) + ui.Muted.Of(", now ") + slotTarget(s, g)
	case !isCallable(s, g), g.Bind.Is(trace.BindFound | trace.BindForeign), g.Bind.To == 0:
		return ui.Muted.Of(s.Names.Sentence(s.event(g.Seq)))
	case g.Bind.Stub == 0:
		return ui.Muted.Of("No stub: code reads this slot itself.")
	case g.Type() == "GLOB_DAT":
		return ui.Muted.Of("Filled at load: its stub (.plt.got) is never lazy.")
	}
	return ui.Muted.Of("Filled at load, before any call.")
}
