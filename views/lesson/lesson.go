// Package lesson plays guided lessons on the debugger.
//
// A lesson is a folder: its sources, a script in the form that docs/lessons.md
// describes, and perhaps a recording for where it cannot run.
package lesson

import (
	"io/fs"
	"slices"
	"strings"

	"ldtui/views/pane"
)

//go:generate sh -c "for lesson in lessons/*; do go run ldtui/cmd/ldtui demo --record $DOLLAR{lesson} || exit; done"

// Lesson is a guided tour of some small programs.
type Lesson struct {
	ID, Title, Summary string

	files    fs.FS
	dir      string // of those files; empty for a lesson inside ldtui
	script   string // as it was written
	mistakes mistakes

	sources  []source
	targets  []target
	runs     []run
	points   []point
	readings int // of memory, in all the points
}

// phrase is some text of the script, and the line that it starts on.
type phrase struct {
	line int
	text string
}

// source is a file of the lesson.
type source struct {
	name, data string
	text       string // as it is shown; empty for a file that is not text
	executable bool
}

func (s source) lines() []string { return strings.Split(strings.TrimSuffix(s.text, "\n"), "\n") }

// target is a file that the lesson builds.
type target struct {
	file    string
	command phrase
}

// run is one start of a program, from the folder that it was built in.
type run struct {
	name      string
	line      int
	written   string // as the script put it
	env, argv []string
}

// point is one screen of a lesson. Its phrases may hold placeholders.
type point struct {
	heading  phrase
	caption  []phrase
	moves    []move
	claims   []claim
	question *question

	source   source // its name is empty when none is shown
	line     int    // the current one, counted from 1; 0 for none
	terminal []entry
	stress   []phrase // to highlight in the panes and the terminal
	panes    []shownPane
}

// entry is a command on the terminal, with what it printed. One field is set.
type entry struct {
	command phrase
	run     string
}

// shownPane is a debugger's pane at a point.
type shownPane struct {
	line           int
	run            string
	kind           pane.ID
	object, symbol string
	only, row      string // as for [views.Debugger.Narrow]
	examine        string // what the Memory pane shows
	mangled        bool
	reading        int // counts the lesson's Memory panes from 1
}

// run gives the run of a name, or the zero run.
func (l *Lesson) run(name string) run {
	for _, r := range l.runs {
		if r.name == name {
			return r
		}
	}
	return run{}
}

// commands lists what the shell must run: the build, and then each command whose
// output a point shows or quotes.
func (l *Lesson) commands() []phrase {
	var all []phrase
	add := func(command phrase) {
		if command.text != "" && !slices.ContainsFunc(all, func(old phrase) bool { return old.text == command.text }) {
			all = append(all, command)
		}
	}
	for _, t := range l.targets {
		add(t.command)
	}
	for _, p := range l.points {
		for _, e := range p.terminal {
			add(e.command)
		}
		for _, said := range p.phrases() {
			for _, name := range placeholders(said.text) {
				if command, ok := strings.CutPrefix(name, quoteMark); ok {
					add(phrase{said.line, command})
				}
			}
		}
	}
	return all
}

// phrases lists all of a point that may hold a placeholder.
func (pt point) phrases() []phrase {
	all := slices.Concat(pt.caption, pt.stress)
	for _, c := range pt.claims {
		all = append(all, c.left, c.right)
	}
	if q := pt.question; q != nil {
		all = append(all, q.text, q.answer)
		for _, c := range q.choices {
			all = append(all, c.text, c.value)
		}
	}
	return all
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
