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
	current := trace.Subject(s.Event().Data)
	c := &content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Min: 13, Fill: true}, {Right: true, Spare: 1}},
			Len:     len(nodes), Moment: int(s.object), Edition: [...]any{s.image(), s.OfKind(trace.KindLoad).Len(), len(nodes)},
			Home: max(slices.IndexFunc(nodes, func(n trace.Node[trace.Object]) bool { return n.Item.ID == s.object }), 0),
			Row: func(i int) ui.Row {
				o := nodes[i].Item
				return ui.Row{
					Cells:   []ui.Line{ui.Concat(branches(nodes, i, min(inside.width/7, maxBranches)), s.name(o.ID)), s.slotCount(o)},
					Changed: o.ID == current,
				}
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
		reserve: min(inside.height/4, 8),
	}
	if len(nodes) > 0 {
		c.note = ui.Muted.Format("%d loaded", len(nodes))
	}
	if s.object != 0 && d.view.Object == s.object {
		c.note = ui.Accent.Of("pinned")
	}
	return c
}

// maxBranches is the deepest level that a tree indents for.
const maxBranches = 8

// branches draws the lines that lead to a node. Beyond a depth, only the nearest show.
func branches[T any](nodes []trace.Node[T], i, depth int) ui.Line {
	var drawn string
	for n := nodes[i]; n.Depth > 0 && depth > 0; n, depth = nodes[n.Parent], depth-1 {
		switch own := drawn == ""; {
		case own && n.Last:
			drawn = "└ "
		case own:
			drawn = "├ "
		case depth == 1 && n.Depth > 1:
			drawn = "┊ " + drawn
		case n.Last:
			drawn = "  " + drawn
		default:
			drawn = "│ " + drawn
		}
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
	lines := []ui.Line{ui.Rule(s.name(o.ID), width)}
	for _, line := range []ui.Line{
		ui.Muted.Of(s.names.Origin(s.State, o)),
		when(o.Role != trace.RoleVDSO, ui.Plain.Of(text.Safe(o.Path))),
		fact("base ", text.Hex(o.Base)),
		fact("state", stage),
		when(o.OpenCount > 0, fact("open ", text.Count(o.OpenCount, "time"))),
	} {
		if line != nil {
			lines = append(lines, paragraph(line, width)...)
		}
	}
	return lines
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
