package lesson

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	makefileName = "Makefile"
	makefileMark = "For the guided tour: ldtui demo ."
)

// Export writes the lesson's sources, its script and a Makefile into a folder, which it
// makes if need be. It changes no file that is already there.
func (l *Lesson) Export(dir string) error {
	files := append(slices.Clone(l.sources), source{name: scriptFile, data: l.script})
	if !slices.ContainsFunc(files, func(s source) bool { return s.name == makefileName }) {
		files = append(files, source{name: makefileName, data: l.makefile()})
	}
	return writeNew(dir, files)
}

// shownSources lists the files that a reader should see. The Makefile of [Lesson.Export] only repeats the script.
func (l *Lesson) shownSources() []source {
	return slices.DeleteFunc(slices.Clone(l.sources), func(s source) bool {
		return s.text == "" || s.name == makefileName && strings.Contains(s.text, makefileMark)
	})
}

func (l *Lesson) makefile() string {
	var rules strings.Builder
	var built []string
	for _, t := range l.targets {
		command := strings.ReplaceAll(t.command.text, "$", "$$")
		if c, arguments, ok := compilerOf(command); ok {
			command = "$(" + c.variable + ") " + arguments
		}
		fmt.Fprintf(&rules, "\n%s\n\t%s\n", strings.Join(append([]string{t.file + ":"}, l.inputsOf(t, built)...), " "), command)
		built = append(built, t.file)
	}
	rules.WriteString("\n# Some runs fail on purpose. To watch one: ldtui [-e VARIABLE=VALUE] PROGRAM\nrun: all\n")
	for _, r := range l.runs {
		fmt.Fprintf(&rules, "\t-%s\n", strings.ReplaceAll(r.written, "$", "$$"))
	}
	all := strings.Join(built, " ")
	slices.Reverse(built) // a folder goes after its files
	return fmt.Sprintf("# %s. %s\n\nall: %s\n%s\nclean:\n\trm -df %s\n\n.PHONY: all run clean\n",
		l.Title, makefileMark, all, &rules, strings.Join(built, " "))
}

// inputsOf lists the sources and earlier targets that a target's command names, by
// path or after -l, and then the folder that it goes in.
func (l *Lesson) inputsOf(t target, built []string) (inputs []string) {
	words := strings.FieldsFunc(t.command.text, func(r rune) bool { return r == ' ' || r == ',' })
	folder := path.Dir(t.file)
	var files []string
	for _, s := range l.sources {
		files = append(files, s.name)
	}
	for _, file := range append(files, built...) {
		if slices.ContainsFunc(words, func(word string) bool {
			return file == path.Clean(word) || file == path.Join(folder, word) ||
				path.Base(file) == strings.Replace(word, "-l", "lib", 1)+".so"
		}) {
			inputs = append(inputs, file)
		}
	}
	if folder != "." {
		inputs = append(inputs, "|", folder)
	}
	return inputs
}
