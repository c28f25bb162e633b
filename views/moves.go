package views

import (
	"fmt"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/timeline"
)

func (r *runner) travel(by direction, match timeline.Match, again func()) {
	if by == backwards {
		r.begin(move{missed: "This is the first event.", again: again})
		r.tl.Backward(match)
		return
	}
	missed := "This is the last event."
	if !r.tl.Recorded() {
		missed = "The run is over; r restarts it."
	}
	r.begin(move{missed: missed, again: again})
	r.tl.Forward(match)
}

func (r *runner) stepEvent(by direction) {
	r.travel(by, func(e trace.Event) bool { return !pane.IsBookkeeping(e.Data) }, nil)
}

func (r *runner) nextLandmark(by direction) { r.travel(by, timeline.Landmark, nil) }

func (r *runner) resume(by direction) { r.travelWithBreakpoints(by, nil) }

func (r *runner) travelWithBreakpoints(by direction, goal timeline.Match) {
	r.travel(by, r.breakpoints.Match(r.tl).Or(goal), func() { r.travelWithBreakpoints(by, goal) })
}

func (r *runner) runToMain(by direction) {
	mains, cursor := r.tl.Trace().OfKind(trace.KindMain), r.tl.Cursor()
	begun := r.tl.State().OfKind(trace.KindMain).Last()
	exec := r.tl.State().Process().Exec
	switch {
	case exec != nil && exec.Found && mains.Len() == 0:
		r.dialog.warn("main began before ldtui attached.")
	case by == backwards && mains.Previous(cursor) == trace.None:
		r.dialog.warn("No main began before this event.")
	case by == backwards, mains.Next(cursor) != trace.None, r.tl.Alive() && begun == trace.None:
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

func (r *runner) stepInstruction(by direction) {
	if by == backwards {
		r.begin(move{missed: "No earlier instruction. " + noSteps})
		r.tl.StepBack()
		return
	}
	r.step(false)
}

func (r *runner) stepInto() { r.whenStopped(false, func() { r.step(true) }) }

func (r *runner) step(into bool) {
	r.begin(move{missed: "No further instruction. " + noSteps})
	r.tl.Step(into)
}

// handOver gives the program the keyboard, and lets it run.
func (r *runner) handOver() {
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
		r.resume(forwards)
		r.typing = true
	})
}
