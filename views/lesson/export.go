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
	return fmt.Sprintf("# %s. For the guided tour: ldtui demo %s\n\nall: %s\n%s\nclean:\n\trm -rf %[3]s\n\n.PHONY: all run clean\n",
		l.Title, l.ID, all, &rules)
}

// inputsOf lists the sources and earlier targets that a target's command names:
// in full, as a folder, or after -l.
func (l *Lesson) inputsOf(t target, built []string) []string {
	var named []string
	for _, word := range strings.FieldsFunc(t.command, func(r rune) bool { return strings.ContainsRune(" ,=", r) }) {
		if library, ok := strings.CutPrefix(word, "-l"); ok {
			word = "lib" + library + ".so"
		}
		named = append(named, path.Clean(word), path.Base(word))
	}
	var files []string
	for _, s := range l.sources {
		files = append(files, s.name)
	}
	return slices.DeleteFunc(append(files, built...), func(file string) bool {
		return !slices.Contains(named, file) && !slices.Contains(named, path.Base(file)) && !strings.HasPrefix(t.file, file+"/")
	})
}
