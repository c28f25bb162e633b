package pane

import (
	"cmp"
	"math"
	"slices"
	"time"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Time shows what each object cost.
const Time ID = "Time"

type timePane struct{ order timeOrder }

// The kinds of work that make an object ready, in order.
const (
	searchWork = iota
	mapWork
	relocateWork
	initWork
	kindsOfWork
)

var works = [kindsOfWork]struct {
	name, glyph string
	style       ui.Style
}{{"search", "░", ui.Warn}, {"map", "▒", ui.Accent}, {"relocate", "▓", ui.Good}, {"init", "█", ui.Hue(1)}}

// timeOrder is how the Time pane sorts: by arrival, by total, or by one kind of work.
type timeOrder int

const (
	byArrival timeOrder = iota
	byTotal
	byWork
	timeOrders = byWork + kindsOfWork
)

func (o timeOrder) String() string {
	if o >= byWork {
		return works[o-byWork].name + " time"
	}
	return [...]string{"load order", "total time"}[o]
}

func (p *timePane) Keys(Scene) ui.KeyMap {
	return ui.KeyMap{ui.Bind("o", "sort", "sort the Time pane another way", func() { p.order = (p.order + 1) % timeOrders })}
}

// interval is a stretch of the run's time.
type interval struct{ start, length time.Duration }

// cost is when an object's work was done.
type cost struct {
	trace.Object
	work [kindsOfWork]interval
}

func costOf(s Scene, o trace.Object) cost {
	c, t := cost{Object: o}, o.Times
	loaded := s.event(o.Loaded).Time
	c.work[searchWork], c.work[mapWork] = interval{loaded - t.Map - t.Search, t.Search}, interval{loaded - t.Map, t.Map}
	if o.Relocated != trace.None {
		c.work[relocateWork] = interval{s.event(o.Relocated).Time - t.Relocate, t.Relocate}
	}
	if o.Initialized != trace.None {
		c.work[initWork] = interval{s.event(o.Initialized).Time, t.Init}
	}
	return c
}

// maxUnloaded is how many of the objects that have gone keep their row.
const maxUnloaded = 200

func timedObjects(s Scene) []trace.Object {
	objects, gone := s.Objects(), s.OfKind(trace.KindUnload)
	for i := max(gone.Len()-maxUnloaded, 0); i < gone.Len(); i++ {
		if o, ok := s.Object(trace.Subject(gone.At(i).Data)); ok {
			objects = append(objects, o)
		}
	}
	slices.SortFunc(objects, func(a, b trace.Object) int { return a.Loaded - b.Loaded })
	return objects
}

func (c cost) weight(order timeOrder) time.Duration {
	if order >= byWork {
		return c.work[order-byWork].length
	}
	return c.Times.Total()
}

// cutIdleTime moves all the work together from time zero, and gives its end. Otherwise
// a dlopen an hour in would squeeze the start-up to nothing.
func cutIdleTime(costs []cost) (end time.Duration) {
	var all []*interval
	for i := range costs {
		for j, w := range costs[i].work {
			if w.length > 0 {
				all = append(all, &costs[i].work[j])
			}
		}
	}
	slices.SortFunc(all, func(a, b *interval) int { return cmp.Compare(a.start, b.start) })
	idle := time.Duration(math.MinInt64)
	for _, w := range all {
		idle = max(idle, w.start-end)
		w.start -= idle
		end = max(end, w.start+w.length)
	}
	return end
}

func (p *timePane) Content(s Scene) *Content {
	var costs []cost
	var longest time.Duration
	for _, o := range timedObjects(s) {
		costs, longest = append(costs, costOf(s, o)), max(longest, o.Times.Total())
	}
	order, busy := p.order, cutIdleTime(costs)
	home := max(slices.IndexFunc(costs, func(c cost) bool { return c.ID == s.Subject }), 0)
	if order != byArrival {
		slices.SortStableFunc(costs, func(a, b cost) int { return cmp.Compare(b.weight(order), a.weight(order)) })
		home = 0
	}
	const margins = 8
	nameWidth, numbers := min(max(s.Width/4, 14), 28), 1
	columns := []ui.Column{{Title: "object"}, {Title: "total", Right: true}}
	if s.Width >= 120 {
		numbers += kindsOfWork
		for _, w := range works {
			columns = append(columns, ui.Column{Title: w.name, Right: true})
		}
	}
	barWidth := max(s.Width-nameWidth-numbers*(numberWidth+2)-margins+2, 1)
	current := s.changedObject()
	return &Content{
		Rows: ui.Rows{
			Columns: append(columns, ui.Column{Title: "by " + order.String(), Min: 1}),
			Len:     len(costs), Home: home, Moment: int(s.Subject)*int(timeOrders) + int(order), Edition: [...]any{s.moment(), order},
			Text: func(i int) string { return s.Names.Object(costs[i].ID) },
			Row: func(i int) ui.Row {
				c := costs[i]
				gone := ui.When(c.Unloaded != trace.None, ui.Muted.Of(" (gone)"))
				name := ui.Cut(s.name(c.ID), nameWidth-ui.Width(gone)) + gone
				cells := []string{ui.Fit(name, nameWidth), spent(ui.Plain, c.Times.Total())}
				for _, w := range c.work[:numbers-1] {
					cells = append(cells, spent(ui.Muted, w.length))
				}
				bar := c.stacked(longest, barWidth)
				if order == byArrival {
					bar = c.bars(busy, barWidth)
				}
				return ui.Row{Mark: " ", Cells: append(cells, bar), Changed: c.ID == current}
			},
		},
		Empty: []string{"Nothing is loaded yet.", "The time that each object takes to find, map, relocate and initialize will show here."},
		Note:  ui.When(order == byArrival && busy > 0, ui.Muted.Of("axis: "+text.Duration(busy)+", gaps cut out")),
		Above: func(int) []string {
			return append(flow(s.Width, workSummary(costs)...), ui.Paragraph(tracerShare(s), s.Width)...)
		},
		Open: func(i int) { showObject(s, costs[i].ID) },
	}
}

const numberWidth = 8

func spent(style ui.Style, d time.Duration) string {
	if d == 0 {
		return ui.Border.Format("%*s", numberWidth, "–")
	}
	return style.Format("%*s", numberWidth, text.Duration(d))
}

func workSummary(costs []cost) (parts []string) {
	for i, w := range works {
		var sum time.Duration
		for _, c := range costs {
			sum += c.work[i].length
		}
		parts = append(parts, w.style.Of(w.glyph)+ui.Muted.Of(" "+w.name+" ")+text.Duration(sum))
	}
	return parts
}

// tracerShare says how much of the time was ldtui's doing.
func tracerShare(s Scene) string {
	e := s.Trace().At(max(s.OfKind(trace.KindExit).Last(), s.OfKind(trace.KindMain).Last())).Event()
	var held time.Duration
	switch d := e.Data.(type) {
	case *trace.Exit:
		held = d.Held
	case *trace.Main:
		held = d.Held
	default:
		return ui.Muted.Of("ldtui's share is known at main and at the exit.")
	}
	elapsed := e.Time - s.event(s.Process().Started).Time
	if held > elapsed { // the first release counted the launch as a wait
		elapsed = e.Time
	}
	return ui.Muted.Format("ldtui's share: %s of the %s to %s", text.Duration(held), text.Duration(elapsed), e.Data.Kind())
}

func (c cost) stacked(longest time.Duration, width int) string {
	var at time.Duration
	for i, w := range c.work {
		c.work[i].start, at = at, at+w.length
	}
	return c.bars(longest, width)
}

// bars draws the work on an axis from zero to end. Any work gets a cell.
func (c cost) bars(end time.Duration, width int) string {
	cell := func(t time.Duration) int { return min(int(float64(t)/float64(end)*float64(width)), width) }
	var line string
	drawn := 0
	for i, w := range c.work {
		if w.length <= 0 || end <= 0 || drawn == width {
			continue
		}
		from := min(max(cell(w.start), drawn), width-1)
		to := max(cell(w.start+w.length), from+1)
		gap := " "
		if drawn > 0 {
			gap = "┄"
		}
		line, drawn = line+ui.Border.Repeat(gap, from-drawn)+works[i].style.Repeat(works[i].glyph, to-from), to
	}
	return ui.Fit(line, width)
}
