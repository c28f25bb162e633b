package views

import (
	"slices"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// definitionIndex takes in a trace's duplicate definitions as they arrive.
type definitionIndex struct {
	explain.Definitions
	seen int
}

func (x *definitionIndex) update(t *trace.Trace) {
	for all := t.OfKind(trace.KindDuplicates); x.seen < all.Len(); x.seen++ {
		x.Add(all.At(x.seen).Data.(*trace.Duplicates))
	}
}

func (d *Debugger) symbolsPane(s scene, inside area) *content {
	d.symbols.update(s.Trace())
	all := s.Bindings()
	n, at, home, edition := all.Len(), all.At, all.Len()-1, s.image()
	note := ui.Muted.Of(text.Count(n, "binding"))
	if d.view.Object == s.object {
		var asked []int
		for _, g := range s.Slots(s.object) {
			if g.Bound() && g.Bind.To != s.object {
				asked = append(asked, g.Seq)
			}
		}
		slices.Sort(asked)
		provided := s.Provided(s.object)
		n, home, edition = len(asked)+provided.Len(), max(len(asked)-1, 0), s.moment()
		note = ui.Concat(s.name(s.object), ui.Muted.Format(" asked %d, provided %d", len(asked), provided.Len()))
		at = func(i int) trace.Event {
			if i < len(asked) {
				return s.event(asked[i])
			}
			return provided.At(i - len(asked))
		}
	}
	bind := func(i int) *trace.Bind { return at(i).Data.(*trace.Bind) }
	empty := []string{"No symbol has been bound yet.", "Each name that one object needs and another provides will be listed here."}
	if isStatic(s.State) {
		empty = []string{noLoader}
	}
	return &content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "symbol", Min: min(max(inside.width/3, 16), 48)}, {Title: "asked by", Min: 12}, {Title: "provided by", Min: 13},
				{Title: "version", Min: 11, Spare: 1}, {Title: "type", Spare: 2}, {Title: "when", Spare: 3},
			},
			Len: n, Home: home, Moment: all.Last(), Edition: edition,
			Row: func(i int) ui.Row { return s.bindingRow(at(i)) },
			Text: func(i int) string {
				b := bind(i)
				return s.names.Symbol(b.Symbol) + " " + s.names.Object(b.From) + " " + s.provider(b).String() + " " +
					b.Version + " " + b.Type + " " + bindMode(b)
			},
		},
		empty: empty, note: note,
		below: func(i, height int) []ui.Line {
			return d.lookUpOrder(s, at(i), area{width: inside.width, height: height})
		},
		reserve: min(max(inside.height*2/5, 5), 12),
		open:    func(i int) { d.showEvent(s, at(i).Seq, d.scopeEntries(s, at(i))...) },
		breakAt: func(i int) Breakpoint { return s.breakpointFor(at(i)) },
	}
}

func bindMode(b *trace.Bind) string {
	switch {
	case b.Is(trace.BindFound):
		return "found"
	case b.FirstCall():
		return "lazy"
	}
	return "now"
}

func (s scene) provider(b *trace.Bind) ui.Line {
	if b.To == 0 {
		return ui.Muted.Of("nobody")
	}
	return s.name(b.To)
}

func (s scene) bindingRow(e trace.Event) ui.Row {
	b := e.Data.(*trace.Bind)
	mark := ui.Good.Of("●")
	if b.To == 0 {
		mark = ui.Muted.Of("○")
	}
	return ui.Row{Mark: mark, Changed: e.Seq == s.Seq(), Cells: []ui.Line{
		ui.Plain.Of(s.names.Symbol(b.Symbol)), s.name(b.From), s.provider(b),
		ui.Muted.Of(text.Safe(b.Version)), ui.Muted.Of(text.Safe(b.Type)), ui.Muted.Format("%s, #%d", bindMode(b), e.Seq),
	}}
}

// candidate is one object in the scope of a look-up.
type candidate struct {
	id      trace.ObjectID
	mark    ui.Line
	verdict ui.Line // empty when it has no such symbol
}

// candidates gives the scope as it was when a binding was made.
func (d *Debugger) candidates(e trace.Event) []candidate {
	b := e.Data.(*trace.Bind)
	scope := d.tl.Trace().At(e.Seq).Scope(b.From)
	if b.To != 0 && !slices.Contains(scope, b.To) {
		scope = append(scope, b.To)
	}
	shadowed := d.symbols.Shadowed(b, scope)
	all := make([]candidate, len(scope))
	for i, id := range scope {
		switch all[i].id = id; {
		case id == b.To && b.Is(trace.BindInferred):
			all[i].mark, all[i].verdict = ui.Good.Of("●"), (ui.Good | ui.Bold).Of("wins (inferred)")
		case id == b.To:
			all[i].mark, all[i].verdict = ui.Good.Of("●"), (ui.Good | ui.Bold).Of("wins")
		case slices.Contains(shadowed, id):
			all[i].mark, all[i].verdict = ui.Warn.Of("✗"), ui.Warn.Of("shadowed: it defines it too")
		}
	}
	return all
}

// lookUpOrder lists a binding's scope. If it is too long, the runs of objects
// without the symbol fold.
func (d *Debugger) lookUpOrder(s scene, e trace.Event, room area) []ui.Line {
	b, all := e.Data.(*trace.Bind), d.candidates(e)
	const margins = 7 // the rule's ends, and a separator
	about := facts(ui.Muted.Of(text.Safe(b.Type)), ui.Muted.Of("search order"))
	title := facts(ui.Plain.Of(s.names.Versioned(b.Symbol, b.Version)).Cut(room.width-margins-about.Width()), about)
	lines := []ui.Line{ui.Rule(title, room.width)}
	fold := len(all) >= room.height
	for i := 0; i < len(all); i++ {
		c, first := all[i], i
		if c.verdict != nil {
			lines = append(lines, ui.Concat(ui.Muted.Format(" %3d ", i+1), c.mark, ui.Space(1), s.name(c.id).With(ui.Bold), ui.Space(2), c.verdict))
			continue
		}
		for fold && i+1 < len(all) && all[i+1].verdict == nil {
			i++
		}
		lines = append(lines, ui.Concat(
			ui.Muted.Format(" %3d · %s", first+1, s.names.Object(c.id)),
			when(i > first, ui.Muted.Format(" and %d more", i-first))))
	}
	if b.To == 0 {
		lines = append(lines, ui.Muted.Of("       none of them defines it"))
	}
	return lines
}

func (d *Debugger) scopeEntries(s scene, e trace.Event) []entry {
	var entries []entry
	for i, c := range d.candidates(e) {
		entries = append(entries, entry{label: ui.Muted.Format("scope %d", i+1), value: ui.Join(ui.Space(2), s.name(c.id), c.verdict)})
	}
	return entries
}
