package pane

import (
	"slices"
	"strings"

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
		Columns: []ui.Column{{Spare: 3}, {Min: 16}, {Spare: 2}, {Min: 30}, {Spare: 1}},
		Len:     len(steps), Home: len(steps) - 1, Moment: s.Seq(), Edition: s.moment(),
		Row: func(i int) ui.Row {
			step := steps[i].Data.(*trace.Step)
			where, note := s.location(step.At), roleNote(step.Role)
			if step.Role != "" && step.Role != trace.StepTarget && step.At.Function != "" {
				// The diagram has said whose code this is.
				_, function, _ := strings.Cut(s.Names.Location(step.At), "!")
				where = hue(step.At.Object).Of(function)
			}
			if i > 0 && steps[i-1].Data.(*trace.Step).Role == step.Role {
				note = ""
			}
			return ui.Row{Mark: " ", Changed: i == len(steps)-1, Cells: []string{
				ui.Muted.Format("%x", step.At.Addr), where, ui.Muted.Format("% x", step.Code),
				text.Safe(step.Text), ui.Muted.Of(note),
			}}
		},
	}
}

func roleNote(role trace.StepRole) string {
	return map[trace.StepRole]string{
		trace.StepStub:     "; the stub",
		trace.StepGOTJump:  "; through the slot",
		trace.StepPush:     "; the unbound path",
		trace.StepPLT0:     "; to the resolver",
		trace.StepResolver: "; in the resolver",
		trace.StepTarget:   "; arrived",
	}[role]
}

func lastRows(rows ui.Rows, width, height int) []string {
	all := make([]ui.Row, rows.Len)
	for i := range all {
		all[i] = rows.Row(i)
	}
	return ui.Table(rows.Columns, all, width, height)
}
