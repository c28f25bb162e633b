package pane

import (
	"slices"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/trace/words"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Findings shows each failure, with the doctor's cause and fix.
const Findings ID = "Findings"

type findingsPane struct {
	all    []explain.Finding
	length int // of the trace that they are for
	busy   bool
	at     func(row int) explain.Finding // of the latest content
}

// diagnose brings the findings up to date in the background.
func (p *findingsPane) diagnose(s Scene) {
	if p.busy || p.length == s.Trace().Len() {
		return
	}
	p.busy = true
	s.Host.Background(func() func() {
		var all []explain.Finding
		var length int
		s.Timeline.Read(func(t *trace.Trace) { all, length = explain.Findings(t), t.Len() })
		return func() { p.all, p.length, p.busy = all, length, false }
	})
}

func (*findingsPane) TabStyle(s Scene) ui.Style {
	if failed, _ := s.CountFailures(); failed > 0 {
		return ui.Bad
	}
	return ui.Muted
}

func (p *findingsPane) Keys(s Scene) ui.KeyMap {
	return ui.KeyMap{ui.Bind("v", "experiment", "open the run beside the selected finding's experiment", func() {
		if row, ok := s.Host.Selected(); ok && len(p.at(row).Experiment) > 0 {
			s.Host.Experiment(p.at(row).Experiment)
		} else {
			s.Host.Say(ui.Warn, "Only a finding that shows an experiment can be tried.")
		}
	})}
}

// Content lists the likely causes, then the failures themselves, then the notes.
func (p *findingsPane) Content(s Scene) *Content {
	p.diagnose(s)
	var causes, notes []explain.Finding
	explained := map[int]explain.Finding{} // failures that the program survived, by seq
	for _, f := range p.all {
		switch {
		case f.Seq > s.Seq():
		case f.Severity != explain.Note:
			causes = append(causes, f)
		case explained[f.Seq].Kind == "" && trace.IsFailure(s.event(f.Seq).Data):
			explained[f.Seq] = f
		default:
			notes = append(notes, f)
		}
	}
	failures := s.Failures()
	finding := func(i int) explain.Finding {
		if i < len(causes) {
			return causes[i]
		}
		i -= len(causes)
		if i >= failures.Len() {
			return notes[i-failures.Len()]
		}
		e := failures.At(i)
		if f, ok := explained[e.Seq]; ok {
			f.Severity = ""
			return f
		}
		return explain.Finding{Kind: explain.Kind(text.Label(e.Data)), Summary: s.Names.Sentence(e), Seq: e.Seq}
	}
	p.at = finding
	home := slices.IndexFunc(causes, func(f explain.Finding) bool { return f.Seq == s.Seq() })
	if len(causes) == 0 {
		home = failures.Len() - 1
	}
	c := &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Right: true}, {Drop: 2}, {Drop: 1}, {Min: 40, Fill: true}},
			Len:     len(causes) + failures.Len() + len(notes), Home: max(home, 0),
			Moment: s.Seq(), Edition: [...]any{s.moment(), p.length},
			Row: func(i int) ui.Row {
				f := finding(i)
				mark, word := severity(s, f)
				kind := ui.Muted.Of(text.Safe(string(f.Kind)))
				return ui.Row{Mark: mark, Cells: []string{s.number(f.Seq), word, kind, text.Safe(f.Summary)}}
			},
		},
		Empty:   []string{"Nothing has gone wrong so far.", "A failure would be listed here, with its cause and a fix."},
		Below:   func(i, _ int) []string { return findingLines(s, finding(i)) },
		Reserve: s.Height * 2 / 3,
		Open:    func(i int) { openFinding(s, finding(i)) },
		Copy:    func(i int) string { return text.Safe(finding(i).Summary + " " + finding(i).Fix) },
	}
	if p.length != s.Trace().Len() {
		c.Empty, c.Note = []string{"Looking for causes…"}, ui.Warn.Of("looking for causes…")
	}
	return c
}

func severity(s Scene, f explain.Finding) (mark, word string) {
	switch f.Severity {
	case explain.Note:
		return ui.Muted.Of("·"), ui.Muted.Of("note")
	case explain.Warning:
		return ui.Warn.Of("!"), ui.Warn.Of("warning")
	case explain.Error:
		return (ui.Bad | ui.Bold).Of("!"), (ui.Bad | ui.Bold).Of("error")
	}
	if trace.IsMiss(s.event(f.Seq).Data) {
		return markNothing.String(), ui.Muted.Of("miss")
	}
	return markFailed.String(), ui.Bad.Of("failure")
}

func findingLines(s Scene, f explain.Finding) []string {
	_, word := severity(s, f)
	offer := ui.When(len(f.Experiment) > 0 && !s.Alone, ui.Accent.Of("v tries a fix"))
	lines := []string{ui.Rule(facts(word, ui.Muted.Of(text.Safe(string(f.Kind))), offer), s.Width)}
	lines = append(lines, ui.Paragraph(ui.Bold.Of(text.Safe(f.Summary)), s.Width)...)
	if f.Fix != "" {
		lines = append(lines, ui.Paragraph((ui.Good|ui.Bold).Of("Fix: ")+text.Safe(f.Fix), s.Width)...)
	}
	if len(f.Experiment) > 0 {
		lines = append(lines, ui.Paragraph((ui.Accent|ui.Bold).Of("Experiment: ")+text.Safe(words.Command(f.Experiment...)), s.Width)...)
	}
	for _, e := range f.Evidence {
		lines = append(lines, ui.Paragraph(s.number(e.Seq)+ui.Muted.Of(" "+text.Safe(e.Text)), s.Width)...)
	}
	return lines
}

// openFinding jumps to a finding's event, or from there shows it in full.
func openFinding(s Scene, f explain.Finding) {
	switch {
	case f.Seq != s.Seq():
		s.Host.Jump(f.Seq)
		s.Host.Show(Findings)
	case f.Evidence == nil:
		showEvent(s, f.Seq)
	default:
		entries := []Entry{{Value: ui.Bold.Of(text.Safe(f.Summary))}, {}, {Label: ui.Good.Of("fix"), Value: text.Safe(f.Fix)}}
		for _, e := range f.Evidence {
			entries = append(entries, Entry{Label: s.number(e.Seq), Value: text.Safe(e.Text), Open: func() { s.Host.Jump(e.Seq) }})
		}
		s.Host.Open(&Sheet{Title: string(f.Kind), Verb: followVerb, Entries: entries})
	}
}
