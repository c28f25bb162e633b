package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/ui"
)

// navigator changes what is looked at, and knows the way back.
type navigator struct {
	runner  *runner
	panels  *panels
	history []place
}

// place is where escape returns to after a jump.
type place struct {
	seq   int
	view  pane.View
	focus region
}

func (n *navigator) remember() {
	n.history = append(n.history, place{n.runner.tl.Cursor(), n.panels.view, n.panels.focus})
	n.panels.closeSheets()
}

func (n *navigator) Open(s *pane.Sheet) { n.panels.openSheet(s) }
func (n *navigator) Show(id pane.ID)    { n.panels.pick(id) }

func (n *navigator) Pin(id trace.ObjectID) {
	n.panels.view.Object, n.panels.view.Symbol = id, ""
	n.panels.panel(mainRegion).list.Release()
}

func (n *navigator) Seek(seq int) { n.runner.whenStopped(true, func() { n.runner.tl.Seek(seq) }) }

func (n *navigator) Jump(seq int) {
	n.remember()
	if tl := n.runner.tl; tl.Trace().Events()[seq].PID != tl.Chosen() {
		tl.Choose(0)
	}
	n.Seek(seq)
}

func (n *navigator) Visit(id pane.ID, object trace.ObjectID) {
	n.remember()
	n.Show(id)
	n.Pin(object)
}

func (n *navigator) back() {
	switch p := n.panels.panel(n.panels.active()); {
	case p.list.Query() != "":
		p.list.Filter("")
	case p.content.Back != nil && p.content.Back():
	case n.panels.sheet() != nil:
		n.panels.closeSheet()
	case len(n.history) > 0:
		last := n.history[len(n.history)-1]
		n.history = n.history[:len(n.history)-1]
		n.panels.view, n.panels.focus = last.view, last.focus
		n.Seek(last.seq)
	case n.panels.view.Zoom:
		n.panels.view.Zoom = false
	default:
		n.follow()
	}
}

func (n *navigator) follow() {
	n.panels.view = pane.View{Zoom: n.panels.view.Zoom}
	for _, p := range n.panels.byID {
		p.list.Release()
	}
}

func (n *navigator) zoom() {
	n.panels.focus, n.panels.view.Zoom = n.panels.active(), !n.panels.view.Zoom
}

func (n *navigator) turnPane(by int) {
	ids := pane.IDs()
	n.Show(ids[(slices.Index(ids, n.panels.scene().Pane)+by+len(ids))%len(ids)])
}

func (n *navigator) turnFocus(by region) {
	n.panels.focus = (n.panels.focus + by + sheetRegion) % sheetRegion
}

// eventQuestion asks for an event to jump to.
func (n *navigator) eventQuestion() ui.Question {
	t := n.runner.tl.Trace()
	return eventQuestion(t.Extent().Events, func(number int) error {
		seq := t.SeqOf(number)
		if t.Number(seq) != number {
			return fmt.Errorf("event %d is in another process; press p, and ask for it there", number)
		}
		n.Jump(seq)
		return nil
	})
}

func eventQuestion(events int, goTo func(number int) error) ui.Question {
	return ui.Question{
		Label: "go to event: ",
		Help:  fmt.Sprintf("Events are numbered from 0 to %d, as in dump and doctor.", events-1),
		Accept: func(answer string) error {
			if answer == "" {
				return nil
			}
			number, err := strconv.Atoi(strings.TrimPrefix(answer, "#"))
			if err != nil || number < 0 || number >= events {
				return fmt.Errorf("there is no event %s", answer)
			}
			return goTo(number)
		},
	}
}

// listProcesses lets the user keep the screen to one process. It moves on to that
// one's first event if that is still to come.
func (n *navigator) listProcesses() {
	n.Open(pane.Processes(n.panels.sceneIn(sheetRegion), func(pid, first int) {
		n.panels.closeSheets()
		n.runner.whenStopped(true, func() {
			tl := n.runner.tl
			tl.Choose(pid)
			if own := tl.State().Events().Last(); own >= 0 {
				first = own
			}
			tl.Seek(first)
		})
	}))
}
