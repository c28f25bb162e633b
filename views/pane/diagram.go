package pane

import (
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/views/ui"
)

// stage is one box in the diagram of a slot.
type stage struct {
	title, name, detail string
	style               ui.Style
	roles               []trace.StepRole // the instructions that are in it
	link                                 // from the stage before
}

// link is an arrow between stages, in its long form and its short.
type link struct {
	long, short string
	pending     bool // taken only while the slot is unbound
}

var (
	leadsTo   = link{"─►", "→", false}
	detoursTo = link{"┄►", "⇢", true}
	copiedTo  = link{"═►", "⇒", false}
	usedBy    = link{"◄─", "←", false}
	addedTo   = link{" +", "+", false}
	amountsTo = link{" =", "=", false}
)

// diagram draws stages in boxes if there is room, and else on two lines.
func diagram(stages []stage, now *trace.Step, width, height int) []string {
	const boxedHeight, leastBox = 4, 15
	if height >= boxedHeight && width >= leastBox*len(stages) {
		return ui.Indent(boxedPath(stages, now, width-2)...)
	}
	return ui.Indent(flatPath(stages, now, width-2)...)
}

func (st stage) holds(now *trace.Step) bool { return now != nil && slices.Contains(st.roles, now.Role) }

func (l link) draw(arrow string) string {
	if l.pending {
		return ui.Warn.Of(arrow)
	}
	return arrow
}

// share gives each stage the width that it wants, and cuts the widest until they fit with their arrows.
func share(stages []stage, width, arrowWidth int, wants func(stage) int) []int {
	room, sum := width-arrowWidth*(len(stages)-1), 0
	widths := make([]int, len(stages))
	for i, st := range stages {
		widths[i] = min(wants(st), max(room, 1))
		sum += widths[i]
	}
	for ; sum > max(room, len(widths)); sum-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

func flatPath(stages []stage, now *trace.Step, width int) []string {
	const arrowWidth, leastStage = 3, 10
	if width < leastStage*len(stages) && stages[0].title == callerTitle {
		stages = stages[1:] // it matters least
		for i, st := range stages {
			stages[i].title = strings.TrimPrefix(strings.TrimSuffix(st.title, " stub"), "GOT ")
		}
	}
	widths := share(stages, width, arrowWidth, func(st stage) int { return max(ui.Width(st.name), len(st.title)) })
	var titles, names string
	for i, st := range stages {
		if i > 0 {
			titles, names = titles+ui.Space(arrowWidth), names+" "+st.draw(st.short)+" "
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
	widths := share(stages, width, arrowWidth, func(st stage) int {
		return frame + max(ui.Width(st.name), ui.Width(st.detail), len(st.title))
	})
	var blocks []string
	for i, st := range stages {
		if i > 0 {
			blocks = append(blocks, ui.Block([]string{"", st.draw(st.long)}, arrowWidth, height))
		}
		box := ui.Box{Title: ui.Muted.Of(st.title), Focused: st.holds(now)}
		inside := ui.Indent((st.style | ui.Bold).Of(st.name), ui.Muted.Of(st.detail))
		blocks = append(blocks, box.Draw(inside, widths[i], height))
	}
	return ui.Lines(ui.Beside(blocks...))
}
