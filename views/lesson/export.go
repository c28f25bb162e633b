package lesson

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Export writes the lesson's sources and a Makefile into a folder, which it makes
// if need be. It changes no file that is already there.
func (l *Lesson) Export(dir string) error {
	return writeNew(dir, append(slices.Clone(l.sources), source{"Makefile", l.makefile()}))
}

func (l *Lesson) makefile() string {
	var rules strings.Builder
	var built []string
	for _, t := range l.targets {
		command := strings.ReplaceAll(t.command, "$", "$$")
		if c, arguments, ok := compilerOf(command); ok {
			command = "$(" + c.variable + ") " + arguments
		}
		fmt.Fprintf(&rules, "\n%s\n\t%s\n", strings.Join(append([]string{t.file + ":"}, l.inputsOf(t, built)...), " "), command)
		built = append(built, t.file)
	}
	rules.WriteString("\n# Some runs fail on purpose. To watch one: ldtui [-e VARIABLE=VALUE] PROGRAM\nrun: all\n")
	for _, r := range l.runs {
		fmt.Fprintf(&rules, "\t-%s\n", r)
	}
	all := strings.Join(built, " ")
	slices.Reverse(built) // a folder goes after its files
	return fmt.Sprintf("# %s. For the guided tour: ldtui demo %s\n\nall: %s\n%s\nclean:\n\trm -df %s\n\n.PHONY: all run clean\n",
		l.Title, l.ID, all, &rules, strings.Join(built, " "))
}

// inputsOf lists the sources and earlier targets that a target's command names, by
// path or after -l, and then the folder that it goes in.
func (l *Lesson) inputsOf(t target, built []string) (inputs []string) {
	words := strings.FieldsFunc(t.command, func(r rune) bool { return r == ' ' || r == ',' })
	folder := path.Dir(t.file)
	var files []string
	for _, s := range l.sources {
		files = append(files, s.name)
	}
	for _, file := range append(files, built...) {
		if slices.ContainsFunc(words, func(word string) bool {
			return file == path.Clean(word) || file == path.Join(folder, word) || path.Base(file) == strings.Replace(word, "-l", "lib", 1)+".so"
		}) {
			inputs = append(inputs, file)
		}
	}
	if folder != "." {
		inputs = append(inputs, "|", folder)
	}
	return inputs
}
