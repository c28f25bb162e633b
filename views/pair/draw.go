package pair

import (
	"cmp"
	"time"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// The lines under the panes.
const (
	scoreHeight    = 4
	sentenceHeight = 2
	leastPane      = 5
)

func differs() ui.Line { return (ui.Warn | ui.Bold).Of("≠") }

// Draw implements [views.Screen].
func (s *screen) Draw(width, height int) []ui.Line {
	var body []ui.Line
	var hints []ui.Hint
	switch {
	case s.explored != nil:
		body, hints = s.explored.Draw(width, height-1), []ui.Hint{{Key: "backspace", Label: "return to both runs"}}
	case s.list != nil:
		body, hints = s.list.draw(width, height-1), s.list.hints()
	default:
		body, hints = s.drawBoth(width, height-1), s.hints()
	}
	return ui.Block(append(ui.Block(body, width, height-1), ui.Indent(ui.Hints(width-2, hints...))...), width, height)
}

func (s *screen) drawBoth(width, height int) []ui.Line {
	here, marked := s.differencesHere()
	paneHeight := max(height-1-scoreHeight-sentenceHeight, min(leastPane, height))
	var columns [][]ui.Line
	for i, side := range s.sides {
		w := (width + i) / 2
		column := append(side.DrawPane(side.title(w-4), w, paneHeight), s.eventLine(i, marked[i]))
		if s.shown == trace.None {
			column = append(column, side.score(w)...)
		} else {
			value := ui.Bold.Of(text.Safe(evidence(s.differences[s.shown])[i].Value))
			column = append(column, ui.Indent(ui.Clip(value.Wrap(w-2), w-2, scoreHeight)...)...)
		}
		columns = append(columns, ui.Block(column, w, paneHeight+1+scoreHeight))
	}
	return append(ui.Beside(columns...), ui.Indent(ui.Clip(s.sentence(here).Wrap(width-2), width-2, sentenceHeight)...)...)
}

func (s *side) title(width int) ui.Line {
	tl := s.Timeline()
	state := tl.State()
	status := ui.Muted.Of(state.Phase().String())
	switch exit := state.Process().Exit; {
	case tl.Running():
		status = ui.Good.Of("▶ running")
	case exit != nil && exit.Status != 0:
		status = ui.Bad.Of("■ " + text.Ending(exit))
	case exit != nil:
		status = ui.Good.Of("■ exited")
	case tl.Trace().Incomplete != nil:
		status = ui.Warn.Of("! incomplete")
	}
	name := ui.Tail(text.Safe(s.name), max(width-status.Width()-2, 1))
	return ui.Concat((ui.Accent | ui.Bold).Of(name), ui.Space(2), status)
}

// event gives what a run has come to: its landmark, unless it was sent elsewhere.
func (s *screen) event(i int) trace.Event {
	tl := s.sides[i].Timeline()
	if s.shown != trace.None || s.journey != nil {
		return tl.State().Event()
	}
	return tl.Trace().At(max(s.alignment.landmark(s.alignment.stops[s.at], i), 0)).Event()
}

func (s *screen) eventLine(i int, differing bool) ui.Line {
	e := s.event(i)
	mark, style := (ui.Fresh | ui.Bold).Of("◆"), ui.Fresh|ui.Bold
	switch {
	case differing:
		mark, style = differs(), ui.Warn|ui.Bold
	case !s.moved(i):
		mark, style = ui.Muted.Of("waits at"), ui.Muted
	}
	summary := text.Printer{Trace: s.sides[i].Timeline().Trace()}.Summary(e)
	return ui.Concat(ui.Space(1), mark, style.Of(" "+text.Label(e.Data)+" "+summary))
}

// score gives the running counts and times.
func (s *side) score(width int) []ui.Line {
	t := s.tally()
	pair := func(label, value string) ui.Line {
		return ui.Concat(ui.Bold.Of(value), ui.Muted.Of(" "+label))
	}
	took := func(label string, d time.Duration) ui.Line {
		if d == 0 {
			return nil
		}
		return pair(label, text.Duration(d))
	}
	unused := "slots still unbound"
	if t.of.Process().Exit != nil {
		unused = "slots never needed"
	}
	comma := ui.Muted.Of(", ")
	return ui.Indent(
		ui.Join(comma, pair("bound before main", text.Number(t.beforeMain)), pair("after", text.Number(t.afterMain))).Cut(width-2),
		pair(unused, text.Number(t.unused)),
		took("relocating, under ldtui", t.relocating),
		ui.Join(comma, took("to main", t.toMain), took("to exit", t.toExit)))
}

// sentence explains the moment: a difference if there is one, or else the landmark.
func (s *screen) sentence(here []int) ui.Line {
	switch {
	case s.notice != "":
		return (ui.Warn | ui.Bold).Of(text.Safe(s.notice))
	case s.running():
		return ui.Plain.Of("Running. If a run is waiting for input, open its side and press a to type to it.")
	case s.journey != nil:
		return ui.Plain.Of("Searching…")
	case s.at <= first && s.shown == trace.None && len(s.differences) > 0:
		return ui.Concat(ui.Warn.Of(text.Count(len(s.differences), "difference")+"; d goes to the likeliest to matter: "),
			ui.Bold.Of(text.Safe(s.differences[0].Summary)))
	case len(here) > 0:
		line := ui.Concat(differs(), ui.Muted.Format(" %d/%d ", here[0]+1, len(s.differences)), ui.Bold.Of(text.Safe(s.differences[here[0]].Summary)))
		if len(here) > 1 {
			line = ui.Concat(line, ui.Muted.Format(" (and %d more here)", len(here)-1))
		}
		return line
	case s.at <= first && s.compared:
		return ui.Good.Of(s.noDifferences())
	case s.at <= first:
		return ui.Plain.Of("The left run looks each function up at its first call, and the right looks them all up as it loads. Press n to step both.")
	}
	state, e := s.sides[s.leader()].Timeline().State(), s.event(s.leader())
	names := text.Printer{Trace: state.Trace()}
	if o, _ := state.Object(state.Program()); !s.compared && e.Data.Kind() == trace.KindMain && o.Relocation != nil && !o.Relocation.Lazy {
		return ui.Plain.Format("%s is never lazy (%s), so its own slots are filled on both sides. Its libraries may differ: tab shows each.",
			names.Object(o.ID), text.Safe(cmp.Or(o.Relocation.Why, "it has no lazy slots")))
	}
	return ui.Plain.Of(names.Sentence(e))
}
