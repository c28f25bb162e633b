package views

import (
	"cmp"
	"path"
	"slices"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

func (d *Debugger) searchPane(s scene, inside area) *content {
	requests := s.Requests()
	lookup := func(i int) trace.Lookup {
		l, _ := s.Lookup(requests.Seq(i))
		return l
	}
	home := requests.Len() - 1
	if o, _ := s.Object(d.view.Object); o.ID == s.object {
		if l, ok := s.Lookup(o.Loaded); ok {
			home = requests.Index(l.Seq)
		}
	}
	current, _ := s.Lookup(s.Seq())
	empty := []string{"No library has been asked for yet.", "Each request will be listed here, with every file that the loader tried for it."}
	if isStatic(s.State) {
		empty = []string{noLoader}
	}
	return &content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "library", Min: 14}, {Title: "asked by", Min: 10}, {Title: "result", Min: 15},
				{Title: "tries", Right: true, Spare: 1}, {Title: "file", Min: 24, Fill: true, Spare: 2},
			},
			Len: requests.Len(), Home: home, Moment: requests.Last(), Edition: s.moment(),
			Row: func(i int) ui.Row {
				row := s.requestRow(lookup(i))
				row.Changed = requests.Seq(i) == current.Seq
				return row
			},
		},
		empty: empty, note: when(requests.Len() > 0, ui.Muted.Of(text.Count(requests.Len(), "request"))),
		below: func(i, height int) []ui.Line {
			return s.attempts(lookup(i), area{width: inside.width, height: height})
		},
		reserve: min(max(inside.height*2/5, 5), 14),
		open: func(i int) {
			var tried []entry
			for e := range lookup(i).Attempts.All() {
				tried = append(tried, d.eventEntry(s, "tried", e.Seq))
			}
			d.showEvent(s, requests.Seq(i), tried...)
		},
		breakAt: func(i int) Breakpoint { return literalBreakpoint("load", path.Base(lookup(i).Name)) },
	}
}

func (s scene) requestRow(l trace.Lookup) ui.Row {
	mark, name, result := ui.Warn.Of("○"), ui.Plain.Of(text.Safe(l.Name)), ui.Warn.Of("searching")
	if l.Winner != nil {
		result = ui.Plain.Of(s.names.Rule(l.Winner.Rule, l.Winner.Owner))
	}
	switch l.Outcome {
	case trace.Loaded:
		mark, name = ui.Good.Of("●"), name.In(hue(l.Object))
		if l.Winner == nil {
			result = ui.Plain.Of("loaded")
		}
	case trace.Reused:
		mark, name, result = ui.Muted.Of("="), name.In(ui.Muted), ui.Muted.Of("already loaded")
	case trace.Failed:
		mark, result = ui.Bad.Of("✗"), ui.Bad.Of("not found")
		if l.Winner != nil {
			result = ui.Bad.Of("not loaded")
		}
	}
	asker := s.name(l.By)
	if l.By == 0 || l.Reason != trace.ReasonNeeded && l.Reason != trace.ReasonDlopen {
		asker = ui.Muted.Of(text.Safe(string(l.Reason)))
	}
	return ui.Row{Mark: mark, Cells: []ui.Line{
		name, asker, result, when(l.Attempts.Len() > 0, ui.Muted.Format("%d", l.Attempts.Len())),
		ui.Muted.Of(text.Safe(s.Trace().Path(l.Object))),
	}}
}

// attempts lists the files tried for a request. If they are too many, each run
// of misses under one rule folds into its last.
func (s scene) attempts(l trace.Lookup, room area) []ui.Line {
	title := facts(ui.Plain.Of(text.Safe(l.Name)), ui.Muted.Of(text.Safe(string(l.Reason))), when(l.Inferred, ui.Muted.Of("inferred")))
	lines := []ui.Line{ui.Rule(title, room.width)}
	if l.Attempts.Len() == 0 {
		return append(lines, s.sentence(l.Seq, room.width)...)
	}
	const longestUnfolded = 3
	search := func(i int) *trace.Search { return l.Attempts.At(i).Data.(*trace.Search) }
	var rows []ui.Row
	for i, n := 0, l.Attempts.Len(); i < n; {
		run, first := 1, search(i)
		for first.Result == trace.ResultMissing && i+run < n && search(i+run).Result == first.Result &&
			search(i+run).Rule == first.Rule && search(i+run).Owner == first.Owner {
			run++
		}
		if run <= longestUnfolded && n < room.height {
			run = 1
		}
		i += run
		row := s.attemptRow(search(i-1), run, room.width)
		row.Changed = l.Attempts.Seq(i-1) == s.Seq()
		rows = append(rows, row)
	}
	lines = append(lines, ui.Table([]ui.Column{{Min: 11}, {Min: 20}, {Min: 9}}, rows, room.width, room.height-1)...)
	if load := s.Trace().LoadOf(l.Object); load != nil && len(lines) < room.height {
		lines = append(lines, paragraph(linkChain(load), room.width)...)
	}
	return lines
}

func (s scene) attemptRow(a *trace.Search, run, width int) ui.Row {
	mark, style, result := ui.Muted.Of("·"), ui.Muted, ui.Muted.Of("missing")
	switch {
	case a.Result == trace.ResultFound:
		mark, style, result = ui.Good.Of("●"), ui.Plain, ui.Good.Of("found")
	case a.Result != trace.ResultMissing:
		mark, style, result = ui.Bad.Of("✗"), ui.Plain, ui.Bad.Of(text.Safe(cmp.Or(a.Detail, string(a.Result))))
	case run > 1:
		mark, result = ui.Muted.Of("+"), ui.Muted.Format("%d misses", run)
	}
	// The file's name is in the title, so the folder is what tells attempts apart.
	rule, where := style.Of(s.names.Rule(a.Rule, a.Owner)), style.Of(text.Safe(a.Path))
	const margins = 18
	if room := max(width-rule.Width()-margins, width/3); where.Width() > room {
		where = style.Of(ui.Tail(text.Safe(path.Dir(a.Path))+"/", room))
	}
	return ui.Row{Mark: mark, Cells: []ui.Line{rule, where, result}}
}

// linkChain follows symbolic links from the linker's name to the real file.
func linkChain(load *trace.Load) ui.Line {
	var chain []ui.Line
	for _, name := range slices.Concat([]string{load.LinkerName, load.Path}, load.Links) {
		if link := ui.Muted.Of(text.Base(name)); name != "" && (chain == nil || link.String() != chain[len(chain)-1].String()) {
			chain = append(chain, link)
		}
	}
	return when(len(chain) > 1, ui.Concat(ui.Space(2), ui.Join(ui.Muted.Of(" → "), chain...)))
}
