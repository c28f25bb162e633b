package pane

import (
	"cmp"
	"fmt"
	"slices"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/trace/words"
	"ldtui/views/breakpoint"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Symbols shows each binding, and the scope that it was looked up in.
const Symbols ID = "Symbols"

type symbolsPane struct {
	definitions explain.Definitions
	seen        int // how many Duplicates events they hold
}

func (p *symbolsPane) Content(s Scene) *Content {
	for all := s.Trace().OfKind(trace.KindDuplicates); p.seen < all.Len(); p.seen++ {
		p.definitions.Add(all.At(p.seen).Data.(*trace.Duplicates))
	}
	all := s.Bindings()
	n, at, home, edition := all.Len(), all.At, all.Len()-1, s.program()
	note := ui.Muted.Of(words.Count(n, "binding"))
	if s.View.Object == s.Subject {
		var asked []int
		for _, g := range s.Slots(s.Subject) {
			if g.Bound() && g.Bind.To != s.Subject {
				asked = append(asked, g.Seq)
			}
		}
		slices.Sort(asked)
		provided := s.Provided(s.Subject)
		n, home, edition = len(asked)+provided.Len(), max(len(asked)-1, 0), s.moment()
		note = s.name(s.Subject) + ui.Muted.Format(" asked %d, provided %d", len(asked), provided.Len())
		at = func(i int) trace.Event {
			if i < len(asked) {
				return s.event(asked[i])
			}
			return provided.At(i - len(asked))
		}
	}
	return &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "symbol", Min: min(max(s.Width/3, 16), 48)}, {Title: "asked by", Min: 12}, {Title: "provided by", Min: 13},
				{Title: "version", Min: 11, Drop: 1}, {Title: "type", Min: 9, Drop: 2}, {Title: "when", Min: 12, Drop: 3},
			},
			Len: n, Home: home, Moment: all.Last(), Edition: edition,
			Row: func(i int) ui.Row { return bindingRow(s, at(i)) },
			Text: func(i int) string {
				b := at(i).Data.(*trace.Bind)
				return s.Names.Symbol(b.Symbol) + " " + s.Names.Object(b.From) + " " + s.Names.Object(b.To) + " " +
					b.Version + " " + b.Type + " " + bindMode(b)
			},
		},
		Empty: s.unlessStatic("No symbol has been bound yet.",
			"Each name that one object needs and another provides will be listed here."),
		Note:    note,
		Below:   func(i, height int) []string { return p.lookUpOrder(s, at(i), height) },
		Reserve: min(max(s.Height*2/5, 5), 12),
		Open:    func(i int) { p.showBinding(s, at(i)) },
		Hints:   []string{WalkKey},
		EventAt: func(i int) int { return at(i).Seq },
		BreakAt: func(i int) breakpoint.Breakpoint { return breakpoint.For(s.Trace(), at(i)) },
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

func bindingRow(s Scene, e trace.Event) ui.Row {
	b := e.Data.(*trace.Bind)
	return ui.Row{Mark: bindingMark(b), Changed: e.Seq == s.Seq(), Cells: []string{
		s.Names.Symbol(b.Symbol), s.name(b.From), cmp.Or(ui.When(b.To != 0, s.name(b.To)), ui.Muted.Of("nobody")),
		ui.Muted.Of(text.Safe(b.Version)), ui.Muted.Of(text.Safe(b.Type)),
		ui.Muted.Of(bindMode(b)+", ") + s.number(e.Seq),
	}}
}

// candidate is one object in the scope of a look-up.
type candidate struct {
	id      trace.ObjectID
	mark    string
	verdict string // empty when it has no such symbol
}

// candidates gives the scope as it was when a binding was made.
func (p *symbolsPane) candidates(s Scene, e trace.Event) []candidate {
	b := e.Data.(*trace.Bind)
	scope := s.Trace().At(e.Seq).Scope(b.From)
	if b.To != 0 && !slices.Contains(scope, b.To) {
		scope = append(scope, b.To)
	}
	shadowed := p.definitions.Shadowed(b, scope)
	all := make([]candidate, len(scope))
	for i, id := range scope {
		all[i].id = id
		switch {
		case id == b.To:
			all[i].mark, all[i].verdict = markDone.String(), (ui.Good | ui.Bold).Of("wins"+ui.When(b.Is(trace.BindInferred), " (inferred)"))
		case slices.Contains(shadowed, id):
			all[i].mark, all[i].verdict = markShadowed.String(), ui.Warn.Of("shadowed: it defines it too")
		}
	}
	return all
}

// lookUpOrder lists a binding's scope. If it is too long, the runs of objects
// without the symbol fold.
func (p *symbolsPane) lookUpOrder(s Scene, e trace.Event, height int) []string {
	b, all := e.Data.(*trace.Bind), p.candidates(s, e)
	const margins = 7 // the rule's ends, and a separator
	about := facts(ui.Muted.Of(text.Safe(b.Type)), ui.Muted.Of("search order"))
	title := facts(ui.Cut(s.Names.Versioned(b.Symbol, b.Version), s.Width-margins-ui.Width(about)), about)
	lines := []string{ui.Rule(title, s.Width)}
	fold := len(all) >= height
	for i := 0; i < len(all); i++ {
		c, first := all[i], i
		if c.verdict != "" {
			lines = append(lines, ui.Muted.Format(" %3d ", i+1)+c.mark+" "+ui.Bold.Under(s.name(c.id))+"  "+c.verdict)
			continue
		}
		for fold && i+1 < len(all) && all[i+1].verdict == "" {
			i++
		}
		more := ui.When(i > first, fmt.Sprintf(" and %d more", i-first))
		lines = append(lines, ui.Muted.Format(" %3d · %s%s", first+1, s.Names.Object(c.id), more))
	}
	if b.To == 0 {
		lines = append(lines, ui.Muted.Of("       none of them defines it"))
	}
	return lines
}

// showBinding puts the scope last, since it may have hundreds of objects.
func (p *symbolsPane) showBinding(s Scene, e trace.Event) {
	sheet := eventSheet(s, e.Seq)
	for i, c := range p.candidates(s, e) {
		sheet.Entries = append(sheet.Entries, Entry{Label: ui.Muted.Format("scope %d", i+1), Value: ui.Join("  ", s.name(c.id), c.verdict)})
	}
	s.Host.Open(sheet)
}
