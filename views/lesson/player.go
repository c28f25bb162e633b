package lesson

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ldtui/trace"
	"ldtui/views"
	"ldtui/views/pane"
	"ldtui/views/timeline"
)

// stage is what a lesson is played on: programs just built, or their recording.
type stage struct {
	printed map[string]string // by each of [Lesson.commands]
	start   func(run) (*timeline.Timeline, error)
}

// player takes a lesson's runs to any point, wherever the user has left them.
type player struct {
	lesson *Lesson
	stage  stage
	takes  map[string]*take // by run; each starts when a point first needs it
	played int              // how many points the takes have been through

	at      int
	caption string   // of that point, filled in
	stress  []string // likewise
}

// take is one run, in a debugger.
type take struct {
	*views.Debugger
	scripted *timeline.Timeline // the user's restart replaces the debugger's
	head     int                // the newest event that the script brought about
	strayed  bool               // the user has run the process on from there
	stops    []int              // the cursor at the start, and after each point played
}

// unlike says that a run did not do what the script expects of it.
func unlike(format string, args ...any) error {
	return fmt.Errorf("it goes otherwise here: "+format, args...)
}

func newPlayer(l *Lesson, s stage) *player {
	return &player{lesson: l, stage: s, takes: map[string]*take{}}
}

func (p *player) point() point { return p.lesson.points[p.at] }

// seek goes to a point, and fails unless all that it speaks of is there to see.
func (p *player) seek(at int) (err error) {
	if !p.reclaim(p.lesson.points[min(p.played, at+1) : at+1]) {
		if err := p.close(); err != nil {
			return err
		}
		p.takes, p.played = map[string]*take{}, 0
	}
	for ; p.played <= at; p.played++ {
		if err := p.play(p.lesson.points[p.played]); err != nil {
			return err
		}
	}
	p.at = at
	p.rewind(at + 1)
	for _, shown := range p.point().panes {
		if _, err := p.show(shown); err != nil {
			return err
		}
	}
	p.stress = slices.Clone(p.point().stress)
	for i := range p.stress {
		if p.stress[i], err = p.fill(p.stress[i]); err != nil {
			return err
		}
	}
	p.caption, err = p.fill(p.point().caption)
	return err
}

// reclaim stops whatever the user set going, and reports whether the takes will
// still do for the points ahead. A process that has run on has made its events,
// but not the instructions between them, and is no longer company for another.
func (p *player) reclaim(ahead []point) bool {
	usable := true
	for name, t := range p.takes {
		t.Reclaim()
		tl := t.Timeline()
		t.strayed = t.strayed || tl.Head() != t.head
		spoilt := t.strayed && slices.ContainsFunc(ahead, func(pt point) bool {
			return slices.ContainsFunc(pt.moves, func(m move) bool { return m.run != name || m.kind == trace.KindStep })
		})
		usable = usable && tl == t.scripted && !spoilt
	}
	return usable
}

// rewind puts each run where it was after some number of points.
func (p *player) rewind(played int) {
	for _, t := range p.takes {
		t.Timeline().Seek(t.stops[played])
	}
}

// play makes the moves of the next point.
func (p *player) play(pt point) error {
	for _, name := range pt.runs() {
		if _, err := p.take(name); err != nil {
			return err
		}
	}
	p.rewind(p.played)
	for _, m := range pt.moves {
		if err := m.make(p.takes[m.run].Timeline()); err != nil {
			return err
		}
	}
	for _, t := range p.takes {
		t.stops, t.head = append(t.stops, t.Timeline().Cursor()), t.Timeline().Head()
	}
	return nil
}

// take gives a run, which it starts if need be.
func (p *player) take(name string) (*take, error) {
	if p.takes[name] == nil {
		tl, err := p.stage.start(p.lesson.run(name))
		if err != nil {
			return nil, fmt.Errorf("its program cannot run here: %w", err)
		}
		p.takes[name] = &take{
			Debugger: views.New(tl, views.Options{}), scripted: tl, head: tl.Head(),
			stops: slices.Repeat([]int{tl.Cursor()}, p.played+1),
		}
	}
	return p.takes[name], nil
}

// runs names the runs that a point shows, and then those that it moves.
func (pt point) runs() []string {
	var names []string
	for _, shown := range pt.panes {
		names = append(names, shown.run)
	}
	for _, e := range pt.terminal {
		if e.run != "" {
			names = append(names, e.run)
		}
	}
	for _, m := range pt.moves {
		names = append(names, m.run)
	}
	return names
}

// show sets a run's debugger to a pane.
func (p *player) show(shown shownPane) (*take, error) {
	t, view := p.takes[shown.run], pane.View{Pane: shown.kind, Symbol: shown.symbol}
	s := t.Timeline().State()
	if shown.object != "" {
		o, err := objectNamed(s, shown.object)
		if err != nil {
			return t, err
		}
		view.Object = o.ID
	}
	t.Show(view)
	t.SetMangled(shown.mangled)
	if !t.Narrow(shown.only, shown.row) {
		return t, unlike("the %s pane of the run %q lacks the row to look at", shown.kind, shown.run)
	}
	return t, nil
}

// foremost gives the run that the point shows first. A point that shows none has
// the one that comes next.
func (p *player) foremost() (*take, error) {
	if panes := p.point().panes; len(panes) > 0 {
		whole := panes[0]
		whole.only = ""
		return p.show(whole)
	}
	var names []string
	for _, pt := range p.lesson.points[p.at:] {
		names = append(names, pt.runs()...)
	}
	t, err := p.take(append(names, p.lesson.runs[len(p.lesson.runs)-1].name)[0])
	if err == nil {
		t.Show(pane.View{})
	}
	return t, err
}

// playThrough visits every point, and checks that what each stresses is on show.
func (p *player) playThrough() error {
	const ampleWidth, ampleHeight = 120, 50
	for at := range p.lesson.points {
		if err := p.seek(at); err != nil {
			return err
		}
		shown := ansi.Strip(p.drawExhibits(ampleWidth, ampleHeight))
		for _, phrase := range p.stress {
			if !strings.Contains(shown, phrase) {
				return unlike("the screen lacks %q", phrase)
			}
		}
	}
	return nil
}

func (p *player) close() (err error) {
	for _, t := range p.takes {
		err = errors.Join(err, t.Close())
	}
	return err
}
