// Package pair shows two runs side by side, and steps them in lockstep by landmark.
package pair

import (
	"cmp"
	"errors"
	"slices"

	"ldtui/trace"
	"ldtui/trace/diff"
	"ldtui/views"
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
	sides       [2]*side
	options     views.Options
	compared    bool // differences holds all that there are
	differences []diff.Difference

	alignment *alignment
	at        int      // the current stop
	journey   *journey // the move under way
	queued    []func() // keys that wait for it
	walking   bool     // a message to carry it on is on its way

	pane     views.Pane
	object   string // the name of the one to show; empty follows the landmark
	shown    int    // the difference that the cursors were sent to, or None
	notice   string
	list     *listing
	explored *side
}

// Debug runs a program twice, with lazy binding and with immediate, until the user quits.
func Debug(lazy, now views.Target, options views.Options) error {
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
	return newScreen([2]string{"lazy", "now"}, [2]*timeline.Timeline{left, right}, options).run()
}

// Replay shows two traces, and how they differ, until the user quits.
func Replay(names [2]string, traces [2]*trace.Trace, options views.Options) error {
	return compare(names, traces, options).run()
}

func compare(names [2]string, traces [2]*trace.Trace, options views.Options) *screen {
	s := newScreen([2]string{"A " + names[0], "B " + names[1]},
		[2]*timeline.Timeline{timeline.Replay(traces[0]), timeline.Replay(traces[1])}, options)
	s.compared, s.differences = true, diff.Compare(traces[0], traces[1])
	return s
}

func newScreen(names [2]string, timelines [2]*timeline.Timeline, options views.Options) *screen {
	s := &screen{options: options, pane: views.GOT}
	for i, tl := range timelines {
		s.sides[i] = newSide(names[i], tl, options)
	}
	s.realign()
	return s
}

func (s *screen) run() (err error) {
	defer func() { err = errors.Join(err, s.close()) }()
	return views.Run(s)
}

func (s *screen) close() error { return errors.Join(s.sides[0].Close(), s.sides[1].Close()) }

// realign goes to the start of the runs that the debuggers now have.
func (s *screen) realign() {
	s.alignment = newAlignment(s.sides[0].Timeline().Trace(), s.sides[1].Timeline().Trace())
	s.alignment.extend()
	s.arrive(len(s.alignment.stops) - 1)
}

// first is the earliest stop at which there is something to see.
const first = 1

// arrive puts both runs at a stop.
func (s *screen) arrive(at int) {
	s.at, s.shown = at, trace.None
	for i, side := range s.sides {
		side.Reclaim()
		side.Timeline().Seek(s.alignment.cursor(s.alignment.stops[at], i))
	}
	s.aim()
}

// moved reports whether a run came to a new landmark at the current stop.
func (s *screen) moved(i int) bool {
	return s.at > 0 && s.alignment.stops[s.at][i] != s.alignment.stops[s.at-1][i]
}

// leader gives the run whose event the current stop is about.
func (s *screen) leader() int {
	if s.moved(0) {
		return 0
	}
	return 1
}

// aim sets both panes to the same object and slot: those that the leader has come
// to. At a difference, each follows its own event.
func (s *screen) aim() {
	object, symbol := s.object, ""
	if s.shown == trace.None {
		lead := s.sides[s.leader()].Timeline().State()
		data := s.event(s.leader()).Data
		object = cmp.Or(object, objectName(lead.Trace(), cmp.Or(trace.Subject(data), lead.Program())))
		if b, ok := data.(*trace.Bind); ok {
			symbol = b.Symbol
		}
	}
	var ids [2]trace.ObjectID
	for i, side := range s.sides {
		state := side.Timeline().State()
		for _, o := range state.Objects() {
			if objectName(state.Trace(), o.ID) == object && (ids[i] == 0 || o.ID == trace.Subject(state.Event().Data)) {
				ids[i] = o.ID
			}
		}
		if slots := state.Slots(ids[i]); symbol == "" && s.shown == trace.None {
			if waiting := slices.IndexFunc(slots, func(g trace.GOTSlot) bool { return !g.Bound() }); waiting >= 0 {
				symbol = slots[waiting].Slot().Symbol
			}
		}
	}
	for i, side := range s.sides {
		view := views.View{Pane: s.pane, Object: ids[i], Symbol: symbol}
		if s.pane != views.GOT && s.object == "" {
			view.Object = 0 // it would narrow the other panes' lists
		}
		side.Show(view)
	}
}
