package pane

import (
	"path"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/breakpoint"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Search shows each request for a library, and the files tried.
const Search ID = "Search"

type searchPane struct{}

func (searchPane) Content(s Scene) *Content {
	requests := s.Requests()
	lookup := func(i int) trace.Lookup {
		l, _ := s.Lookup(requests.Seq(i))
		return l
	}
	home := requests.Len() - 1
	if o, _ := s.Object(s.View.Object); o.ID == s.Subject {
		if l, ok := s.Lookup(o.Loaded); ok {
			home = requests.Index(l.Seq)
		}
	}
	current, _ := s.Lookup(s.Seq())
	return &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "library", Min: 14, Path: true}, {Title: "asked by", Min: 10}, {Title: "result", Min: 15},
				{Title: "tries", Right: true, Drop: 1}, {Title: "file", Min: 24, Fill: true, Path: true, Drop: 2},
			},
			Len: requests.Len(), Home: home, Moment: requests.Last(), Edition: s.moment(),
			Row: func(i int) ui.Row {
				row := requestRow(s, lookup(i))
				row.Changed = requests.Seq(i) == current.Seq
				return row
			},
		},
		Empty:   s.unlessStatic("No library has been asked for yet.", "Each request will be listed here, with every file tried for it."),
		Note:    ui.When(requests.Len() > 0, ui.Muted.Of(words.Count(requests.Len(), "request"))),
		Below:   func(i, height int) []string { return attemptLines(s, lookup(i), height) },
		Reserve: min(max(s.Height*2/5, 5), 14),
		Open: func(i int) {
			var tried []Entry
			for e := range lookup(i).Attempts.All() {
				tried = append(tried, eventEntry(s, "tried", e.Seq))
			}
			showEvent(s, requests.Seq(i), tried...)
		},
		BreakAt: func(i int) breakpoint.Breakpoint { return breakpoint.Literal("load", path.Base(lookup(i).Name)) },
	}
}

func requestRow(s Scene, l trace.Lookup) ui.Row {
	mark, name, result := markPending.String(), text.Safe(l.Name), ui.Warn.Of("searching")
	if l.Winner != nil {
		result = s.Names.Rule(l.Winner.Rule, l.Winner.Owner)
	}
	switch l.Outcome {
	case trace.Loaded:
		mark, name = markDone.String(), hue(l.Object).Over(name)
		if l.Winner == nil {
			result = "loaded"
		}
	case trace.Reused:
		mark, name, result = ui.Muted.Of("="), ui.Muted.Over(name), ui.Muted.Of("already loaded")
	case trace.Failed:
		mark, result = markFailed.String(), ui.Bad.Of("not found")
		if l.Winner != nil {
			result = ui.Bad.Of("not loaded")
		} else if trace.IsMiss(s.event(l.End).Data) {
			mark, result = markNothing.String(), ui.Warn.Of("not found")
		}
	}
	asker := s.name(l.By)
	if l.By == 0 || l.Reason != trace.ReasonNeeded && l.Reason != trace.ReasonDlopen {
		asker = ui.Muted.Of(text.Safe(string(l.Reason)))
	}
	return ui.Row{Mark: mark, Cells: []string{
		name, asker, result, ui.When(l.Attempts.Len() > 0, ui.Muted.Format("%d", l.Attempts.Len())),
		ui.Muted.Of(text.Safe(s.Trace().Path(l.Object))),
	}}
}
