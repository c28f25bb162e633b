package lesson

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ldtui/views/pane"
)

// parse reads a script: the lesson's own lines, and then a point under each heading.
func (l *Lesson) parse(script string) error {
	for i, line := range strings.Split(script, "\n") {
		word, rest := firstWord(line)
		var err error
		switch {
		case word == "":
		case word == "#":
			l.points = append(l.points, point{heading: rest})
		case len(l.points) == 0:
			err = l.declare(word, rest)
		default:
			err = l.describe(&l.points[len(l.points)-1], word, rest)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", scriptFile, i+1, err)
		}
	}
	if l.Title == "" || l.Summary == "" || len(l.runs) == 0 || len(l.points) == 0 {
		return errors.New(scriptFile + " needs a title, a summary, a run and a point")
	}
	return nil
}

func firstWord(line string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSpace(line), " ")
	return word, strings.TrimSpace(rest)
}

func (l *Lesson) declare(directive, value string) error {
	name, rest := firstWord(value)
	switch directive {
	case "title:":
		l.Title = value
	case "summary:":
		l.Summary = value
	case "build:":
		l.targets = append(l.targets, target{name, rest})
	case "run:":
		words := strings.Fields(rest)
		program := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
		if program < 0 {
			return fmt.Errorf("the run %q names no program", name)
		}
		l.runs = append(l.runs, run{name, words[:program], words[program:]})
	default:
		return fmt.Errorf("%q cannot come before the first point", directive)
	}
	return nil
}

func (l *Lesson) describe(p *point, directive, value string) error {
	switch directive {
	case ">":
		p.caption = strings.TrimSpace(p.caption + " " + value)
	case "source:":
		return l.showSource(p, value)
	case "built:":
		return l.showBuild(p, strings.Fields(value))
	case "shell:":
		p.terminal = append(p.terminal, entry{command: value})
	case "stress:":
		p.stress = append(p.stress, value)
	case "to:", "back:", "pane:", "output:":
		name, rest := firstWord(value)
		if l.run(name).name == "" {
			return fmt.Errorf("there is no run called %q", name)
		}
		return p.watch(directive, name, strings.Fields(rest))
	default:
		return fmt.Errorf("%q is not part of a point", directive)
	}
	return nil
}

func (l *Lesson) showSource(p *point, value string) error {
	name, text := firstWord(value)
	i := slices.IndexFunc(l.sources, func(s source) bool { return s.name == name })
	if i < 0 {
		return fmt.Errorf("there is no source called %q", name)
	}
	if p.source = l.sources[i]; text == "" {
		return nil
	}
	if n := strings.Count(p.source.text, text); n != 1 {
		return fmt.Errorf("%q must name one line of %s, but is there %d times", text, name, n)
	}
	before, _, _ := strings.Cut(p.source.text, text)
	p.line = strings.Count(before, "\n") + 1
	return nil
}

func (l *Lesson) showBuild(p *point, files []string) error {
	for _, file := range files {
		i := slices.IndexFunc(l.targets, func(t target) bool { return t.file == file })
		if i < 0 {
			return fmt.Errorf("nothing builds %q", file)
		}
		p.terminal = append(p.terminal, entry{command: l.targets[i].command})
	}
	return nil
}

// watch takes in the directives that concern one run.
func (p *point) watch(directive, run string, words []string) error {
	switch {
	case directive == "output:":
		p.terminal = append(p.terminal, entry{run: run})
		return nil
	case len(words) == 0:
		return fmt.Errorf("%s %s is incomplete", directive, run)
	case directive == "pane:":
		shown, err := parsePane(run, words[0], words[1:])
		p.panes = append(p.panes, shown)
		return err
	}
	m, err := parseMove(run, words[0], words[1:])
	m.back = directive == "back:"
	p.moves = append(p.moves, m)
	return err
}

func parsePane(run, name string, options []string) (shownPane, error) {
	p := shownPane{run: run, kind: pane.ID(name)}
	if !slices.Contains(pane.IDs(), p.kind) {
		return p, fmt.Errorf("there is no pane called %q", name)
	}
	fields := map[string]*string{"object": &p.object, "symbol": &p.symbol, "only": &p.only, "row": &p.row}
	for _, option := range options {
		key, value, _ := strings.Cut(option, "=")
		switch {
		case option == "mangled":
			p.mangled = true
		case fields[key] != nil:
			*fields[key] = strings.ReplaceAll(value, ",", " ")
		default:
			return p, fmt.Errorf("a pane has no option %q", key)
		}
	}
	return p, nil
}
