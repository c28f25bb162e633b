package views

import (
	"strings"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// header gives the top line: which process, how it stands, its phase and the cursor.
func (d *Debugger) header(s scene) ui.Line {
	process := s.Process()
	title := text.Safe(d.options.Title)
	if process.Exec != nil && (title == "" || s.Trace().OfKind(trace.KindExec).Until(s.Seq()).Len() > 1) {
		title = text.Base(process.Exec.Path)
	}
	pid := ui.Muted.Format("pid %d", process.PID)
	if d.tl.Chosen() != 0 {
		pid = ui.Accent.Format("pid %d only", process.PID)
	}
	failures := s.Failures().Len()
	name := ui.Bold.Of(title).Cut(max(d.width/4, 12))
	status := ui.Join(ui.Space(2), d.status(s),
		when(failures > 0, ui.Bad.Format("✗ %d", failures)),
		when(s.Trace().Incomplete != nil, ui.Warn.Of("! incomplete")))
	position := ui.Concat(ui.Muted.Of("event "), ui.Bold.Format("%d", s.Seq()), ui.Muted.Format("/%d", d.tl.Head()))

	room := d.width - 2 - position.Width() - 2
	left := ui.FirstFit(room-2-phases(s.Phase(), "▸").Width(), ui.Join(ui.Space(2), name, pid, status), ui.Join(ui.Space(2), name, status), nil)
	if left == nil {
		left = ui.FirstFit(room, ui.Join(ui.Space(2), name, status), status)
	}
	room -= left.Width() + 2
	middle := ui.FirstFit(room, phases(s.Phase(), " ▸ "), phases(s.Phase(), "▸"), currentPhase(s.Phase()), nil)
	// The phases stay centred on the screen for as long as they can.
	indent := min(max((d.width-middle.Width())/2-left.Width()-1, 2), room+2-middle.Width())
	return ui.Spread(ui.Concat(ui.Space(1), left, ui.Space(indent), middle), ui.Concat(position, ui.Space(1)), d.width)
}

func (d *Debugger) status(s scene) ui.Line {
	exit := s.Process().Exit
	switch {
	case d.tl.Running():
		return (ui.Good | ui.Bold).Of("▶ running")
	case d.tl.Moving():
		return ui.Warn.Format("… searching %d", d.tl.Searching())
	case exit != nil && exit.Status != 0:
		return ui.Bad.Of("■ " + text.Ending(exit))
	case exit != nil:
		return ui.Good.Of("■ exited")
	case !d.tl.Alive():
		return ui.Accent.Of("◇ replay")
	case s.Seq() < d.tl.Head():
		return ui.Accent.Of("◇ history")
	}
	return ui.Warn.Of("● stopped")
}

func phases(now trace.Phase, separator string) ui.Line {
	var parts []ui.Line
	for phase := trace.PhaseSearch; phase <= trace.PhaseExit; phase++ {
		if phase == now {
			parts = append(parts, currentPhase(phase))
		} else {
			parts = append(parts, ui.Muted.Of(phase.String()))
		}
	}
	return ui.Join(ui.Border.Of(separator), parts...)
}

func currentPhase(phase trace.Phase) ui.Line {
	return (ui.Accent | ui.Bold).Of(strings.ToUpper(phase.String()))
}

// footer gives a sentence on the current event, and the prompt or the key hints.
func (d *Debugger) footer(s scene, height int) []ui.Line {
	if height <= 0 {
		return nil
	}
	var sentence ui.Line
	switch {
	case d.prompt != nil:
		sentence = ui.Muted.Of(d.prompt.help)
	case d.tl.Running():
		sentence = ui.Plain.Of(d.runningSentence())
	case s.Seq() != trace.None:
		sentence = ui.Plain.Of(s.names.Sentence(s.Event()))
	}
	lines := paragraph(ui.Join(ui.Space(1), d.notice.With(ui.Bold), sentence), d.width)
	last := ui.Hints(d.width-2, d.suggestions(s)...)
	if d.prompt != nil {
		last = d.prompt.line(d.width - 1)
	}
	return append(ui.Block(ui.Clip(lines, d.width, height-1), d.width, height-1), ui.Indent(last)...)
}

func (d *Debugger) runningSentence() string {
	switch {
	case d.typing:
		return "The program has the keyboard. Whatever the loader does for it shows up in the other panels."
	case d.tl.Console() != nil:
		return "The program is running. If it is waiting for input, press a to type to it."
	}
	return "The program is running."
}

// suggestions gives the keys that matter most now, in that order.
func (d *Debugger) suggestions(s scene) []ui.Hint {
	var hints []ui.Hint
	switch {
	case d.typing:
		return []ui.Hint{{Key: releaseKey, Label: "take the keyboard back"}}
	case len(d.sheets) > 0:
		hints = []ui.Hint{{Key: "esc", Label: "close"}, {Key: "↑↓", Label: "move"}}
		if verb := d.topSheet().verb; verb != "" {
			hints = append(hints, ui.Hint{Key: "enter", Label: verb})
		}
		return append(hints, hintsFor("/", "y", "?", "q")...)
	case d.tl.Running():
		hints = hintsFor("space")
		if d.tl.Console() != nil {
			hints = append(hints, hintsFor("a")...)
		}
		return append(hints, hintsFor("1", "tab", "/", "?", "q")...)
	}
	keys := []string{"s", "n", "c", "S"}
	if !d.tl.Alive() && s.Seq() == d.tl.Head() {
		keys = []string{"S", "r"}
	}
	switch stepping := s.Trace().OfKind(trace.KindStep).Len() > 0 || d.tl.Alive(); {
	case s.pane == GOT && stepping && s.Event().Data != nil && s.Event().Data.Kind() == trace.KindStep:
		keys = []string{"i", "t", "s", "n", "c", "S"}
	case s.pane == GOT && stepping && d.focus == mainPanel:
		keys = append(keys, "t", "i")
	case s.pane == Time && d.focus == mainPanel:
		keys = append(keys, "o")
	case s.pane == Output && d.tl.Alive() && d.tl.Console() != nil:
		keys = append(keys, "a")
	}
	keys = append(keys, "1")
	if s.OfKind(trace.KindMain).Len() == 0 && s.Phase() < trace.PhaseRun {
		keys = append(keys, "m")
	}
	keys = append(keys, "b", "/")
	if d.view.Pane != 0 || d.view.Object != 0 {
		keys = append(keys, "f")
	}
	return hintsFor(append(keys, "tab", "enter", "z", "w", "?", "q")...)
}
