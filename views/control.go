package views

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"ldtui/trace"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

type direction bool

const (
	forwards  direction = false
	backwards direction = true
)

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
func (d *Debugger) whenStopped(pause bool, do func()) {
	switch recent := d.move != nil && time.Since(d.move.began) < typeAhead; {
	case !d.tl.Moving():
		do()
	case pause:
		d.queued = append(d.queued, do)
		d.pauseSoon()
	case recent:
		d.queued = append(d.queued, do)
	}
}

// grace lets a move that was typed just before a key finish, so that fast
// typing does the same as slow.
const grace = 200 * time.Millisecond

func (d *Debugger) pauseSoon() {
	m := d.move
	if m == nil {
		d.tl.Pause()
		return
	}
	d.background(func() func() {
		time.Sleep(grace - time.Since(m.began))
		return func() {
			if d.move == m {
				d.tl.Pause()
			} else if len(d.queued) > 0 {
				d.pauseSoon()
			}
		}
	})
}

// settle reports on a move that has ended, and starts those that waited for it.
func (d *Debugger) settle() {
	for !d.tl.Moving() {
		if d.move != nil {
			d.report(*d.move, d.tl.Result())
			d.move, d.typing = nil, false
		}
		if len(d.queued) == 0 {
			return
		}
		next := d.queued[0]
		d.queued = d.queued[1:]
		next()
	}
}

func (d *Debugger) report(m move, result timeline.Result) {
	switch {
	case result.Err != nil:
		d.fail(result.Err)
	case result.Paused:
		d.say(ui.Warn, "Paused.")
	case result.Found && m.again != nil:
		if b, ok := d.breakpointAt()(d.tl.State().Event()); ok {
			d.say(ui.Accent, "Breakpoint "+b.String()+".")
		}
	case !result.Found && m.from == d.tl.Cursor():
		d.say(ui.Warn, m.missed)
	}
	if m.ended != nil {
		m.ended(result)
	}
}

func (d *Debugger) begin(m move) {
	m.began, m.from = time.Now(), d.tl.Cursor()
	d.move, d.notice, d.log.unfolded = &m, nil, 0
}

func (d *Debugger) travel(by direction, match timeline.Match, again func()) {
	if by == backwards {
		d.begin(move{missed: "This is the first event.", again: again})
		d.tl.Backward(match)
		return
	}
	missed := "This is the last event."
	if !d.tl.Recorded() {
		missed = "The run is over; r restarts it."
	}
	d.begin(move{missed: missed, again: again})
	d.tl.Forward(match)
}

func (d *Debugger) stepEvent(by direction) {
	d.travel(by, func(e trace.Event) bool { return !isBookkeeping(e.Data) }, nil)
}

func (d *Debugger) nextLandmark(by direction) { d.travel(by, timeline.Landmark, nil) }

func (d *Debugger) resume(by direction) { d.travelWithBreakpoints(by, nil) }

func (d *Debugger) travelWithBreakpoints(by direction, goal timeline.Match) {
	d.travel(by, d.anyBreakpoint().Or(goal), func() { d.travelWithBreakpoints(by, goal) })
}

func (d *Debugger) runToMain(by direction) {
	mains, cursor := d.tl.Trace().OfKind(trace.KindMain), d.tl.Cursor()
	begun := d.tl.State().OfKind(trace.KindMain).Last()
	exec := d.tl.State().Process().Exec
	switch {
	case exec != nil && exec.Found && mains.Len() == 0:
		d.say(ui.Warn, "main began before ldtui attached.")
	case by == backwards && mains.Previous(cursor) == trace.None:
		d.say(ui.Warn, "No main began before this event.")
	case by == backwards, mains.Next(cursor) != trace.None, d.tl.Alive() && begun == trace.None:
		d.travelWithBreakpoints(by, timeline.OfKind(trace.KindMain))
	case begun == cursor:
		d.say(ui.Warn, "Already at main.")
	case begun != trace.None:
		d.say(ui.Warn, fmt.Sprintf("main began at event %d; M goes back there.", begun))
	default:
		d.say(ui.Warn, "This run was not seen to reach main.")
	}
}

const noSteps = "Only instructions that were stepped in a live run are recorded."

func (d *Debugger) stepInstruction(by direction) {
	if by == backwards {
		d.begin(move{missed: "No earlier instruction. " + noSteps})
		d.tl.StepBack()
		return
	}
	d.step(false)
}

func (d *Debugger) stepInto() { d.whenStopped(false, func() { d.step(true) }) }

func (d *Debugger) step(into bool) {
	d.begin(move{missed: "No further instruction. " + noSteps})
	d.tl.Step(into)
}

func (d *Debugger) pause() {
	d.queued = nil
	d.tl.Pause()
}

func (d *Debugger) restart() {
	d.whenStopped(true, func() {
		fresh, err := d.tl.Restart()
		if d.notice = nil; fresh != nil {
			d.open(fresh)
		}
		if err != nil {
			d.fail(err)
		}
	})
}

// seek moves the cursor, once the program has paused.
func (d *Debugger) seek(seq int) {
	d.whenStopped(true, func() { d.tl.Seek(seq) })
}

func (d *Debugger) askForEvent() {
	d.prompt = &prompt{
		label: "go to event: ",
		help:  fmt.Sprintf("Events are numbered from 0 to %d, as in dump and doctor.", d.tl.Head()),
		accept: func(answer string) error {
			if answer == "" {
				return nil
			}
			seq, err := strconv.Atoi(strings.TrimPrefix(answer, "#"))
			if err != nil || seq < 0 || seq > d.tl.Head() {
				return fmt.Errorf("there is no event %s", answer)
			}
			d.jump(seq)
			return nil
		},
	}
}
