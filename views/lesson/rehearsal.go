package lesson

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// rehearse builds a lesson and plays it through unseen, so that a machine on which
// it goes otherwise is found out before the class is watching.
func (l *Lesson) rehearse(ctx context.Context, dir string, launch Launcher) (stage, error) {
	s, err := l.build(ctx, dir, launch)
	if err != nil {
		return s, err
	}
	p := newPlayer(l, s)
	return s, errors.Join(p.playThrough(nil), p.close())
}

// playThrough visits every point, and gives all that was not as the script says. A move
// that fails ends it. If visit is set, it is called at each point.
func (p *player) playThrough(visit func()) error {
	var errs []error
	for to := range p.lesson.points {
		if err := p.advance(to); err != nil {
			return errors.Join(append(errs, err)...)
		}
		errs = append(errs, p.arrive(to), p.checkStress())
		if visit != nil {
			visit()
		}
	}
	return errors.Join(errs...)
}

// checkStress finds whether what the point stresses is on show.
func (p *player) checkStress() error {
	const ampleWidth, ampleHeight = 120, 50
	var errs []error
	shown := ansi.Strip(p.drawExhibits(ampleWidth, ampleHeight))
	for i, stressed := range p.words.stress {
		if !strings.Contains(shown, stressed) {
			errs = append(errs, at(p.point().stress[i].line, unlike("the screen lacks %q", stressed)))
		}
	}
	return errors.Join(errs...)
}

func temporaryFolder() (string, error) {
	dir, err := os.MkdirTemp("", "lesson")
	if err != nil {
		return "", fmt.Errorf("there is no temporary folder to build in (%w)", err)
	}
	// A trace names files by their real paths.
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func inTemporaryFolder(work func(dir string) error) error {
	dir, err := temporaryFolder()
	if err != nil {
		return err
	}
	return errors.Join(work(dir), os.RemoveAll(dir))
}

// playLive builds the lesson and plays it through, and then calls done while its processes last.
func (l *Lesson) playLive(ctx context.Context, launch Launcher, visit func(*player), done func(p *player, dir string) error) error {
	return inTemporaryFolder(func(dir string) error {
		s, err := l.build(ctx, dir, launch)
		if err != nil {
			return err
		}
		p := newPlayer(l, s)
		if err = p.playThrough(func() { visit(p) }); err == nil {
			err = done(p, dir)
		}
		return errors.Join(err, p.close())
	})
}
