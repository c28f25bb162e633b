package views

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"ldtui/views/breakpoint"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// runner moves the cursor and the process, one move at a time.
type runner struct {
	tasks       *Tasks
	dialog      *dialog
	tl          *timeline.Timeline
	breakpoints breakpoint.Set

	move    *move    // under way
	queued  []func() // what waits for it
	polling bool     // a message with its news is on its way
	typing  bool     // the program has the keyboard until it ends
}

// move is a move of the timeline that a key started.
type move struct {
	began time.Time
	from  int
	// missed is said if nothing matched.
	missed string
	// again restarts a move that stops at breakpoints, and is nil for any other.
	again func()
	// ended, if set, is called last.
	ended func(timeline.Result)
}

// typeAhead is how long a move may have run for a key to wait its turn. After
// that the user is watching the program, not typing ahead of it.
const typeAhead = time.Second

// whenStopped does something once the cursor is at rest, pausing for it if asked to.
func (r *runner) whenStopped(pause bool, do func()) {
	switch recent := r.move != nil && time.Since(r.move.began) < typeAhead; {
	case !r.tl.Moving():
		do()
	case pause:
		r.queued = append(r.queued, do)
		r.pauseSoon()
	case recent:
		r.queued = append(r.queued, do)
	}
}

// grace lets a move that was typed just before a key finish, so that fast
// typing does the same as slow.
const grace = 200 * time.Millisecond

func (r *runner) pauseSoon() {
	m := r.move
	if m == nil {
		r.tl.Pause()
		return
	}
	r.tasks.After(grace-time.Since(m.began), func() {
		if r.move == m {
			r.tl.Pause()
		} else if len(r.queued) > 0 {
			r.pauseSoon()
		}
	})
}

// work carries on the move under way, and starts those that waited for it.
func (r *runner) work() {
	r.settle()
	if r.polling || !r.tl.Moving() {
		return
	}
	r.polling = true
	var rest time.Duration
	if r.tl.Running() && r.move != nil {
		const frameTime = 30 * time.Millisecond // spaces out the redrawing of a program that keeps running
		rest = min(time.Since(r.move.began)/4, frameTime)
	}
	news := r.tl.News()
	r.tasks.Background(func() func() {
		time.Sleep(rest)
		<-news
		return func() {
			r.polling = false
			r.tl.Poll()
		}
	})
}

// settle reports on a move that has ended, and starts those that waited for it.
func (r *runner) settle() {
	for !r.tl.Moving() {
		if r.move != nil {
			r.report(*r.move, r.tl.Result())
			r.move, r.typing = nil, false
		}
		if len(r.queued) == 0 {
			return
		}
		next := r.queued[0]
		r.queued = r.queued[1:]
		next()
	}
}

func (r *runner) report(m move, result timeline.Result) {
	switch {
	case result.Err != nil:
		r.dialog.fail(result.Err)
	case result.Paused:
		r.dialog.warn("Paused.")
	case result.Found && m.again != nil:
		if b, ok := r.breakpoints.Hit(r.tl, r.tl.State().Event()); ok {
			r.dialog.Say(ui.Accent, "Breakpoint "+b.String()+".")
		}
	case !result.Found && m.from == r.tl.Cursor():
		r.dialog.warn(m.missed)
	}
	if m.ended != nil {
		m.ended(result)
	}
}

func (r *runner) begin(m move) {
	m.began, m.from = time.Now(), r.tl.Cursor()
	r.move = &m
	r.dialog.clear()
}

func (r *runner) pause() {
	r.queued = nil
	r.tl.Pause()
}

func (r *runner) interrupt() {
	if r.tl.Moving() {
		r.pause()
	} else {
		r.tasks.Add(tea.Quit)
	}
}

func (r *runner) reclaim() {
	r.pause()
	r.tl.Finish()
	r.tl.Choose(0)
	r.move = nil
}

// continuing reports whether the program is running to a breakpoint.
func (r *runner) continuing() bool { return r.move != nil && r.move.again != nil && r.tl.Running() }

// breakpointsChanged makes a program that is running to a breakpoint honour the new set.
func (r *runner) breakpointsChanged() {
	r.tl.WatchWrites(r.breakpoints.Writes())
	if !r.continuing() {
		return
	}
	again, notice := r.move.again, r.dialog.notice
	r.tl.Pause()
	r.queued = append(r.queued, func() {
		if r.tl.Result().Paused {
			again()
			r.dialog.notice = notice
		}
	})
}
