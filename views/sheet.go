package views

import (
	"fmt"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// sheet is a list that opens over the panels: help, a detail, a choice.
type sheet struct {
	title   string
	verb    string // what enter does
	entries []entry
	home    int // the entry that is selected at first
	list    ui.List

	laidOut *content
	width   int // that laidOut is for
}

// entry is an item of a sheet. Its value wraps beside its label, or across the
// sheet when it has none.
type entry struct {
	label, value ui.Line
	open         func()
}

// followVerb is for a sheet whose marked entries lead somewhere.
const followVerb = "follow →"

func heading(title string) entry { return entry{value: ui.Bold.Of(title)} }

func (d *Debugger) openSheet(s *sheet) { d.sheets = append(d.sheets, s) }
func (d *Debugger) closeSheet()        { d.sheets = d.sheets[:len(d.sheets)-1] }
func (d *Debugger) topSheet() *sheet   { return d.sheets[len(d.sheets)-1] }

func (s *sheet) content(width int) *content {
	if s.laidOut != nil && s.width == width {
		return s.laidOut
	}
	const margins, gap = 4, 2
	labelWidth := 0
	for _, e := range s.entries {
		labelWidth = min(max(labelWidth, e.label.Width()), width/3)
	}
	var rows []ui.Row
	var owners []entry
	home := 0
	for i, e := range s.entries {
		if i == s.home {
			home = len(rows)
		}
		label, mark := when(e.label != nil, e.label.Fit(labelWidth).Fit(labelWidth+gap)), when(e.open != nil, ui.Accent.Of("→"))
		for _, line := range e.value.Wrap(width - margins - label.Width()) {
			rows, owners = append(rows, ui.Row{Mark: ui.Concat(mark, ui.Space(0)), Cells: []ui.Line{ui.Concat(label, line)}}), append(owners, e)
			label, mark = ui.Space(label.Width()), nil
		}
	}
	s.width, s.laidOut = width, &content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Min: 1, Fill: true}}, Len: len(rows), Home: home, Edition: width,
			Row:  func(i int) ui.Row { return rows[i] },
			Text: func(i int) string { return owners[i].label.String() + " " + owners[i].value.String() },
		},
		open: func(i int) {
			if owners[i].open != nil {
				owners[i].open()
			}
		},
		copy: func(i int) string { return owners[i].value.String() },
	}
	return s.laidOut
}

// maxListed bounds a sheet, since one event can list a whole symbol table.
const maxListed = 300

// abridge cuts an event's long list short, and counts what it left out.
func abridge(e trace.Event) (_ trace.Event, omitted int) {
	switch d := e.Data.(type) {
	case *trace.Relocate:
		short := *d
		short.Unbound = d.Unbound[:min(len(d.Unbound), maxListed)]
		e.Data, omitted = &short, len(d.Unbound)-len(short.Unbound)
	case *trace.Duplicates:
		short := *d
		short.Symbols = d.Symbols[:min(len(d.Symbols), maxListed)]
		e.Data, omitted = &short, len(d.Symbols)-len(short.Symbols)
	}
	return e, omitted
}

// showEvent opens everything that is known of an event, after any extra entries.
func (d *Debugger) showEvent(s scene, seq int, extra ...entry) {
	e := s.event(seq)
	entries := []entry{{value: ui.Plain.Of(s.names.Sentence(e))}, {}}
	home := 0
	if seq != s.Seq() {
		home, entries = len(entries), append(entries, d.eventEntry(s, "go to", seq))
	}
	entries = append(entries, extra...)
	entries = append(entries, entry{
		label: ui.Muted.Of("when"),
		value: facts(ui.Plain.Of(text.Milliseconds(e.Time)), fact("process", fmt.Sprint(e.PID)), fact("thread", fmt.Sprint(e.TID))),
	})
	if call := s.Trace().Inside(seq); call != trace.None {
		entries = append(entries, d.eventEntry(s, "inside", call))
	}
	short, omitted := abridge(e)
	for _, detail := range s.names.Details(short) {
		item := entry{label: ui.Muted.Of(detail.Label), value: ui.Plain.Of(detail.Value)}
		if id := detail.Object; s.isLoaded(id) && s.Trace().LoadSeq(id) != seq {
			item.open = func() { d.showObject(s, id) }
		}
		entries = append(entries, item)
	}
	if omitted > 0 {
		entries = append(entries, entry{value: ui.Muted.Format("and %s more; dump --json lists them all", text.Number(omitted))})
	}
	title := fmt.Sprintf("Event %d: %s", seq, text.Label(e.Data))
	d.openSheet(&sheet{title: title, verb: followVerb, entries: entries, home: home})
}

// eventEntry refers to an event, and jumps to it.
func (d *Debugger) eventEntry(s scene, label string, seq int) entry {
	e := s.event(seq)
	return entry{
		label: ui.Muted.Of(label),
		value: ui.Join(ui.Space(1), number(seq), labelStyle(e.Data).Of(text.Label(e.Data)), ui.Plain.Of(s.names.Summary(e))),
		open:  func() { d.jump(seq) },
	}
}
