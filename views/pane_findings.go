package views

import (
	"slices"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// findingsCache is the doctor's verdict on a trace.
type findingsCache struct {
	all    []explain.Finding
	length int // of the trace that it is for
	busy   bool
}

// diagnose brings the findings up to date in the background, while they are on screen.
func (d *Debugger) diagnose() {
	tl := d.tl
	if d.findings.busy || d.findings.length == tl.Trace().Len() || d.scene().pane != Findings {
		return
	}
	d.findings.busy = true
	d.background(func() func() {
		var fresh findingsCache
		tl.Read(func(t *trace.Trace) { fresh = findingsCache{all: explain.Findings(t), length: t.Len()} })
		return func() {
			if d.tl == tl {
				d.findings = fresh
			}
		}
	})
}

// findingsPane lists the likely causes, then the failures themselves, then the notes.
func (d *Debugger) findingsPane(s scene, inside area) *content {
	var causes, notes []explain.Finding
	explained := map[int]explain.Finding{} // failures that the program survived, by seq
	for _, f := range d.findings.all {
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
		if i -= len(causes); i >= failures.Len() {
			return notes[i-failures.Len()]
		}
		e := failures.At(i)
		if f, ok := explained[e.Seq]; ok {
			f.Severity = ""
			return f
		}
		return explain.Finding{Kind: explain.Kind(text.Label(e.Data)), Summary: s.names.Sentence(e), Seq: e.Seq}
	}
	home := slices.IndexFunc(causes, func(f explain.Finding) bool { return f.Seq == s.Seq() })
	if home < 0 && len(causes) == 0 {
		home = failures.Len() - 1
	}
	c := &content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Right: true}, {Spare: 2}, {Spare: 1}, {Min: 40, Fill: true}},
			Len:     len(causes) + failures.Len() + len(notes), Home: max(home, 0),
			Moment: s.Seq(), Edition: [...]any{s.moment(), d.findings.length},
			Row: func(i int) ui.Row {
				f := finding(i)
				mark, word := severity(f)
				return ui.Row{Mark: mark, Cells: []ui.Line{number(f.Seq), word, ui.Muted.Of(text.Safe(string(f.Kind))), ui.Plain.Of(text.Safe(f.Summary))}}
			},
		},
		empty:   []string{"Nothing has gone wrong so far.", "A failure would be listed here, with its cause and a fix."},
		below:   func(i, _ int) []ui.Line { return findingLines(finding(i), inside.width) },
		reserve: inside.height * 2 / 3,
		open:    func(i int) { d.openFinding(s, finding(i)) },
		copy:    func(i int) string { return text.Safe(finding(i).Summary + " " + finding(i).Fix) },
	}
	if d.findings.length != s.Trace().Len() {
		c.empty, c.note = []string{"Looking for causes…"}, ui.Warn.Of("looking for causes…")
	}
	return c
}

func severity(f explain.Finding) (mark, word ui.Line) {
	switch f.Severity {
	case explain.Note:
		return ui.Muted.Of("·"), ui.Muted.Of("note")
	case explain.Warning:
		return ui.Warn.Of("!"), ui.Warn.Of("warning")
	case explain.Error:
		return (ui.Bad | ui.Bold).Of("!"), (ui.Bad | ui.Bold).Of("error")
	}
	return ui.Bad.Of("✗"), ui.Bad.Of("failure")
}

func findingLines(f explain.Finding, width int) []ui.Line {
	_, word := severity(f)
	lines := []ui.Line{ui.Rule(facts(word, ui.Muted.Of(text.Safe(string(f.Kind)))), width)}
	lines = append(lines, paragraph(ui.Bold.Of(text.Safe(f.Summary)), width)...)
	if f.Fix != "" {
		lines = append(lines, paragraph(ui.Concat((ui.Good|ui.Bold).Of("Fix: "), ui.Plain.Of(text.Safe(f.Fix))), width)...)
	}
	for _, e := range f.Evidence {
		lines = append(lines, paragraph(ui.Concat(number(e.Seq), ui.Muted.Of(" "+text.Safe(e.Text))), width)...)
	}
	return lines
}

// openFinding jumps to a finding's event, or from there shows it in full.
func (d *Debugger) openFinding(s scene, f explain.Finding) {
	switch {
	case f.Seq != s.Seq():
		d.jump(f.Seq)
		d.view.Pane = Findings
	case f.Evidence == nil:
		d.showEvent(s, f.Seq)
	default:
		entries := []entry{{value: ui.Bold.Of(text.Safe(f.Summary))}, {}, {label: ui.Good.Of("fix"), value: ui.Plain.Of(text.Safe(f.Fix))}}
		for _, e := range f.Evidence {
			entries = append(entries, entry{label: number(e.Seq), value: ui.Plain.Of(text.Safe(e.Text)), open: func() { d.jump(e.Seq) }})
		}
		d.openSheet(&sheet{title: string(f.Kind), verb: followVerb, entries: entries})
	}
}
