package views

import (
	"slices"
	"sort"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// isBookkeeping reports whether an event only feeds a pane. A step passes over
// it, and the log folds it away.
func isBookkeeping(data trace.Data) bool {
	switch data.(type) {
	case *trace.Duplicates, *trace.Unused, *trace.Pages:
		return true
	}
	return false
}

func folds(data trace.Data) bool {
	if b, ok := data.(*trace.Bind); ok {
		return !b.FirstCall()
	}
	return isBookkeeping(data)
}

// eventLog is the folding of a list of events. Its numbers are places in that list.
type eventLog struct {
	pid      int     // whose events they are, or 0 for all
	seen     int     // how many have been sorted into heads
	heads    []int32 // the events that always show; each folds those up to the next
	unfolded int     // one more than the head that the user opened, or 0
}

// eventList is the events of the chosen process, or of all.
type eventList struct {
	n     int
	at    func(i int) trace.Event
	place func(seq int) int // of the last event that is not after seq
}

func (d *Debugger) events() eventList {
	t := d.tl.Trace()
	if d.tl.Chosen() == 0 {
		all := t.Events()
		return eventList{len(all), func(i int) trace.Event { return all[i] }, func(seq int) int { return seq }}
	}
	own := t.At(d.tl.Head()).For(d.tl.Chosen()).Events()
	return eventList{own.Len(), own.At, func(seq int) int { return own.Index(seq+1) - 1 }}
}

func (l *eventLog) update(pid int, events eventList) {
	if l.pid != pid {
		*l = eventLog{pid: pid}
	}
	for ; l.seen < events.n; l.seen++ {
		if l.seen == 0 || !folds(events.at(l.seen).Data) {
			l.heads = append(l.heads, int32(l.seen))
		}
	}
}

// folded counts the events behind a head.
func (l *eventLog) folded(head int) int {
	if head+1 < len(l.heads) {
		return int(l.heads[head+1]-l.heads[head]) - 1
	}
	return l.seen - int(l.heads[head]) - 1
}

func (l *eventLog) headOf(place int) int {
	return max(sort.Search(len(l.heads), func(i int) bool { return int(l.heads[i]) > place })-1, 0)
}

// rows lays the log out with one head open: the one that the cursor is behind,
// or else the user's. It gives the place of each row, and the cursor's row.
func (l *eventLog) rows(cursor int) (n int, placeOf func(row int) int, home, open int) {
	home, open = l.headOf(cursor), l.unfolded-1
	behind := max(cursor-int(l.heads[home]), 0)
	if behind > 0 {
		open = home
	}
	extra := 0
	if open >= 0 {
		extra = l.folded(open)
	}
	if home > open {
		home += extra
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

func (d *Debugger) logBox() ui.Box {
	position := ui.Meter(d.tl.Cursor(), d.tl.Head(), min(d.width/4, 48), ui.Muted)
	title := ui.Concat(ui.Bold.Of("Events"), when(d.tl.Chosen() != 0, ui.Accent.Format(" of pid %d", d.tl.Chosen())))
	return ui.Box{Title: title, Corner: when(!d.tl.Alive() || d.tl.Cursor() < d.tl.Head(), position)}
}

func (d *Debugger) logContent(s scene) *content {
	events, list := d.events(), d.list(logPanel)
	if events.n == 0 {
		return &content{empty: []string{"No events."}}
	}
	d.log.update(d.tl.Chosen(), events)
	cursor := events.place(s.Seq())
	n, placeOf, home, open := d.log.rows(cursor)
	filtered := list.Query() != ""
	if filtered {
		n, placeOf, home = events.n, func(row int) int { return row }, cursor
	}
	event := func(row int) trace.Event { return events.at(placeOf(row)) }
	// batch gives a row's head, and counts its eager bindings.
	batch := func(row int) (head, bindings int) {
		if _, ok := event(row).Data.(*trace.Relocate); !ok || filtered {
			return 0, 0
		}
		head = d.log.headOf(placeOf(row))
		bindings = d.log.folded(head)
		for bindings > 0 && isBookkeeping(events.at(placeOf(row)+bindings).Data) {
			bindings--
		}
		return head, bindings
	}
	breakpointAt := d.breakpointAt()
	several := d.tl.Chosen() == 0 && s.Trace().OfKind(trace.KindFork).Len() > 0
	return &content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Right: true}, {Right: true}, {Right: true, Spare: 1}, {}, {Min: 30, Fill: true}},
			Len:     n, Home: home, Moment: s.Seq(), Edition: [...]any{s.names, d.tl.Chosen()},
			Text: func(row int) string {
				e := event(row)
				return text.Label(e.Data) + " " + s.names.Summary(e)
			},
			Row: func(row int) ui.Row {
				e := event(row)
				var fold ui.Line
				if head, bindings := batch(row); bindings > 0 {
					fold = foldNote(bindings, head == open)
				}
				_, breaks := breakpointAt(e)
				r := s.logRow(e, fold, several, breaks)
				if d.width < minWidthForTimes {
					r.Cells[1] = nil
				}
				r.Changed = filtered && e.Seq == s.Seq()
				return r
			},
		},
		note: when(d.tl.Alive() && s.Seq() < d.tl.Head() && !d.tl.Moving(), ui.Warn.Format("the process waits at event %d", d.tl.Head())),
		moved: func(row int) {
			list.Release()
			d.seek(event(row).Seq)
		},
		open: func(row int) {
			switch head, bindings := batch(row); {
			case event(row).Seq != s.Seq():
				d.seek(event(row).Seq)
			case bindings > 0 && head == open:
				d.log.unfolded = 0
			case bindings > 0:
				d.log.unfolded = head + 1
			default:
				d.showEvent(s, s.Seq())
			}
		},
		breakAt: func(row int) Breakpoint { return s.breakpointFor(event(row)) },
	}
}

func foldNote(bindings int, open bool) ui.Line {
	if open {
		return ui.Accent.Of("▾ " + text.Count(bindings, "binding"))
	}
	return ui.Accent.Of("+ " + text.Count(bindings, "binding"))
}

func (s scene) logRow(e trace.Event, fold ui.Line, withPID, breaks bool) ui.Row {
	summary, label, mark := ui.Plain, labelStyle(e.Data), ui.Space(1)
	switch {
	case e.Seq > s.Seq():
		summary, label = ui.Muted, ui.Muted
	case e.Seq == s.Seq():
		summary, label = ui.Bold, label|ui.Bold
	}
	if breaks {
		mark = ui.Bad.Of("●")
	} else if trace.IsFailure(e.Data) {
		mark = ui.Bad.Of("✗")
	}
	// The widths are those of the last event, so that the columns stand still.
	last := s.event(s.Trace().Len() - 1)
	seq, elapsed := ui.Muted.Format("%d", last.Seq).Width(), len(text.Milliseconds(last.Time))
	return ui.Row{Mark: mark, Cells: []ui.Line{
		ui.Muted.Format("%*d", seq, e.Seq),
		ui.Muted.Format("%*s", elapsed, text.Milliseconds(e.Time)),
		when(withPID, ui.Hue(e.PID).Format("%d", e.PID)),
		label.Format("%-8s", text.Label(e.Data)),
		ui.Join(ui.Space(2), fold, summary.Of(s.names.Summary(e))),
	}}
}

func labelStyle(data trace.Data) ui.Style {
	if trace.IsFailure(data) {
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
