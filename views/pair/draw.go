package pair

import (
	"cmp"
	"fmt"
	"time"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// The lines under the panes.
const (
	scoreHeight    = 4
	sentenceHeight = 2
	leastPane      = 5
)

func differs() string { return (ui.Warn | ui.Bold).Of("≠") }

// Draw implements [views.Screen].
func (s *screen) Draw(width, height int) string {
	s.width = width
	var body, last string
	switch {
	case s.explored != nil:
		body, last = s.explored.Draw(width, height-1), ui.KeyMap{ui.Hint("backspace", "return to both runs")}.Hints(width-2)
	case s.list != nil && s.list.prompt.Asking():
		body, last = s.list.draw(width, height-1), s.list.prompt.Line(width-2)
	case s.list != nil:
		body, last = s.list.draw(width, height-1), s.list.keys(nil).Hints(width-2)
	default:
		body, last = s.drawBoth(width, height-1), s.hints().Hints(width-2)
	}
	return ui.Page(body, " "+last, width, height)
}

func (s *screen) drawBoth(width, height int) string {
	here, marked := s.differencesHere()
	paneHeight := max(height-1-scoreHeight-sentenceHeight, min(leastPane, height))
	var columns []string
	for i, side := range s.sides {
		w := (width + i) / 2
		under := side.score(w)
		if s.shown != trace.None {
			value := ui.Bold.Of(text.Safe(evidence(s.differences[s.shown])[i].Value))
			under = ui.Clip(ui.Paragraph(value, w), w-1, scoreHeight)
		}
		under = append([]string{ui.CutFolders(s.eventLine(i, marked[i]), w)}, under...)
		columns = append(columns, ui.Stack(side.DrawPane(side.title(w-4), w, paneHeight), ui.Block(under, w, 1+scoreHeight)))
	}
	sentence := ui.Clip(ui.Paragraph(s.sentence(here), width), width-1, sentenceHeight)
	return ui.Stack(ui.Beside(columns...), ui.Block(sentence, width, sentenceHeight))
}

func (s *side) title(width int) string {
	tl := s.Timeline()
	incomplete := ui.When(tl.Trace().Incomplete != nil, ui.Warn.Of("! incomplete"))
	status := cmp.Or(views.Activity(tl), incomplete, ui.Muted.Of(tl.State().Phase().String()))
	name := ui.Tail(text.Safe(s.name), max(width-ui.Width(status)-2, 1))
	return (ui.Accent | ui.Bold).Of(name) + "  " + status
}

// event gives what a run has come to: its landmark, unless it was sent elsewhere.
func (s *screen) event(i int) trace.Event {
	tl := s.sides[i].Timeline()
	if s.shown != trace.None || s.move != nil {
		return tl.State().Event()
	}
	return tl.Trace().At(max(s.alignment.landmark(s.at, i), 0)).Event()
}

func (s *screen) eventLine(i int, differing bool) string {
	e := s.event(i)
	mark, style := (ui.Fresh | ui.Bold).Of("◆"), ui.Fresh|ui.Bold
	switch {
	case differing:
		mark, style = differs(), ui.Warn|ui.Bold
	case !s.moved(i):
		mark, style = ui.Muted.Of("waits at"), ui.Muted
	}
	summary := text.Printer{Trace: s.sides[i].Timeline().Trace()}.Summary(e)
	return " " + mark + style.Of(" "+text.Label(e.Data)+" "+summary)
}

// score gives the running counts and times.
func (s *side) score(width int) []string {
	t := s.tally()
	pair := func(label, value string) string { return ui.Bold.Of(value) + ui.Muted.Of(" "+label) }
	took := func(label string, d time.Duration) string { return ui.When(d != 0, pair(label, text.Duration(d))) }
	unused := "slots still unbound"
	if t.of.Process().Exit != nil {
		unused = "slots never needed"
	}
	comma := ui.Muted.Of(", ")
	return ui.Indent(
		ui.Cut(ui.Join(comma, pair("bound before main", words.Number(t.beforeMain)), pair("after", words.Number(t.afterMain))), width-2),
		pair(unused, words.Number(t.unused)),
		took("relocating, under ldtui", t.relocating),
		ui.Join(comma, took("to main", t.toMain), took("to exit", t.toExit)))
}

// sentence explains the moment: a difference if there is one, or else the landmark.
func (s *screen) sentence(here []int) string {
	switch {
	case s.notice != "":
		return (ui.Warn | ui.Bold).Of(text.Safe(s.notice))
	case s.running():
		return "Running. If a run is waiting for input, open its side and press a to type to it."
	case s.move != nil:
		return "Searching…"
	case s.experiment != "" && s.shown == trace.None && s.experimentSentence() != "":
		return s.experimentSentence()
	case s.at <= first && s.shown == trace.None && len(s.differences) > 0:
		return ui.Warn.Of(words.Count(len(s.differences), "difference")+"; d goes to the likeliest to matter: ") +
			ui.Bold.Of(summaryOf(s.differences[0]))
	case len(here) > 0:
		line := differs() + ui.Muted.Format(" %d/%d ", here[0]+1, len(s.differences)) +
			ui.Bold.Of(summaryOf(s.differences[here[0]]))
		if len(here) > 1 {
			line += ui.Muted.Format(" (and %d more here)", len(here)-1)
		}
		return line
	case s.at <= first && s.compared:
		return ui.Good.Of(s.noDifferences())
	case s.at <= first:
		return "The left run looks each function up at its first call, and the right looks them all up as it loads. " +
			"Press n to step both."
	}
	state, e := s.sides[s.leader()].Timeline().State(), s.event(s.leader())
	names := text.Printer{Trace: state.Trace()}
	o, _ := state.Object(state.Program())
	if !s.compared && s.experiment == "" && e.Data.Kind() == trace.KindMain && o.Relocation != nil && !o.Relocation.Lazy {
		return fmt.Sprintf("%s is never lazy (%s), so its own slots are filled on both sides. Its libraries may differ: tab shows each.",
			names.Object(o.ID), text.Safe(cmp.Or(o.Relocation.Why, "it has no lazy slots")))
	}
	return names.Sentence(e)
}
