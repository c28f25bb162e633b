// Package lesson plays guided lessons on the debugger.
//
// A lesson is a folder under lessons: its sources, a script in the form that
// docs/teaching.md describes, and a recording for where it cannot run.
package lesson

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ldtui/views/pane"
)

//go:generate go test -run TestRemakeRecordings -record /srv/lessons

//go:embed lessons
var library embed.FS

const (
	libraryFolder   = "lessons"
	scriptFile      = "lesson.txt"
	recordingFolder = "recording"
)

// Lesson is a guided tour of some small programs.
type Lesson struct {
	ID, Title, Summary string

	folder  string // in the library
	sources []source
	targets []target
	runs    []run
	points  []point
}

type source struct{ name, text string }

func (s source) lines() []string { return strings.Split(strings.TrimSuffix(s.text, "\n"), "\n") }

// target is a file that the lesson builds.
type target struct{ file, command string }

// run is one start of a program, from the folder that it was built in.
type run struct {
	name      string
	env, argv []string
}

func (r run) String() string { return strings.Join(slices.Concat(r.env, r.argv), " ") }

// point is one screen of a lesson.
type point struct {
	heading string
	caption string // with placeholders
	moves   []move

	source   source // its name is empty when none is shown
	line     int    // the current one, counted from 1; 0 for none
	terminal []entry
	stress   []string // phrases to highlight in the panes and the terminal
	panes    []shownPane
}

// entry is a command on the terminal, with what it printed. One field is set.
type entry struct{ command, run string }

// shownPane is a debugger's pane at a point.
type shownPane struct {
	run            string
	kind           pane.ID
	object, symbol string
	only, row      string // as for [views.Debugger.Narrow]
	mangled        bool
}

// All gives the lessons in the order of teaching.
func All() ([]*Lesson, error) {
	folders, err := library.ReadDir(libraryFolder)
	if err != nil {
		return nil, err
	}
	lessons := make([]*Lesson, len(folders))
	for i, folder := range folders {
		if lessons[i], err = read(library, path.Join(libraryFolder, folder.Name())); err != nil {
			return nil, err
		}
	}
	return lessons, nil
}

// read reads the lesson in a folder, whose name is a number, a hyphen and its ID.
func read(files fs.FS, folder string) (*Lesson, error) {
	l := &Lesson{folder: folder}
	_, l.ID, _ = strings.Cut(path.Base(folder), "-")
	entries, err := fs.ReadDir(files, folder)
	if err != nil {
		return nil, err
	}
	var script string
	for _, e := range entries {
		if e.IsDir() {
			continue
		}
		data, err := fs.ReadFile(files, path.Join(folder, e.Name()))
		if err != nil {
			return nil, err
		}
		if e.Name() == scriptFile {
			script = string(data)
		} else {
			l.sources = append(l.sources, source{e.Name(), string(data)})
		}
	}
	if err := l.parse(script); err != nil {
		return nil, fmt.Errorf("lesson %s: %w", l.ID, err)
	}
	return l, nil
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
func (l *Lesson) commands() []string {
	var all []string
	add := func(command string) {
		if command != "" && !slices.Contains(all, command) {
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
		for _, name := range placeholders(p.caption) {
			if command, ok := strings.CutPrefix(name, quoteMark); ok {
				add(command)
			}
		}
	}
	return all
}
