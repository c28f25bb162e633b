package lesson

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Check plays the lesson unseen, and gives each mistake with its line. It plays live,
// unless the options forbid that.
func (l *Lesson) Check(ctx context.Context, o Options) error {
	found := slices.Clone(l.mistakes)
	// Whatever follows from a mistake in the lesson's own lines would only bury it.
	if len(l.points) == 0 || slices.ContainsFunc(found, func(m mistake) bool { return m.line <= l.points[0].heading.line }) {
		return l.locate(found)
	}
	if o.NotLive != nil {
		s, err := l.recording()
		if err != nil {
			return errors.Join(l.Mistakes(), err)
		}
		return l.locate(l.findMistakes(s, found))
	}
	err := inTemporaryFolder(func(dir string) error {
		s, err := l.build(ctx, dir, o.Launch)
		found.add(err)
		if s.start != nil {
			found = l.findMistakes(s, found)
		}
		return nil
	})
	return errors.Join(l.locate(found), err)
}

// findMistakes adds to the known ones. It gets past a move that fails by playing again without it.
func (l *Lesson) findMistakes(s setup, known mistakes) mistakes {
	const maxReplays = 20
	mended := *l
	mended.points = slices.Clone(l.points)
	for range maxReplays {
		p := newPlayer(&mended, s)
		var found mistakes
		found.add(p.playThrough(nil))
		if p.played < len(l.points) {
			pt, failed := &mended.points[p.played], found[len(found)-1]
			moves := slices.DeleteFunc(slices.Clone(pt.moves), func(m move) bool { return m.line == failed.line })
			if len(moves) < len(pt.moves) {
				pt.moves, known = moves, append(known, failed)
				continue
			}
		}
		return append(known, slices.DeleteFunc(found, func(m mistake) bool {
			return slices.ContainsFunc(known, func(cause mistake) bool { return l.mayFollow(m.line, cause.line) })
		})...)
	}
	return known
}

// mayFollow reports whether a mistake at one line may only come from the one at another:
// they are the same line, or the other decides what their point shows.
func (l *Lesson) mayFollow(line, cause int) bool {
	pointOf := func(line int) int {
		i, _ := slices.BinarySearchFunc(l.points, line+1, func(pt point, line int) int { return pt.heading.line - line })
		return i
	}
	key, _, _ := strings.Cut(strings.Split(decode(l.script), "\n")[max(cause, 1)-1], ":")
	decides := slices.Contains([]string{"to", "back", "pane", "built", "shell", "output"}, strings.ToLower(strings.TrimSpace(key)))
	return line == cause || decides && pointOf(line) == pointOf(cause)
}
