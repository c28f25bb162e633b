package views

import (
	"cmp"
	"strings"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// header gives the top line: which process, how it stands, its phase and the cursor.
func header(s pane.Scene, title string, width int) string {
	process := s.Process()
	title = text.Safe(title)
	if process.Exec != nil && (title == "" || s.Trace().OfKind(trace.KindExec).Until(s.Seq()).Len() > 1) {
		title = text.Base(process.Exec.Path)
	}
	pid := ui.Muted.Format("pid %d", process.PID)
	if s.Timeline.Chosen() != 0 {
		pid = ui.Accent.Format("pid %d only", process.PID)
	}
	failed, missed := s.CountFailures()
	name := ui.Cut(ui.Bold.Of(title), max(width/4, 12))
	status := ui.Join("  ", cmp.Or(Activity(s.Timeline), standing(s)),
		ui.When(failed > 0, ui.Bad.Format("✗ %d", failed)),
		ui.When(missed > 0, ui.Muted.Format("∅ %d", missed)),
		ui.When(s.Trace().Incomplete != nil, ui.Warn.Of("! incomplete")))
	position := ui.Muted.Of("event ") + ui.Bold.Format("%d", s.Trace().Number(s.Seq())) +
		ui.Muted.Format("/%d", s.Trace().Extent().Events-1)

	room := width - 2 - ui.Width(position) - 2
	left := ui.FirstFit(room-2-ui.Width(phases(s.Phase(), "▸")), ui.Join("  ", name, pid, status), ui.Join("  ", name, status), "")
	if left == "" {
		left = ui.FirstFit(room, ui.Join("  ", name, status), status)
	}
	room -= ui.Width(left) + 2
	middle := ui.FirstFit(room, phases(s.Phase(), " ▸ "), phases(s.Phase(), "▸"), currentPhase(s.Phase()), "")
	// The phases stay centred on the screen for as long as they can.
	indent := min(max((width-ui.Width(middle))/2-ui.Width(left)-1, 2), room+2-ui.Width(middle))
	return ui.Spread(" "+left+ui.Space(indent)+middle, position+" ", width)
}

// Activity says that a run is moving or has ended, and is empty otherwise.
func Activity(tl *timeline.Timeline) string {
	switch exit := tl.State().Process().Exit; {
	case tl.Running():
		return (ui.Good | ui.Bold).Of("▶ running")
	case tl.Moving():
		return ui.Warn.Format("… searching %d", tl.Trace().Number(tl.Searching()))
	case exit != nil && exit.Status != 0:
		return ui.Bad.Of("■ " + text.Ending(exit))
	case exit != nil:
		return ui.Good.Of("■ exited")
	}
	return ""
}

func standing(s pane.Scene) string {
	switch {
	case !s.Timeline.Alive():
		return ui.Accent.Of("◇ replay")
	case s.Process().Ended != trace.None:
		return ui.Muted.Of("○ untraced")
	case !s.Timeline.Present():
		return ui.Accent.Of("◇ history")
	}
	return ui.Warn.Of("● stopped")
}

func phases(now trace.Phase, separator string) string {
	var parts []string
	for phase := trace.PhaseSearch; phase <= trace.PhaseExit; phase++ {
		if phase == now {
			parts = append(parts, currentPhase(phase))
		} else {
			parts = append(parts, ui.Muted.Of(phase.String()))
		}
	}
	return ui.Join(ui.Border.Of(separator), parts...)
}

func currentPhase(phase trace.Phase) string {
	return (ui.Accent | ui.Bold).Of(strings.ToUpper(phase.String()))
}
