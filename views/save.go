package views

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

func (d *Debugger) askToSave() {
	d.prompt = &prompt{
		label:  "save as: ",
		help:   "Enter alone picks a new name in the current folder. An earlier trace is replaced, but no other file.",
		accept: d.save,
	}
}

// save writes the events so far, in the background.
func (d *Debugger) save(path string) error {
	file, err := d.create(path)
	if err != nil {
		return err
	}
	header, events := d.tl.Trace().Header, d.tl.Snapshot()
	d.say(ui.Accent, "Saving to "+file.Name()+"…")
	// The writing starts here, so that it is finished even if the user quits at once.
	done := make(chan error, 1)
	d.saving.Go(func() { done <- errors.Join(write(file, header, events), file.Close()) })
	d.background(func() func() {
		err := <-done
		return func() {
			if err != nil {
				d.fail(err)
				return
			}
			d.say(ui.Good, "Saved "+text.Count(len(events), "event")+" to "+file.Name()+".")
		}
	})
	return nil
}

func (d *Debugger) create(path string) (*os.File, error) {
	if path == "" {
		var program string
		if exec := d.tl.Trace().At(0).Process().Exec; exec != nil {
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

func write(file *os.File, header trace.Header, events []trace.Event) error {
	w := trace.NewWriter(file, header)
	for _, e := range events {
		if w.Write(e) != nil {
			break // Close returns the error
		}
	}
	return w.Close()
}
