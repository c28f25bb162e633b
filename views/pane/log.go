package pane

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/breakpoint"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// IsBookkeeping reports whether an event only feeds a pane, or is ldtui's own
// doing. A step passes over it, and the log folds it away.
func IsBookkeeping(data trace.Data) bool {
	switch data := data.(type) {
	case *trace.Mmap:
		return data.By == trace.ByLdtui
	case *trace.Duplicates, *trace.Unused, *trace.Walk, *trace.Pages, *trace.Installation:
		return true
	}
	return false
}

func folds(data trace.Data) bool {
	if b, ok := data.(*trace.Bind); ok {
		return !b.FirstCall()
	}
	return IsBookkeeping(data)
}

// Log is the pane that lists the events. Its numbers are places in that list.
type Log struct {
	Breakpoints *breakpoint.Set

	pid      int     // whose events they are, or 0 for all
	seen     int     // how many have been sorted into heads
	heads    []int32 // the events that always show; each folds those up to the next
	unfolded int     // one more than the head that the user opened, or 0; it closes when the cursor leaves
}

// eventList is the events of the chosen process, or of all.
type eventList struct {
	n     int
	at    func(i int) trace.Event
	place func(seq int) int // of the last event that is not after seq
}

func listEvents(s Scene) eventList {
	if s.Timeline.Chosen() == 0 {
		all := s.Trace().Events()
		return eventList{len(all), func(i int) trace.Event { return all[i] }, func(seq int) int { return seq }}
	}
	own := s.Timeline.Newest().For(s.Timeline.Chosen()).Events()
	return eventList{own.Len(), own.At, func(seq int) int { return own.Index(seq+1) - 1 }}
}

func (l *Log) update(pid int, events eventList) {
	if l.pid != pid {
		*l = Log{Breakpoints: l.Breakpoints, pid: pid}
	}
	for ; l.seen < events.n; l.seen++ {
		if l.seen == 0 || !folds(events.at(l.seen).Data) {
			l.heads = append(l.heads, int32(l.seen))
		}
	}
}

// folded counts the events behind a head.
func (l *Log) folded(head int) int {
	if head+1 < len(l.heads) {
		return int(l.heads[head+1]-l.heads[head]) - 1
	}
	return l.seen - int(l.heads[head]) - 1
}

func (l *Log) headOf(place int) int {
	return max(sort.Search(len(l.heads), func(i int) bool { return int(l.heads[i]) > place })-1, 0)
}

// rows lays the log out with the cursor's head open, if the cursor is behind it
// or the user opened it. It gives the place of each row, and the cursor's row.
func (l *Log) rows(cursor int) (n int, placeOf func(row int) int, home, open int) {
	home, open = l.headOf(cursor), -1
	behind, extra := max(cursor-int(l.heads[home]), 0), 0
	if l.unfolded != home+1 {
		l.unfolded = 0
	}
	if behind > 0 || l.unfolded > 0 {
		open, extra = home, l.folded(home)
	}
	return len(l.heads) + extra, func(row int) int {
		switch {
		case row <= open:
			return int(l.heads[row])
		case row <= open+extra:
			return int(l.heads[open]) + row - open
		}
		return int(l.heads[row-extra])
	}, home + behind, open
}

// minWidthForTimes is the least at which the log shows when each event was.
const minWidthForTimes = 98

