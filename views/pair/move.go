package pair

import (
	"slices"
	"sort"
	"time"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/timeline"
)

// sliceOfWork is how long a move may keep the screen waiting.
const sliceOfWork = 5 * time.Millisecond

// goal picks the events of a run that end a move.
type goal func(*timeline.Timeline) timeline.Match

// move is a move of both runs, from stop to stop, until one passes its goal.
type move struct {
	goal   goal
	until  goal // how far a process may run at a go
	by     int  // 1 or -1
	from   int
	began  time.Time
	missed string // said if it cannot leave

	limited bool // a message will say when its grace is over
}

func anyLandmark(*timeline.Timeline) timeline.Match { return timeline.Landmark }

func mainFunction(*timeline.Timeline) timeline.Match { return timeline.OfKind(trace.KindMain) }

func (s *screen) travel(g goal, by int) {
	s.move = &move{goal: g, until: g, by: by, from: s.at, began: time.Now(), missed: "Both runs are at their end."}
	if by < 0 {
		s.move.missed = "This is the start."
	}
}

// walk carries the move on, and reports whether it has more to do at once.
// Otherwise it is over, or waits for a process.
func (s *screen) walk() (more bool) {
	m, al := s.move, s.alignment
	for start := time.Now(); time.Since(start) < sliceOfWork; {
		next := s.at + m.by
		if next == len(al.stops) {
			if added, needed := s.extend(); needed != [2]bool{} {
				s.runFor(m.until, needed)
				return false
			} else if added {
				continue
			}
		}
		if next < first || next >= len(al.stops) {
			if s.at == m.from {
				s.notice = m.missed
			}
			s.halt()
			return false
		}
		s.at = next
		if s.passes(m.goal) {
			s.halt()
			return false
		}
	}
	return true
}

func (s *screen) extend() (added bool, needed [2]bool) {
	for i, side := range s.sides {
		s.alignment.lanes[i].complete = !side.Timeline().Alive()
	}
	return s.alignment.extend()
}

// runFor lets processes run freely up to their goal. The alignment follows behind.
func (s *screen) runFor(g goal, needed [2]bool) {
	for i, side := range s.sides {
		switch tl := side.Timeline(); {
		case !needed[i] || tl.Moving():
		case tl.Result().Err != nil:
			s.notice = side.name + ": " + tl.Result().Err.Error()
			s.halt()
			return
		default:
			tl.Seek(tl.Head())
			tl.Move(timeline.Forwards, g(tl))
			side.Show(pane.View{Pane: s.pane})
		}
	}
}

func (s *screen) running() bool {
	return s.sides[0].Timeline().Running() || s.sides[1].Timeline().Running()
}

// passes reports whether either run meets a goal in coming to the current stop.
func (s *screen) passes(g goal) bool {
	for i, side := range s.sides {
		from, to := s.alignment.span(s.at, i)
		if tl := side.Timeline(); slices.ContainsFunc(tl.Trace().Events()[from+1:to+1], g(tl)) {
			return true
		}
	}
	return false
}

// halt ends the move where it has got to.
func (s *screen) halt() {
	s.move = nil
	s.arrive(s.at)
	s.conclude()
}

// stopOf gives the first stop at which a run has passed an event, or else the last
// that can be had without running a process.
func (s *screen) stopOf(i, seq int) int {
	al := s.alignment
	passed := func(at int) bool { return al.cursor(al.stops[at], i) >= seq }
	for more := true; more && !passed(len(al.stops)-1); {
		more, _ = s.extend()
	}
	return min(sort.Search(len(al.stops), passed), len(al.stops)-1)
}
