package views

import (
	"strings"

	"ldtui/views/pane"
	"ldtui/views/ui"
)

// frames draws the panels in their captioned boxes.
type frames struct{ panels *panels }

func (f frames) draw() string {
	s := f.panels.scene()
	objects := ui.Box{Title: ui.Bold.Of("Objects"), Corner: ui.Muted.Of("bound")}
	tabs, _ := f.tabs()
	main := ui.Box{Title: strings.Join(tabs, ""), Corner: ui.When(s.View.Pane == "", ui.Muted.Of("following"))}
	var tabLine string
	if f.panels.layout().tabsApart {
		tabLine, main.Title = " "+main.Title+"\n", ui.Bold.Of(string(s.Pane))
	}
	body := ui.Stack(ui.Beside(f.frame(objectsRegion, objects), f.frame(mainRegion, main)), f.frame(logRegion, f.logBox(s)))
	if f.panels.sheet() == nil {
		return tabLine + body
	}
	sheet, at := f.frame(sheetRegion, ui.Box{Title: ui.Bold.Of(f.panels.topSheet().Title)}), f.panels.area(sheetRegion)
	return tabLine + ui.Overlay(body, sheet, at.x, at.y-f.panels.layout().body().y)
}

func (f frames) frame(r region, box ui.Box) string {
	a := f.panels.area(r)
	if a.width == 0 || a.height == 0 {
		return ""
	}
	p := f.panels.panel(r)
	box.Focused = f.panels.active() == r || f.panels.alone
	return p.content.Frame(&p.list, box, a.width, a.height)
}

func (f frames) logBox(s pane.Scene) ui.Box {
	tl := s.Timeline
	done, all := tl.Cursor(), tl.Head()
	if tl.Chosen() != 0 {
		own := tl.Newest().For(tl.Chosen()).Events()
		done, all = own.Index(tl.Cursor()), own.Len()-1
	}
	position := ui.Meter(done, all, min(f.panels.width/4, 48), ui.Muted)
	title := ui.Bold.Of("Events") + ui.When(tl.Chosen() != 0, ui.Accent.Format(" of pid %d", tl.Chosen()))
	return ui.Box{Title: title, Corner: ui.When(!tl.Alive() || tl.Cursor() < tl.Head(), position)}
}

// namedTabsWidth is the least in which every tab has its number and name.
func namedTabsWidth() int {
	width := len("[]") - 1
	for _, id := range pane.IDs() {
		width += len("1 ") + len(id) + 1
	}
	return width
}

// tabs gives a caption for each pane, as full as there is room for, and where the first is.
func (f frames) tabs() (tabs []string, at area) {
	s, ids, main := f.panels.sceneIn(mainRegion), pane.IDs(), f.panels.area(mainRegion)
	at = area{main.x + 2, main.y, main.width - 4, 1}
	if f.panels.layout().tabsApart {
		at = area{1, main.y - 1, f.panels.width - 1, 1}
	}
	gap := ui.Space(min(max((at.width-namedTabsWidth())/len(ids), 0)+1, 2))
	for i, id := range ids {
		style := ui.Muted
		if tabbed, ok := f.panels.byID[id].pane.(pane.Tabbed); ok {
			style = tabbed.TabStyle(s)
		}
		caption := style.Format("%d", i+1)
		if id == s.Pane {
			caption = (ui.Accent | ui.Bold).Format("[%d %s]", i+1, id)
		} else if at.width >= namedTabsWidth() {
			caption = ui.Accent.Format("%d ", i+1) + style.Of(string(id))
		}
		tabs = append(tabs, caption+ui.When(i < len(ids)-1, gap))
	}
	return tabs, at
}
