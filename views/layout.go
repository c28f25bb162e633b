package views

import "ldtui/views/ui"

// area is a rectangle of cells.
type area struct{ x, y, width, height int }

func (a area) holds(x, y int) bool {
	return x >= a.x && x < a.x+a.width && y >= a.y && y < a.y+a.height
}

func (a area) inside() area { return area{a.x + 1, a.y + 1, max(a.width-2, 0), max(a.height-2, 0)} }

// Below these sizes, parts of the screen give way to the main panel.
const (
	minWidthForObjects = 64
	minHeightForLog    = 13
	minHeightForChrome = 8
	minWidthForTimes   = 100
)

// roomy is the least width at which a pane spells things out in full.
const roomy = 80

const maxSheetWidth = 104

// body gives the area between the header and the footer.
func (d *Debugger) body() area {
	header, footer := 1, 3
	if d.height < minHeightForChrome {
		footer = 1
	}
	return area{0, header, d.width, max(d.height-header-footer, 0)}
}

// area gives where a panel is drawn. It is empty for one that is hidden.
func (d *Debugger) area(p panel) area {
	body := d.body()
	if d.alone && p == mainPanel {
		return area{0, 0, d.width, d.height}
	}
	if p == sheetPanel {
		width := min(d.sheetWidth()+2, body.width)
		height := min(d.content(p).Len+2, body.height)
		return area{(body.width - width) / 2, body.y + (body.height-height)/2, width, height}
	}
	treeWidth, logHeight := min(max(d.width*2/7, 24), 48), min(max(body.height/4, 5), 14)
	if d.view.Zoom || d.width < minWidthForObjects {
		treeWidth = 0
		if d.focus == objectsPanel {
			treeWidth = d.width
		}
	}
	switch {
	case d.view.Zoom && d.focus == logPanel:
		logHeight = body.height
	case d.view.Zoom, body.height < minHeightForLog:
		logHeight = 0
	}
	return [...]area{
		objectsPanel: {0, body.y, treeWidth, body.height - logHeight},
		mainPanel:    {treeWidth, body.y, d.width - treeWidth, body.height - logHeight},
		logPanel:     {0, body.y + body.height - logHeight, d.width, logHeight},
	}[p]
}

func (d *Debugger) inside(p panel) area { return d.area(p).inside() }

func (d *Debugger) sheetWidth() int { return max(min(d.width-2, maxSheetWidth), 0) }

// Draw implements [Screen].
func (d *Debugger) Draw(width, height int) []ui.Line {
	d.width, d.height, d.alone = max(width, 0), max(height, 0), false
	s := d.scene()
	draw := func(p panel, box ui.Box) []ui.Line {
		a := d.area(p)
		return d.drawPanel(p, box, a.width, a.height)
	}
	body := append(
		ui.Beside(draw(objectsPanel, d.objectsBox()), draw(mainPanel, d.mainBox(s))),
		draw(logPanel, d.logBox())...)
	if len(d.sheets) > 0 {
		a := d.area(sheetPanel)
		body = ui.Overlay(body, draw(sheetPanel, ui.Box{Title: ui.Bold.Of(d.topSheet().title)}), a.x, a.y-d.body().y)
	}
	lines := append([]ui.Line{d.header(s)}, body...)
	return ui.Block(append(lines, d.footer(s, d.height-len(lines))...), width, height)
}

// DrawPane gives the main panel alone, under a title in place of its tabs, for a
// host that shows several debuggers side by side.
func (d *Debugger) DrawPane(title ui.Line, width, height int) []ui.Line {
	d.width, d.height, d.alone = max(width, 0), max(height, 0), true
	return ui.Block(d.drawPanel(mainPanel, ui.Box{Title: title}, width, height), width, height)
}

func (d *Debugger) mainBox(s scene) ui.Box {
	return ui.Box{
		Title:  ui.Concat(d.tabs(s)...),
		Corner: when(d.view.Pane == 0, ui.Muted.Of("following")),
	}
}

// tabs gives a caption for each pane, as full as the width allows.
func (d *Debugger) tabs(s scene) []ui.Line {
	var tabs []ui.Line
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
		for p := Maps; p <= Output; p++ {
			format, style := form.other, ui.Muted
			switch {
			case p == s.pane:
				format, style = form.current, ui.Accent|ui.Bold
			case p == Findings && s.Failures().Len() > 0:
				style = ui.Bad
			case p == Output && len(d.tl.Output()) > 0:
				style = ui.Plain
			}
			tabs = append(tabs, ui.Concat(style.Format(format, int(p), p), when(p < Output, ui.Space(form.gap))))
		}
		if ui.Concat(tabs...).Width() <= d.inside(mainPanel).width-2 {
			break
		}
	}
	return tabs
}
