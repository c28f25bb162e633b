package pane

import (
	"fmt"
	"slices"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// maxSteps is how many of the latest instructions are listed.
const maxSteps = 24

// recentSteps gives the instructions that led to the current one, back to the
// start of the call. It is empty unless the cursor is on one, or on a binding
// that was made between two.
func recentSteps(s Scene) []trace.Event {
	var steps []trace.Event
	events := s.Events()
	for i := events.Len() - 1; i >= 0 && len(steps) < maxSteps; i-- {
		e := events.At(i)
		step, ok := e.Data.(*trace.Step)
		if !ok {
			if i == 0 || e.Data.Kind() != trace.KindBind || !leadsIntoResolver(events.At(i-1), e.Data.(*trace.Bind)) {
				break
			}
			continue
		}
		if n := len(steps); n > 0 && step.Role != trace.StepStub && startsCall(steps[n-1].Data.(*trace.Step)) {
			break
		}
		steps = append(steps, e)
	}
	slices.Reverse(steps)
	return steps
}

func startsCall(step *trace.Step) bool {
	return step.Role == trace.StepStub || step.Role == trace.StepGOTJump
}

func leadsIntoResolver(e trace.Event, b *trace.Bind) bool {
	step, ok := e.Data.(*trace.Step)
	return ok && step.Slot == b.Slot && (step.Role == trace.StepPLT0 || step.Role == trace.StepResolver)
}

func disassembly(s Scene, steps []trace.Event) ui.Rows {
	return ui.Rows{
		Columns: []ui.Column{{Drop: 3}, {Min: 16}, {Drop: 2}, {Min: 30}, {Drop: 1}},
		Len:     len(steps), Home: len(steps) - 1, Moment: s.Seq(), Edition: s.moment(),
		Row: func(i int) ui.Row {
			step := steps[i].Data.(*trace.Step)
			where, note := s.location(step.At), roleNotes[step.Role]
			if step.Role != "" && step.Role != trace.StepTarget && step.At.Function != "" {
				// The diagram has said whose code this is.
				where = hue(step.At.Object).Of(s.Names.InFunction(step.At))
			}
			if i > 0 && steps[i-1].Data.(*trace.Step).Role == step.Role {
				note = ""
			}
			return ui.Row{Mark: " ", Changed: steps[i].Seq == s.Seq(), Cells: []string{
				ui.Muted.Format("%x", step.At.Addr), where, ui.Muted.Format("% x", step.Code),
				text.Safe(step.Text), ui.Muted.Of(note),
			}}
		},
	}
}

// stepLines gives the last instructions that fit, and under them the stack while the PLT is adding to it.
func stepLines(s Scene, steps []trace.Event, height int) []string {
	last, stack := steps[len(steps)-1], []string(nil)
	if step := last.Data.(*trace.Step); len(step.Pushed) > 0 && last.Seq == s.Seq() {
		stack = ui.Indent(stackLine(s, step))
	}
	rows := disassembly(s, steps)
	all := make([]ui.Row, rows.Len)
	for i := range all {
		all[i] = rows.Row(i)
	}
	if last.Seq != s.Seq() {
		// The resolver has run on from the last instruction that was stepped.
		all = append(all, ui.Row{Mark: " ", Changed: true, Cells: []string{"", trace.ResolverName + "+…", "", "writes the slot", ""}})
	}
	return append(ui.Table(rows.Columns, all, s.Width, height-len(stack)), stack...)
}

// stackLine names the words that the PLT has pushed, from the top of the stack down.
func stackLine(s Scene, step *trace.Step) string {
	var words []string
	for i, word := range step.Pushed {
		value, meaning := fmt.Sprint(word), "which function"
		switch {
		case word == step.Caller.Addr:
			value, meaning = s.Names.Location(step.Caller), "return address"
		case word == step.Slot:
			value, meaning = shortAddress(word), "which slot"
		case i < len(step.Pushed)-1:
			value, meaning = shortAddress(word), "which file"
		}
		words = append(words, ui.Bold.Of(value)+ui.Muted.Of(" ("+meaning+")"))
	}
	return ui.FirstFit(s.Width-2, ui.Muted.Of("stack, top first: ")+facts(words...), ui.Muted.Of("stack: ")+facts(words...))
}

var roleNotes = map[trace.StepRole]string{
	trace.StepStub:     "; the stub",
	trace.StepGOTJump:  "; through the slot",
	trace.StepPush:     "; the unbound path",
	trace.StepPLT0:     "; to the resolver",
	trace.StepResolver: "; in the resolver",
	trace.StepTarget:   "; arrived",
}
