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

// dryRun builds a lesson and plays it through unseen, so that a machine on which
// it goes otherwise is found out before the class is watching.
func (l *Lesson) dryRun(ctx context.Context, dir string, launch Launcher, visit func(*player) error) (setup, error) {
	s, err := l.build(ctx, dir, launch)
	if err == nil {
		err = newPlayer(l, s).playThrough(visit)
	}
	return s, err
}

// playThrough goes to every point, closes the player, and gives all that was not as the script
// says. A move that fails ends it. If visit is set, it is called at each point while all is well.
func (p *player) playThrough(visit func(*player) error) (err error) {
	for to := range p.lesson.points {
		if failure := p.advance(to); failure != nil {
			return errors.Join(err, failure, p.close())
		}
		err = errors.Join(err, p.arrive(to), p.checkStress())
		if err == nil && visit != nil {
			err = visit(p)
		}
	}
	return errors.Join(err, p.close())
}

// checkStress finds whether what the point stresses is on show.
func (p *player) checkStress() error {
	const ampleWidth, ampleHeight = 120, 50
	var errs []error
	shown := ansi.Strip(p.drawPanesAndTerminal(ampleWidth, ampleHeight))
	for i, stressed := range p.words.stress {
		if !strings.Contains(shown, stressed) {
			errs = append(errs, at(p.point().stress[i].line, unexpected("the screen lacks %q", stressed)))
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

// playLive is a dry run that leaves no files.
func (l *Lesson) playLive(ctx context.Context, launch Launcher, visit func(*player) error) error {
	return inTemporaryFolder(func(dir string) error {
		_, err := l.dryRun(ctx, dir, launch, visit)
		return err
	})
}
