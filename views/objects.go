package views

import (
	"path"
	"slices"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

func (d *Debugger) objectsBox() ui.Box {
	return ui.Box{Title: ui.Bold.Of("Objects"), Corner: ui.Muted.Of("bound")}
}

func (d *Debugger) objectTree(s scene, inside area) *content {
	nodes := s.Tree()
	current := s.changedObject()
	c := &content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Min: 1}},
			Len:     len(nodes), Moment: int(s.object), Edition: [...]any{s.image(), s.OfKind(trace.KindLoad).Len(), len(nodes)},
			Home: max(slices.IndexFunc(nodes, func(n trace.Node[trace.Object]) bool { return n.Item.ID == s.object }), 0),
			Row: func(i int) ui.Row {
				o := nodes[i].Item
				const margins = 2
				name, count := ui.Concat(branches(nodes, i, inside.width), s.name(o.ID)), s.slotCount(o)
				if name.Width()+1+count.Width() > inside.width-margins {
					count = nil
				}
				return ui.Row{Cells: []ui.Line{ui.Spread(name, count, inside.width-margins)}, Changed: o.ID == current}
			},
			Text: func(i int) string { return text.Safe(s.Trace().Path(nodes[i].Item.ID)) },
		},
		empty: []string{"Nothing is loaded yet."},
		moved: func(i int) {
			d.view.Object, d.view.Symbol = nodes[i].Item.ID, ""
			d.list(objectsPanel).Release()
			d.list(mainPanel).Release()
		},
		open:    func(i int) { d.showObject(s, nodes[i].Item.ID) },
		breakAt: func(i int) Breakpoint { return literalBreakpoint("init", path.Base(nodes[i].Item.Path)) },
		copy:    func(i int) string { return text.Safe(nodes[i].Item.Path) },
		below:   func(i, _ int) []ui.Line { return s.objectFacts(nodes[i].Item, inside.width) },
	}
	if inside.height >= 20 {
		c.reserve = 6
	}
	if len(nodes) > 0 {
		c.note = ui.Muted.Format("%d loaded", len(nodes))
	}
	if s.object != 0 && d.view.Object == s.object {
		c.note = ui.Accent.Of("pinned")
	}
	return c
}

// branches draws the lines that lead to a node in a list of some width. Of a
// deep one, only the nearest show.
func branches[T any](nodes []trace.Node[T], i, width int) ui.Line {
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

func (s scene) slotCount(o trace.Object) ui.Line {
	bound, total := s.SlotCount(o.ID)
	if total == 0 {
		return nil
	}
	if bound == total {
		return ui.Muted.Format("%d/%d", bound, total)
	}
	return ui.Concat(ui.Plain.Format("%d", bound), ui.Muted.Format("/%d", total))
}

func (s scene) objectFacts(o trace.Object, width int) []ui.Line {
	stage := "mapped"
	switch {
	case o.Finalized != trace.None:
		stage = "finalized"
	case o.Initialized != trace.None:
		stage = "initialized"
	case o.Relocated != trace.None:
		stage = "relocated"
	}
	lines := []ui.Line{
		ui.Muted.Of(s.names.Origin(s.State, o)),
		ui.Muted.Of(stage),
		fact("base", text.Hex(o.Base)),
	}
	if o.OpenCount > 0 {
		lines[1] = facts(lines[1], ui.Muted.Format("%d open", o.OpenCount))
	}
	if o.Role != trace.RoleVDSO {
		lines = slices.Insert(lines, 0, ui.Plain.Of(ui.Tail(text.Safe(path.Dir(o.Path)), width-2)))
	}
	return append([]ui.Line{ui.Rule(s.name(o.ID), width)}, ui.Indent(lines...)...)
}

// showObject opens an object's Load event, with the rest of its life so far.
func (d *Debugger) showObject(s scene, id trace.ObjectID) {
	o, _ := s.Object(id)
	var life []entry
	for _, seq := range []int{o.Relocated, o.Initialized, o.Finalized} {
		if seq != trace.None {
			life = append(life, d.eventEntry(s, "go to", seq))
		}
	}
	for _, pane := range []Pane{Maps, GOT, Symbols} {
		life = append(life, entry{label: ui.Muted.Of("show"), value: ui.Plain.Of("its " + pane.String()), open: func() { d.visit(pane, id) }})
	}
	d.showEvent(s, o.Loaded, life...)
	d.topSheet().title = s.names.Object(id)
}
