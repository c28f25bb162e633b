package lesson

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"ldtui/trace"
	"ldtui/trace/memory"
	"ldtui/views"
	"ldtui/views/pane"
	"ldtui/views/timeline"
)

// setup is what a lesson is played on: programs just built, or their recording.
type setup struct {
	dir      string            // that the programs were built in
	printed  map[string]string // by each of [Lesson.commands]
	readings readings          // of a recording
	start    func(run) (*timeline.Timeline, error)
}

// readings are what the Memory panes of a lesson show, by their number.
type readings map[int]*memory.Reading

// player takes a lesson's runs to any point, wherever the user has left them.
type player struct {
	lesson   *Lesson
	setup    setup
	runs     map[string]*runDebugger // by run; each starts when a point first needs it
	played   int                     // how many points the runs have been through
	readings readings

	at    int
	words pointWords // of that point
}

// pointWords is all that a point says, filled in.
type pointWords struct {
	caption  string
	stress   []string
	asked    *quiz
	answered *quiz // the question of the point before
}

// runDebugger is one run, in a debugger.
type runDebugger struct {
	*views.Debugger
	scripted *timeline.Timeline // the user's restart replaces the debugger's
	head     int                // the newest event that the script brought about
	ranOn    bool               // the user has run the process on from there
	stops    []int              // the cursor at the start, and after each point played
}

func newPlayer(l *Lesson, s setup) *player {
	p := &player{lesson: l, setup: s, runs: map[string]*runDebugger{}, readings: readings{}}
	maps.Copy(p.readings, s.readings)
	return p
}

func (p *player) point() point { return p.lesson.points[p.at] }

// seek goes to a point, and fails unless all that it speaks of is there to see.
func (p *player) seek(to int) error {
	if err := p.advance(to); err != nil {
		return err
	}
	return p.arrive(to)
}

// advance makes the moves up to and including those of a point.
func (p *player) advance(to int) error {
	if !p.reclaim(p.lesson.points[min(p.played, to+1) : to+1]) {
		if err := p.close(); err != nil {
			return err
		}
		p.runs, p.played = map[string]*runDebugger{}, 0
	}
	for ; p.played <= to; p.played++ {
		if err := p.play(p.lesson.points[p.played]); err != nil {
			return err
		}
	}
	return nil
}

// arrive shows a point that has been played, and gives all that is not as it says.
func (p *player) arrive(to int) error {
	f := &filler{runs: p.runs, printed: p.setup.printed}
	p.at, p.words = to, pointWords{}
	if to > 0 && p.lesson.points[to-1].question != nil {
		q := p.lesson.points[to-1].question
		p.rewind(to)
		p.words.answered = q.pose(f)
		p.rewind(to + 1)
		p.words.answered.right = q.settle(f)
	}
	p.rewind(to + 1)
	pt := p.point()
	for _, shown := range pt.panes {
		_, err := p.show(shown)
		f.fail(shown.line, err)
	}
	for _, c := range pt.claims {
		c.verify(f)
	}
	for _, stressed := range pt.stress {
		p.words.stress = append(p.words.stress, f.fill(stressed))
	}
	for _, part := range pt.caption {
		p.words.caption = collapseSpaces(p.words.caption + " " + f.fill(part))
	}
	p.words.asked = pt.question.pose(f)
	return errors.Join(f.errs...)
}

// reclaim stops whatever the user set going, and reports whether the runs will
// still do for the points ahead. A process that has run on has made its events,
// but not the instructions and the memory between them, and is no longer company for another.
func (p *player) reclaim(ahead []point) bool {
	usable := true
	for name, t := range p.runs {
		t.Reclaim()
		tl := t.Timeline()
		t.ranOn = t.ranOn || tl.Head() != t.head
		unfit := t.ranOn && slices.ContainsFunc(ahead, func(pt point) bool {
			return slices.ContainsFunc(pt.panes, func(shown shownPane) bool { return shown.kind == pane.Memory }) ||
				slices.ContainsFunc(pt.moves, func(m move) bool {
					return m.run != name || m.kind == trace.KindStep || m.kind == trace.KindWrite
				})
		})
		usable = usable && tl == t.scripted && !unfit
	}
	return usable
}

// rewind puts each run where it was after some number of points.
func (p *player) rewind(played int) {
	for _, t := range p.runs {
		t.Timeline().Seek(t.stops[played])
	}
}

// play makes the moves of the next point.
func (p *player) play(pt point) error {
	for _, name := range pt.runs() {
		if _, err := p.start(name); err != nil {
			return err
		}
	}
	p.rewind(p.played)
	for _, m := range pt.moves {
		if err := m.make(p.runs[m.run].Timeline()); err != nil {
			return at(m.line, err)
		}
	}
	for _, t := range p.runs {
		t.stops, t.head = append(t.stops, t.Timeline().Cursor()), t.Timeline().Head()
	}
	return p.readMemory(pt)
}

// start gives a run, which it starts if need be.
func (p *player) start(name string) (*runDebugger, error) {
	if p.runs[name] == nil {
		tl, err := p.setup.start(p.lesson.run(name))
		if err != nil {
			return nil, at(p.lesson.run(name).line, fmt.Errorf("its program cannot run here: %w", err))
		}
		p.runs[name] = &runDebugger{
			Debugger: views.New(tl, views.Options{}), scripted: tl, head: tl.Head(),
			stops: slices.Repeat([]int{tl.Cursor()}, p.played+1),
		}
	}
	return p.runs[name], nil
}

// firstShown gives the run that the point shows first. A point that shows none has
// the one that comes next.
func (p *player) firstShown() (*runDebugger, error) {
	if panes := p.point().panes; len(panes) > 0 {
		t := p.runs[panes[0].run]
		view, err := t.view(panes[0])
		t.Show(view)
		t.SetMangled(panes[0].mangled)
		t.Narrow("", panes[0].row) // a look-up's row is not among the slots
		return t, err
	}
	var names []string
	for _, pt := range p.lesson.points[p.at:] {
		names = append(names, pt.runs()...)
	}
	t, err := p.start(append(names, p.lesson.runs[len(p.lesson.runs)-1].name)[0])
	if err == nil {
		t.Show(pane.View{})
	}
	return t, err
}

func (p *player) close() (err error) {
	for _, t := range p.runs {
		err = errors.Join(err, t.Close())
	}
	return err
}
