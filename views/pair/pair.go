// Package pair shows two runs side by side, and steps them in lockstep by landmark.
package pair

import (
	"errors"
	"slices"

	"ldtui/trace"
	"ldtui/trace/diff"
	"ldtui/views"
	"ldtui/views/pane"
	"ldtui/views/timeline"
)

// side is one of the runs.
type side struct {
	*views.Debugger
	name    string
	tallied tally
}

func newSide(name string, tl *timeline.Timeline, options views.Options) *side {
	options.Title = name
	return &side{Debugger: views.New(tl, options), name: name}
}

// screen is two runs, or a list about them, or one of them in the whole debugger.
type screen struct {
	lockstep
	comparison
	options views.Options
	leave   func()     // ends the experiment, if this is one
	queued  []typedKey // keys that wait for the move
	tasks   views.Tasks

	pane     pane.ID
	object   string // the name of the one to show; empty follows the landmark
	notice   string
	list     *listing
	width    int // as last drawn
	explored *side
}

// Debug runs a program twice, with lazy binding and with immediate, until the user quits.
func Debug(lazy, now timeline.Target, options views.Options) error {
	if err := views.NeedTerminal(); err != nil {
		return err
	}
	left, err := timeline.Start(lazy)
	if err != nil {
		return err
	}
	right, err := timeline.Start(now)
	if err != nil {
		return errors.Join(err, left.Close())
	}
	return views.Run(newScreen([2]string{"lazy", "now"}, [2]*timeline.Timeline{left, right}, options))
}

// Replay shows two traces, and how they differ, until the user quits.
func Replay(names [2]string, traces [2]*trace.Trace, options views.Options) error {
	return views.Run(compare(names, traces, options))
}

func compare(names [2]string, traces [2]*trace.Trace, options views.Options) *screen {
	s := newScreen([2]string{"A " + names[0], "B " + names[1]},
		[2]*timeline.Timeline{timeline.Replay(traces[0]), timeline.Replay(traces[1])}, options)
	s.compared, s.differences = true, diff.Compare(traces[0], traces[1])
	return s
}

func newScreen(names [2]string, timelines [2]*timeline.Timeline, options views.Options) *screen {
	s := &screen{options: options, pane: pane.GOT}
	for i, tl := range timelines {
		s.sides[i] = newSide(names[i], tl, options)
	}
	s.realign()
	return s
}

// Close implements [views.Screen].
func (s *screen) Close() error { return errors.Join(s.sides[0].Close(), s.sides[1].Close()) }

// realign goes to the start of the runs that the debuggers now have.
func (s *screen) realign() {
	s.sides[0].tallied, s.sides[1].tallied = tally{}, tally{}
	s.alignment = newAlignment(s.sides[0].Timeline().Trace(), s.sides[1].Timeline().Trace())
	s.alignment.extend()
	s.arrive(len(s.alignment.stops) - 1)
}

// halt ends the move where it has got to.
func (s *screen) halt() {
	s.move = nil
	s.arrive(s.at)
	s.conclude()
}

// first is the earliest stop at which there is something to see.
const first = 1

// arrive puts both runs at a stop.
func (s *screen) arrive(at int) {
	s.at, s.shown = at, trace.None
	for i, side := range s.sides {
		side.Reclaim()
		side.Timeline().Seek(s.alignment.cursor(at, i))
	}
	s.follow()
}

func (s *screen) explore(key string) {
	s.explored = s.sides[0]
	if key == "right" {
		s.explored = s.sides[1]
	}
}

// rejoin comes back from one run's debugger, to the stop that it has got to.
func (s *screen) rejoin() {
	i, tl := slices.Index(s.sides[:], s.explored), s.explored.Timeline()
	s.explored.Reclaim()
	s.explored = nil
	if !trace.IsLandmark(tl.State().Event().Data) {
		tl.Move(timeline.Backwards, timeline.Landmark)
		tl.Finish()
	}
	cursor := tl.Cursor()
	if tl.Trace() != s.alignment.lanes[i].trace {
		s.realign()
	}
	if cursor <= s.alignment.cursor(s.at, i) {
		s.arrive(s.stopOf(i, cursor))
		return
	}
	s.travel(func(of *timeline.Timeline) timeline.Match {
		return func(e trace.Event) bool { return of == tl && e.Seq >= cursor }
	}, 1)
	s.move.until = anyLandmark // the other run only catches up
}

func (s *screen) restart() {
	for i, old := range s.sides {
		fresh, err := old.Timeline().Restart()
		if fresh != nil {
			s.sides[i] = newSide(old.name, fresh, s.options)
		}
		if err != nil {
			s.notice = err.Error()
		}
	}
	if s.experiment != "" {
		s.compared, s.differences = false, nil
	}
	s.realign()
}
