package pane

import (
	"fmt"
	"path"
	"slices"

	"ldtui/trace"
	"ldtui/views/breakpoint"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Objects is the pane that shows what is loaded, each below the object that asked for it.
type Objects struct{}

// Content implements [Pane].
func (Objects) Content(s Scene) *Content {
	nodes := s.Tree()
	current := s.changedObject()
	c := &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Min: 1}},
			Len:     len(nodes), Moment: int(s.Subject), Edition: [...]any{s.program(), s.OfKind(trace.KindLoad).Len(), len(nodes)},
			Home: max(slices.IndexFunc(nodes, func(n trace.Node[trace.Object]) bool { return n.Item.ID == s.Subject }), 0),
			Row: func(i int) ui.Row {
				o := nodes[i].Item
				const margins = 2
				name, count := branches(nodes, i, s.Width)+s.name(o.ID), slotCount(s, o)
				if _, stale := s.Stale(o.ID); stale != nil {
					count = ui.Warn.Of("stale")
				}
				if ui.Width(name)+1+ui.Width(count) > s.Width-margins {
					count = ""
				}
				return ui.Row{Cells: []string{ui.Spread(name, count, s.Width-margins)}, Changed: o.ID == current}
			},
			Text: func(i int) string { return text.Safe(s.Trace().Path(nodes[i].Item.ID)) },
		},
		Empty:   []string{"Nothing is loaded yet."},
		Note:    ui.When(len(nodes) > 0, ui.Muted.Format("%d loaded", len(nodes))),
		Moved:   func(i int) { s.Host.Pin(nodes[i].Item.ID) },
		Open:    func(i int) { showObject(s, nodes[i].Item.ID) },
		BreakAt: func(i int) breakpoint.Breakpoint { return breakpoint.Literal("init", path.Base(nodes[i].Item.Path)) },
		Copy:    func(i int) string { return text.Safe(nodes[i].Item.Path) },
		Below:   func(i, _ int) []string { return objectFacts(s, nodes[i].Item) },
	}
	if s.Height >= 20 {
		c.Reserve = 6
	}
	if s.Subject != 0 && s.View.Object == s.Subject {
		c.Note = ui.Accent.Of("pinned")
	}
	return c
}

// branches draws the lines that lead to a node in a list of some width. Of a
// deep one, only the nearest show.
func branches[T any](nodes []trace.Node[T], i, width int) string {
	drawn, gap, depth := "", " ", min(width/6, 8)
	if width < 32 {
		gap = ""
	}
	for n := nodes[i]; n.Depth > 0 && depth > 0; n, depth = nodes[n.Parent], depth-1 {
		glyph := "│"
		switch own := drawn == ""; {
		case own && n.Last:
			glyph = "└"
		case own:
			glyph = "├"
		case depth == 1 && n.Depth > 1:
			glyph = "┊"
		case n.Last:
			glyph = " "
		}
		drawn = glyph + gap + drawn
	}
	return ui.Border.Of(drawn)
}

func slotCount(s Scene, o trace.Object) string {
	bound, total := s.SlotCount(o.ID)
	style := ui.Plain
	if bound == total {
		style = ui.Muted
	}
	return ui.When(total > 0, style.Format("%d", bound)+ui.Muted.Format("/%d", total))
}

// objectStatus says how far an object has come, and what that means.
func objectStatus(o trace.Object) (status, meaning string) {
	switch {
	case o.Unloaded != trace.None:
		return "unloaded", "It is gone from memory."
	case o.Role == trace.RoleVDSO:
		return "mapped", "The kernel provides it ready to run."
	case o.Finalized != trace.None:
		return "finalized", "Its finalizers have been called."
	case o.Initialized != trace.None:
		return "initialized", "Its addresses are filled in, and its initializers have been called."
	case o.Relocated != trace.None:
		return "relocated", "Its addresses are filled in, so its code can run."
	}
	return "mapped", "The loader has not been seen to relocate it."
}

func objectFacts(s Scene, o trace.Object) []string {
	status, _ := objectStatus(o)
	lines := []string{
		ui.Muted.Of(s.Names.Origin(s.State, o)),
		ui.Muted.Of(status),
		fact("base", text.Hex(o.Base)),
	}
	if _, stale := s.Stale(o.ID); stale != nil {
		lines[0] = ui.Warn.Of(stale.Fate())
	}
	if o.OpenCount > 0 {
		lines[1] = facts(lines[1], ui.Muted.Format("%d open", o.OpenCount))
	}
	if o.Role != trace.RoleVDSO {
		lines = slices.Insert(lines, 0, ui.Tail(text.Safe(path.Dir(o.Path)), s.Width-2))
	}
	return append([]string{ui.Rule(s.name(o.ID), s.Width)}, ui.Indent(lines...)...)
}

// showObject opens an object's Load event, with the rest of its life so far.
func showObject(s Scene, id trace.ObjectID) {
	o, _ := s.Object(id)
	var life []Entry
	for _, seq := range []int{o.Relocated, o.Initialized, o.Finalized} {
		if seq != trace.None {
			life = append(life, eventEntry(s, "go to", seq))
		}
	}
	for _, pane := range []ID{Maps, GOT, Symbols} {
		life = append(life, Entry{Label: ui.Muted.Of("show"), Value: "its " + string(pane), Open: func() { s.Host.Visit(pane, id) }})
	}
	sheet := eventSheet(s, o.Loaded, life...)
	status, meaning := objectStatus(o)
	sheet.Title = s.Names.Object(id)
	sheet.Entries[0].Value = fmt.Sprintf("%s is %s. %s", sheet.Title, status, meaning)
	s.Host.Open(sheet)
}
