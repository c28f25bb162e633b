package views

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/guard"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// saver writes the run so far to a file.
type saver struct {
	tasks   *Tasks
	dialog  *dialog
	writing sync.WaitGroup
}

func (s *saver) ask(tl *timeline.Timeline) {
	s.dialog.Ask(ui.Question{
		Label:  "save as: ",
		Help:   "Enter alone picks a new name in the current folder. An earlier trace is replaced, but no other file.",
		Accept: func(path string) error { return s.save(tl, path) },
	})
}

// save writes the events so far, in the background.
func (s *saver) save(tl *timeline.Timeline, path string) error {
	file, err := create(tl.Trace(), path)
	if err != nil {
		return err
	}
	header, events := tl.Trace().Header, tl.Snapshot()
	s.dialog.Say(ui.Accent, "Saving to "+file.Name()+"…")
	// The writing starts here, so that it is finished even if the user quits at once.
	done := make(chan error, 1)
	s.writing.Add(1)
	guard.Go(func() {
		defer s.writing.Done()
		done <- errors.Join(trace.Save(file, header, events), file.Close())
	})
	s.tasks.Background(func() func() {
		err := <-done
		return func() {
			if err != nil {
				s.dialog.fail(err)
				return
			}
			s.dialog.Say(ui.Good, "Saved "+words.Count(len(events), "event")+" to "+file.Name()+".")
		}
	})
	return nil
}

func create(t *trace.Trace, path string) (*os.File, error) {
	if path == "" {
		var program string
		if exec := t.At(0).Process().Exec; exec != nil {
			program = exec.Path
		}
		return trace.CreateNew(program)
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(home, rest)
	}
	// Opening a pipe would hold the screen up, and a terminal would be garbled.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file; choose another name")
	}
	return trace.Create(path)
}
