package views

import (
	"fmt"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/timeline"
)

func (r *runner) travel(by timeline.Direction, match timeline.Match, again func()) {
	missed := "This is the last event."
	if by == timeline.Backwards {
		missed = "This is the first event."
	} else if !r.tl.Recorded() {
		missed = "The run is over; r restarts it."
	}
	r.begin(move{missed: missed, again: again})
	r.tl.Move(by, match)
}

func (r *runner) stepEvent(by timeline.Direction) {
	r.travel(by, func(e trace.Event) bool { return !pane.IsBookkeeping(e.Data) }, nil)
}

func (r *runner) nextLandmark(by timeline.Direction) { r.travel(by, timeline.Landmark, nil) }

func (r *runner) resume(by timeline.Direction) { r.travelWithBreakpoints(by, nil) }

func (r *runner) travelWithBreakpoints(by timeline.Direction, goal timeline.Match) {
	r.travel(by, r.breakpoints.Match(r.tl).Or(goal), func() { r.travelWithBreakpoints(by, goal) })
}

func (r *runner) runToMain(by timeline.Direction) {
	mains, cursor := r.tl.Trace().OfKind(trace.KindMain), r.tl.Cursor()
	begun := r.tl.State().OfKind(trace.KindMain).Last()
	exec := r.tl.State().Process().Exec
	switch {
	case exec != nil && exec.Found && mains.Len() == 0:
		r.dialog.warn("main began before ldtui attached.")
	case by == timeline.Backwards && mains.Index(cursor) == 0:
		r.dialog.warn("No main began before this event.")
	case by == timeline.Backwards, mains.Last() > cursor, r.tl.Alive() && begun == trace.None:
		r.travelWithBreakpoints(by, timeline.OfKind(trace.KindMain))
	case begun == cursor:
		r.dialog.warn("Already at main.")
	case begun != trace.None:
		r.dialog.warn(fmt.Sprintf("main began at event %d; M goes back there.", r.tl.Trace().Number(begun)))
	default:
		r.dialog.warn("This run was not seen to reach main.")
	}
}

const noSteps = "Only instructions that were stepped in a live run are recorded."

func (r *runner) step(by timeline.Direction, into bool) {
	missed := "No further instruction. "
	if by == timeline.Backwards {
		missed = "No earlier instruction. "
	}
	r.begin(move{missed: missed + noSteps})
	r.tl.Step(by, into)
}

// giveKeyboard gives the program the keyboard, and lets it run.
func (r *runner) giveKeyboard() {
	if !r.tl.Alive() || r.tl.Console() == nil {
		r.dialog.warn("Only a running program that ldtui started can take the keyboard.")
		return
	}
	r.typing = true
	if r.continuing() {
		return
	}
	// A step would take the keyboard back at the program's next event.
	r.whenStopped(true, func() {
		r.tl.Seek(r.tl.Head())
		r.resume(timeline.Forwards)
		r.typing = true
	})
}
