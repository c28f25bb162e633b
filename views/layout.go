package views

// region is a part of the screen that can have the focus.
type region int

const (
	objectsRegion region = iota
	mainRegion
	logRegion
	sheetRegion
)

// area is a rectangle of cells.
type area struct{ x, y, width, height int }

func (a area) holds(x, y int) bool {
	return x >= a.x && x < a.x+a.width && y >= a.y && y < a.y+a.height
}

func (a area) inside() area { return area{a.x + 1, a.y + 1, max(a.width-2, 0), max(a.height-2, 0)} }

// Below these sizes, parts of the screen give way to the main panel.
const (
	minWidthForObjects   = 64
	minHeightForTabs     = 20
	minHeightForLog      = 13
	minHeightForSentence = 8
)

const maxSheetWidth = 106

// layout shares the screen out among the regions.
type layout struct {
	width, height int
	alone, zoom   bool
	tabsApart     bool // they have a line of their own, under the header
	focus         region
}

// body gives the area between the header and the footer.
func (l layout) body() area {
	header, footer := 1, 3
	if l.tabsApart {
		header++
	}
	if l.height < minHeightForSentence {
		footer = 1
	}
	return area{0, header, l.width, max(l.height-header-footer, 0)}
}

// sheet centres a sheet of some rows.
func (l layout) sheet(rows int) area {
	body := l.body()
	width, height := min(maxSheetWidth, body.width), min(rows+2, body.height)
	return area{(body.width - width) / 2, body.y + (body.height-height)/2, width, height}
}

func (l layout) area(r region) area {
	if l.alone && r == mainRegion {
		return area{0, 0, l.width, l.height}
	}
	body := l.body()
	treeWidth, logHeight := min(max(l.width*2/7, 24), 48), min(max(body.height/4, 5), 14)
	if l.zoom || l.width < minWidthForObjects {
		treeWidth = 0
		if l.focus == objectsRegion {
			treeWidth = l.width
		}
	}
	switch {
	case l.zoom && l.focus == logRegion:
		logHeight = body.height
	case l.zoom, body.height < minHeightForLog:
		logHeight = 0
	}
	return [...]area{
		objectsRegion: {0, body.y, treeWidth, body.height - logHeight},
		mainRegion:    {treeWidth, body.y, l.width - treeWidth, body.height - logHeight},
		logRegion:     {0, body.y + body.height - logHeight, l.width, logHeight},
		sheetRegion:   l.sheet(body.height),
	}[r]
}
