package lesson

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ldtui/trace/words"
	"ldtui/views/pane"
	"ldtui/views/text"
)

// The keys of a script: those before the first point, and those of a point.
var (
	lessonKeys = []string{"title", "summary", "build", "run"}
	pointKeys  = []string{"source", "to", "back", "pane", "built", "shell", "output", "stress", "check", "ask", "choice", "answer"}
)

// parse reads a script: the lesson's own lines, and then a point under each heading.
func (l *Lesson) parse(script string) {
	for i, line := range strings.Split(script, "\n") {
		l.mistakes.add(at(i+1, l.parseLine(i+1, line)))
	}
	for i, pt := range l.points {
		l.mistakes.add(pt.question.complete(i == len(l.points)-1))
		for _, said := range pt.phrases() {
			l.mistakes.add(at(said.line, l.checkPlaceholders(said.text)))
		}
	}
	var lacking []string
	for i, has := range []bool{l.Title != "", l.Summary != "", len(l.runs) > 0, len(l.points) > 0} {
		if !has {
			lacking = append(lacking, []string{"a title: line", "a summary: line", "a run: line", "a point under a # heading"}[i])
		}
	}
	if len(lacking) > 0 {
		l.mistakes.add(at(1, errors.New("the lesson needs "+words.List(lacking))))
	}
}

func (l *Lesson) parseLine(number int, line string) error {
	if !utf8.ValidString(line) {
		return errors.New("this line is not UTF-8; save the file in that encoding")
	}
	line = strings.TrimSpace(strings.Map(plainSpace, line))
	key, value, _ := strings.Cut(line, ":")
	key = strings.ToLower(strings.TrimSpace(key))
	said := phrase{number, strings.TrimSpace(value)}
	switch {
	case line == "" || strings.HasPrefix(line, "//"):
		return nil
	case line[0] == '#':
		l.points = append(l.points, point{heading: phrase{number, text.Safe(collapseSpaces(strings.TrimLeft(line, "#")))}})
		return nil
	case line[0] == '>':
		key, said.text = ">", strings.TrimSpace(line[1:])
	case !strings.Contains(line, ":") || !slices.Contains(lessonKeys, key) && !slices.Contains(pointKeys, key):
		return fmt.Errorf("%q is no key; a line starts with #, >, or one of %s and a colon",
			text.Clip(key, 30), strings.Join(slices.Concat(lessonKeys, pointKeys), ", "))
	case said.text == "":
		return fmt.Errorf("%s: has nothing after it", key)
	}
	switch declares := slices.Contains(lessonKeys, key); {
	case declares && len(l.points) > 0:
		return fmt.Errorf("%s: must come before the first point", key)
	case declares:
		return l.declare(key, said)
	case len(l.points) == 0:
		return fmt.Errorf("%q cannot come before the first point, which starts with # and a heading", key)
	}
	return l.describe(&l.points[len(l.points)-1], key, said)
}

func plainSpace(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	return r
}

func collapseSpaces(s string) string { return strings.Join(strings.Fields(s), " ") }

func firstWord(line string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSpace(line), " ")
	return word, strings.TrimSpace(rest)
}

// A run's name is also that of its recording's file.
const runName = `[\pL\pN_][\pL\pN_.-]*`

func (l *Lesson) declare(key string, said phrase) error {
	name, rest := firstWord(said.text)
	switch key {
	case "title":
		l.Title = text.Safe(collapseSpaces(said.text))
	case "summary":
		l.Summary = text.Safe(collapseSpaces(said.text))
	case "build":
		if rest == "" {
			return errors.New("build: needs a file, and then the command that makes it")
		}
		l.targets = append(l.targets, target{name, phrase{said.line, rest}})
	default:
		args := strings.Fields(rest)
		program := slices.IndexFunc(args, func(word string) bool { return !strings.Contains(word, "=") })
		switch valid, _ := regexp.MatchString("^"+runName+"$", name); {
		case !valid:
			return fmt.Errorf("%q cannot name a run; put a word before the command, as in `run: app ./app`", name)
		case program < 0:
			return fmt.Errorf("the run %q names no program", name)
		case l.run(name).name != "":
			return fmt.Errorf("there is already a run called %q", name)
		}
		l.runs = append(l.runs, run{name, said.line, text.Safe(collapseSpaces(rest)), args[:program], args[program:]})
	}
	return nil
}

