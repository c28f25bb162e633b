package views

import (
	"strings"

	"charm.land/lipgloss/v2"

	"ldtui/views/pane"
	"ldtui/views/ui"
)

// frames draws the panels in their captioned boxes.
type frames struct{ panels *panels }

func (f frames) draw() string {
	s := f.panels.scene()
	objects := ui.Box{Title: ui.Bold.Of("Objects"), Corner: ui.Muted.Of("bound")}
	main := ui.Box{Title: strings.Join(f.tabs(), ""), Corner: ui.When(s.View.Pane == "", ui.Muted.Of("following"))}
	body := ui.Stack(ui.Beside(f.frame(objectsRegion, objects), f.frame(mainRegion, main)), f.frame(logRegion, f.logBox(s)))
	if f.panels.sheet() == nil {
		return body
	}
	sheet, at := f.frame(sheetRegion, ui.Box{Title: ui.Bold.Of(f.panels.topSheet().Title)}), f.panels.area(sheetRegion)
	return ui.Overlay(body, sheet, at.x, at.y-f.panels.layout().body().y)
}

func (f frames) frame(r region, box ui.Box) string {
	a := f.panels.area(r)
	if a.width == 0 || a.height == 0 {
		return ""
	}
	p := f.panels.panel(r)
	box.Focused, box.Note = f.panels.active() == r || f.panels.alone, p.content.Note
	lines := p.content.Draw(&p.list, a.width-2, a.height-2, box.Focused)
	p.list.Caption(p.content.Rows, &box)
	if r == logRegion && p.list.Query() == "" {
		box.Count = "" // its rows are not the events' numbers
	}
	return box.Draw(lines, a.width, a.height)
}

func (f frames) logBox(s pane.Scene) ui.Box {
	tl := s.Timeline
	position := ui.Meter(tl.Cursor(), tl.Head(), min(f.panels.width/4, 48), ui.Muted)
	title := ui.Bold.Of("Events") + ui.When(tl.Chosen() != 0, ui.Accent.Format(" of pid %d", tl.Chosen()))
	return ui.Box{Title: title, Corner: ui.When(!tl.Alive() || tl.Cursor() < tl.Head(), position)}
}

// tabs gives a caption for each pane, as full as the width allows.
func (f frames) tabs() (tabs []string) {
	s, ids := f.panels.sceneIn(mainRegion), pane.IDs()
	for _, form := range []struct {
		current, other string
		gap            int
	}{
		{"[%[1]d %[2]s]", "%[1]d %[2]s", 2},
		{"[%[1]d %[2]s]", "%[1]d %[2]s", 1},
		{"[%[2]s]", "%[2]s", 1},
		{"[%[1]d %[2]s]", "%[1]d", 1},
	} {
		tabs = nil
		for i, id := range ids {
			format, style := form.other, ui.Muted
			if id == s.Pane {
				format, style = form.current, ui.Accent|ui.Bold
			} else if tabbed, ok := f.panels.tabs[id].pane.(pane.Tabbed); ok {
				style = tabbed.TabStyle(s)
			}
			tabs = append(tabs, style.Format(format, i+1, id)+ui.When(i < len(ids)-1, ui.Space(form.gap)))
		}
		if lipgloss.Width(strings.Join(tabs, "")) <= s.Width-2 {
			break
		}
	}
	return tabs
}
