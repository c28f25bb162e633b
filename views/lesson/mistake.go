package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"ldtui/views/ui"
)

// mistake is a line of a script that is wrong, or that did not come true.
type mistake struct {
	line int
	error
}

func (m mistake) Unwrap() error { return m.error }

// at blames an error on a line, unless it already has one. No error stays none.
func at(line int, err error) error {
	if _, blamed := errors.AsType[mistake](err); err == nil || blamed {
		return err
	}
	return mistake{line, err}
}

// unexpected says that a run did not do what the script expects of it.
func unexpected(format string, args ...any) error {
	return fmt.Errorf("it goes otherwise here: "+format, args...)
}

// mistakes are errors, most of which have a line.
type mistakes []mistake

func (ms *mistakes) add(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			ms.add(part)
		}
	} else if m, ok := errors.AsType[mistake](at(0, err)); ok && !slices.ContainsFunc(*ms, m.repeats) {
		*ms = append(*ms, m)
	}
}

func (m mistake) repeats(other mistake) bool {
	return m.line == other.line && m.Error() == other.Error()
}

// Mistakes gives what is wrong with the script as it is written, or nil.
func (l *Lesson) Mistakes() error { return l.locate(l.mistakes) }

// locate gives mistakes in order, one to a line, as a compiler does.
func (l *Lesson) locate(ms mistakes) error {
	file := filepath.Join(cmp.Or(l.dir, l.ID), scriptFile)
	var all []error
	for _, m := range slices.SortedStableFunc(slices.Values(ms), func(a, b mistake) int { return a.line - b.line }) {
		all = append(all, fmt.Errorf("%s%s: %w", file, ui.When(m.line != 0, fmt.Sprint(":", m.line)), m.error))
	}
	return errors.Join(all...)
}

// explain is [Lesson.locate] for one error, which may be several joined.
func (l *Lesson) explain(err error) error {
	var ms mistakes
	ms.add(err)
	return l.locate(ms)
}