// Content implements [Pane].
func (l *Log) Content(s Scene) *Content {
	tl, events := s.Timeline, listEvents(s)
	if events.n == 0 {
		return &Content{Empty: []string{"No events."}}
	}
	l.update(tl.Chosen(), events)
	cursor := events.place(s.Seq())
	n, placeOf, home, open := l.rows(cursor)
	if s.Filtered {
		n, placeOf, home = events.n, func(row int) int { return row }, cursor
	}
	event := func(row int) trace.Event { return events.at(placeOf(row)) }
	// batch gives a row's head, and counts its eager bindings.
	batch := func(row int) (head, bindings int) {
		if _, ok := event(row).Data.(*trace.Relocate); !ok || s.Filtered {
			return 0, 0
		}
		head = l.headOf(placeOf(row))
		bindings = l.folded(head)
		for bindings > 0 && IsBookkeeping(events.at(placeOf(row)+bindings).Data) {
			bindings--
		}
		return head, bindings
	}
	several := tl.Chosen() == 0 && s.Trace().OfKind(trace.KindFork).Len() > 0
	return &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Right: true}, {Right: true}, {Right: true, Drop: 1}, {}, {Min: 30, Fill: true, Path: true}},
			Len:     n, Home: home, Moment: s.Seq(), Edition: [...]any{s.Names, tl.Chosen()}, Folded: !s.Filtered,
			Text: func(row int) string {
				e := event(row)
				return text.Label(e.Data) + " " + s.Names.Summary(e)
			},
			Row: func(row int) ui.Row {
				e := event(row)
				var fold string
				if head, bindings := batch(row); bindings > 0 {
					fold = ui.Accent.Of(cmp.Or(ui.When(head == open, "▾ "), "+ ") + words.Count(bindings, "binding"))
				}
				_, breaks := l.Breakpoints.Hit(s.Timeline, e)
				r := logRow(s, e, fold, several, breaks)
				if s.Width < minWidthForTimes {
					r.Cells[1] = ""
				}
				r.Changed = s.Filtered && e.Seq == s.Seq()
				return r
			},
		},
		Note:  ui.When(tl.Alive() && s.Seq() < tl.Head() && !tl.Moving(), ui.Warn.Format("the process waits at event %d", tl.Head())),
		Moved: func(row int) { s.Host.Seek(event(row).Seq) },
		Open: func(row int) {
			switch head, bindings := batch(row); {
			case event(row).Seq != s.Seq():
				s.Host.Seek(event(row).Seq)
			case bindings > 0 && head == open:
				l.unfolded = 0
			case bindings > 0:
				l.unfolded = head + 1
			default:
				showEvent(s, s.Seq())
			}
		},
		EventAt: func(row int) int { return event(row).Seq },
		BreakAt: func(row int) breakpoint.Breakpoint { return breakpoint.For(s.Trace(), event(row)) },
	}
}

func logRow(s Scene, e trace.Event, fold string, withPID, breaks bool) ui.Row {
	summary, label, mark := ui.Plain, labelStyle(e.Data), " "
	switch {
	case e.Seq > s.Seq():
		summary, label = ui.Muted, ui.Muted
	case e.Seq == s.Seq():
		summary, label = ui.Bold, label|ui.Bold
	}
	if breaks {
		mark = markBreakpoint.String()
	} else if trace.IsFailure(e.Data) {
		mark, _ = failureMark(e.Data)
	}
	// The widths are those of the last event, so that the columns stand still.
	last := s.event(s.Trace().Len() - 1)
	seq, elapsed := len(strconv.Itoa(s.Trace().Number(last.Seq))), len(words.Milliseconds(last.Time))
	return ui.Row{Mark: mark, Cells: []string{
		ui.Muted.Format("%*d", seq, s.Trace().Number(e.Seq)),
		ui.Muted.Format("%*s", elapsed, words.Milliseconds(e.Time)),
		ui.When(withPID, ui.Hue(e.PID).Format("%d", e.PID)),
		label.Format("%-8s", text.Label(e.Data)),
		ui.Join("  ", fold, summary.Of(s.Names.Summary(e))),
	}}
}

func labelStyle(data trace.Data) ui.Style {
	if trace.IsFailure(data) && !trace.IsMiss(data) {
		return ui.Bad
	}
	topics := [][]trace.Kind{
		{trace.KindMmap, trace.KindMprotect, trace.KindMunmap, trace.KindLoad, trace.KindUnload},
		{trace.KindInit, trace.KindFini, trace.KindRoutine, trace.KindReturn},
		{trace.KindRelocate, trace.KindBind, trace.KindScope},
		{trace.KindRequest, trace.KindSearch, trace.KindReuse},
		{trace.KindStep},
		{trace.KindEnter, trace.KindDlopen, trace.KindDlsym, trace.KindDlclose, trace.KindDlerror},
	}
	if i := slices.IndexFunc(topics, func(kinds []trace.Kind) bool { return slices.Contains(kinds, data.Kind()) }); i >= 0 {
		return ui.Hue(i)
	}
	return ui.Plain
}
