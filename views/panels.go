package views

import (
	"cmp"

	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// panel is a pane with its selection and filter, and its latest content.
type panel struct {
	pane    pane.Pane
	list    ui.List
	content *pane.Content
	scene   pane.Scene // that the content is for,
	edition int        // and the panels' edition then
}

func (p *panel) selected() (int, bool) { return p.list.Selected(p.content.Rows) }

// ofSelected asks about a panel's selected row, and gives none if there is no row or no answer.
func ofSelected[T any](p *panel, ask func(row int) T, none T) T {
	if row, ok := p.selected(); ok && ask != nil {
		return ask(row)
	}
	return none
}

// panels knows what each region of the screen shows.
type panels struct {
	runner *runner
	host   pane.Host

	width, height int
	alone         bool // the main panel is all that is drawn
	view          pane.View
	focus         region
	mangled       bool

	byID    map[pane.ID]*panel
	sheets  []*panel // the last is on top
	edition int      // changes whenever a pane's own state may have
}

// The panes that have no tab.
const objectsPane, logPane, walkPane pane.ID = "Objects", "Events", "Look-up"

// reset makes fresh panes, for a new run.
func (ps *panels) reset() {
	ps.view.Object, ps.byID = 0, map[pane.ID]*panel{
		objectsPane: {pane: pane.Objects{}}, logPane: {pane: &pane.Log{Breakpoints: &ps.runner.breakpoints}}, walkPane: {pane: pane.Walk{}},
	}
	for _, id := range pane.IDs() {
		ps.byID[id] = &panel{pane: id.New()}
	}
}

// show sets the view, and forgets the user's selections and filters.
func (ps *panels) show(v pane.View) {
	ps.view, ps.focus, ps.sheets = v, mainRegion, nil
	for _, p := range ps.byID {
		p.list = ui.List{}
	}
}

func (ps *panels) pick(id pane.ID) { ps.view.Pane, ps.focus = id, mainRegion }

func (ps *panels) layout() layout {
	l := layout{width: ps.width, height: ps.height, alone: ps.alone, zoom: ps.view.Zoom, focus: ps.focus}
	l.tabsApart = l.height >= minHeightForTabs && namedTabsWidth() > l.area(mainRegion).width-4 && namedTabsWidth() < l.width
	return l
}

// area gives where a region is drawn. It is empty for one that is hidden.
func (ps *panels) area(r region) area {
	if r == sheetRegion {
		return ps.layout().sheet(ps.panel(r).content.Len)
	}
	return ps.layout().area(r)
}

func (ps *panels) scene() pane.Scene {
	tl := ps.runner.tl
	s := pane.Scene{
		State: tl.State(), Timeline: tl, Names: text.Printer{Trace: tl.Trace(), Mangled: ps.mangled}, Host: ps.host,
		View: ps.view, Typing: ps.runner.typing, Alone: ps.alone,
	}
	s.Follow()
	return s
}

// sceneIn gives the scene with the size of a region. A sheet may grow to all that it gets.
func (ps *panels) sceneIn(r region) pane.Scene {
	s, inside := ps.scene(), ps.layout().area(r).inside()
	s.Width, s.Height = inside.width, inside.height
	return s
}

// panel gives what a region shows, with its content up to date.
func (ps *panels) panel(r region) *panel {
	s := ps.sceneIn(r)
	ids := map[region]pane.ID{objectsRegion: objectsPane, mainRegion: s.Pane, logRegion: logPane}
	if ps.view.Walk != 0 {
		ids[mainRegion] = walkPane
	}
	p := cmp.Or(ps.byID[ids[r]], ps.sheet())
	s.Filtered = p.list.Query() != ""
	if p.scene != s || p.edition != ps.edition {
		p.content, p.scene, p.edition = p.pane.Content(s), s, ps.edition
		if p.content.Len == 0 && r == mainRegion && s.Pane != pane.Output {
			p.content.Empty = append(p.content.Empty, s.BlindSpots()...)
		}
	}
	return p
}

// active gives the region that takes the keys.
func (ps *panels) active() region {
	switch {
	case ps.sheet() != nil:
		return sheetRegion
	case ps.focus == logRegion && ps.area(logRegion).height == 0:
		return mainRegion
	}
	return ps.focus
}

// sheet gives the panel of the top sheet, or nil.
func (ps *panels) sheet() *panel {
	if len(ps.sheets) == 0 {
		return nil
	}
	return ps.sheets[len(ps.sheets)-1]
}

// topSheet gives the top sheet, or an empty one.
func (ps *panels) topSheet() *pane.Sheet {
	if p := ps.sheet(); p != nil {
		return p.pane.(*pane.Sheet)
	}
	return new(pane.Sheet)
}

func (ps *panels) openSheet(s *pane.Sheet) { ps.sheets = append(ps.sheets, &panel{pane: s}) }
func (ps *panels) closeSheet()             { ps.sheets = ps.sheets[:len(ps.sheets)-1] }
func (ps *panels) closeSheets()            { ps.sheets = nil }
