package pair

import (
	"slices"
	"sort"
	"time"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// sliceOfWork is how long a move may keep the screen waiting.
const sliceOfWork = 5 * time.Millisecond

// lockstep moves two runs together, from stop to stop.
type lockstep struct {
	sides     [2]*side
	alignment *alignment
	at        int   // the current stop
	move      *move // under way
}

// goal picks the events of a run that end a move.
type goal func(*timeline.Timeline) timeline.Match

// move is a move of both runs, from stop to stop, until one passes its goal.
type move struct {
	goal  goal
	until goal // how far a process may run at a go
	by    timeline.Direction
	from  int
	began time.Time

	limited bool // a message will say when its grace is over
}

func anyLandmark(*timeline.Timeline) timeline.Match { return timeline.Landmark }

func mainFunction(*timeline.Timeline) timeline.Match { return timeline.OfKind(trace.KindMain) }

func (ls *lockstep) travel(g goal, by timeline.Direction) {
	ls.move = &move{goal: g, until: g, by: by, from: ls.at, began: time.Now()}
}

// progress is how a move stands after a slice of time.
type progress int

const (
	goesOn progress = iota
	waitsForProcess
	over
)

// advance carries the move on for a slice of time. If it fails, it says why.
func (ls *lockstep) advance(shown pane.View) (_ progress, failure string) {
	m := ls.move
	for start := time.Now(); time.Since(start) < sliceOfWork; {
		next := ls.at + m.by
		if next == len(ls.alignment.stops) {
			if _, needed := ls.extend(); needed != [2]bool{} {
				return ls.runFor(m.until, needed, shown)
			}
		}
		switch {
		case next < first:
			return over, ui.When(ls.at == m.from, "This is the start.")
		case next >= len(ls.alignment.stops):
			return over, ui.When(ls.at == m.from, "Both runs are at their end.")
		}
		ls.at = next
		if ls.passes(m.goal) {
			return over, ""
		}
	}
	return goesOn, ""
}

func (ls *lockstep) extend() (added bool, needed [2]bool) {
	for i, side := range ls.sides {
		ls.alignment.lanes[i].complete = !side.Timeline().Alive()
	}
	return ls.alignment.extend()
}

// runFor lets processes run freely up to their goal. The alignment follows behind.
func (ls *lockstep) runFor(g goal, needed [2]bool, shown pane.View) (_ progress, failure string) {
	for i, side := range ls.sides {
		switch tl := side.Timeline(); {
		case !needed[i] || tl.Moving():
		case tl.Result().Err != nil:
			return over, side.name + ": " + tl.Result().Err.Error()
		default:
			tl.Seek(tl.Head())
			tl.Move(timeline.Forwards, g(tl))
			side.Show(shown)
		}
	}
	return waitsForProcess, ""
}

func (ls *lockstep) running() bool {
	return ls.sides[0].Timeline().Running() || ls.sides[1].Timeline().Running()
}

// passes reports whether either run meets a goal in coming to the current stop.
func (ls *lockstep) passes(g goal) bool {
	for i, side := range ls.sides {
		from, to := ls.alignment.span(ls.at, i)
		if tl := side.Timeline(); slices.ContainsFunc(tl.Trace().Events()[from+1:to+1], g(tl)) {
			return true
		}
	}
	return false
}

// stopOf gives the first stop at which a run has passed an event, or else the last
// that can be had without running a process.
func (ls *lockstep) stopOf(i, seq int) int {
	al := ls.alignment
	passed := func(at int) bool { return al.cursor(at, i) >= seq }
	for more := true; more && !passed(len(al.stops)-1); {
		more, _ = ls.extend()
	}
	return min(sort.Search(len(al.stops), passed), len(al.stops)-1)
}

// moved reports whether a run came to a new landmark at the current stop.
func (ls *lockstep) moved(i int) bool {
	return ls.at > 0 && ls.alignment.stops[ls.at][i] != ls.alignment.stops[ls.at-1][i]
}

// leader gives the run whose event the current stop is about.
func (ls *lockstep) leader() int {
	if ls.moved(0) {
		return 0
	}
	return 1
}