func (l *Lesson) describe(p *point, key string, said phrase) error {
	switch key {
	case ">":
		p.addCaption(said)
	case "source":
		return l.showSource(p, said.text)
	case "built":
		return l.showBuild(p, strings.Fields(said.text))
	case "shell":
		p.terminal = append(p.terminal, entry{command: said})
	case "stress":
		p.stress = append(p.stress, said)
	case "check":
		return p.addClaim(said)
	case "ask", "choice", "answer":
		return p.addToQuestion(key, said)
	default:
		name, rest := firstWord(said.text)
		if l.run(name).name == "" {
			return fmt.Errorf("there is no run called %q", name)
		}
		return l.watch(p, key, said.line, name, strings.Fields(rest))
	}
	return nil
}

// addCaption keeps a placeholder whole that goes on from the line before.
func (p *point) addCaption(said phrase) {
	if n := len(p.caption) - 1; n >= 0 && strings.LastIndex(p.caption[n].text, "{") > strings.LastIndex(p.caption[n].text, "}") {
		p.caption[n].text += " " + said.text
	} else {
		p.caption = append(p.caption, said)
	}
}

func (l *Lesson) showSource(p *point, value string) error {
	name, needle := firstWord(value)
	i := slices.IndexFunc(l.sources, func(s source) bool { return s.name == name && s.text != "" })
	if i < 0 {
		return fmt.Errorf("there is no source called %q", name)
	}
	p.source = l.sources[i]
	if needle == "" {
		return nil
	}
	times := 0
	for i, line := range p.source.lines() {
		if strings.Contains(collapseSpaces(line), collapseSpaces(needle)) {
			p.line, times = i+1, times+1
		}
	}
	if times != 1 {
		return fmt.Errorf("%q must name one line of %s, but is there %d times", needle, name, times)
	}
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

// watch takes in the keys that concern one run.
func (l *Lesson) watch(p *point, key string, line int, run string, args []string) error {
	switch {
	case key == "output":
		p.terminal = append(p.terminal, entry{run: run})
		return nil
	case len(args) == 0:
		return fmt.Errorf("%s: %s is incomplete", key, run)
	case key == "pane":
		shown, err := parsePane(args[0], args[1:])
		if err != nil {
			return err
		}
		if shown.kind == pane.Memory {
			l.readings++
			shown.reading = l.readings
		}
		shown.line, shown.run = line, run
		p.panes = append(p.panes, shown)
		return nil
	}
	m, err := parseMove(strings.ToLower(args[0]), args[1:])
	if err == nil {
		m.line, m.run, m.back = line, run, key == "back"
		p.moves = append(p.moves, m)
	}
	return err
}

func parsePane(name string, options []string) (p shownPane, err error) {
	ids := append(pane.IDs(), lookupPane)
	i := slices.IndexFunc(ids, func(id pane.ID) bool { return strings.EqualFold(string(id), name) })
	if i < 0 {
		return p, fmt.Errorf("there is no pane called %q; the panes are %s", name, strings.Trim(fmt.Sprint(ids), "[]"))
	}
	p.kind = ids[i]
	fields := map[string]*string{"object": &p.object, "symbol": &p.symbol, "only": &p.only, "row": &p.row, "examine": &p.examine}
	for _, option := range options {
		key, value, _ := strings.Cut(option, "=")
		switch key := strings.ToLower(key); {
		case key == "mangled":
			p.mangled = true
		case fields[key] != nil:
			*fields[key] = strings.ReplaceAll(value, ",", " ")
		default:
			return p, fmt.Errorf("a pane has no option %q", key)
		}
	}
	if p.kind == lookupPane && p.symbol == "" {
		return p, errors.New("a look-up needs symbol=NAME")
	}
	return p, nil
}
