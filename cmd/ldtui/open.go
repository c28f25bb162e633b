package main

import (
	"errors"
	"fmt"
	"runtime/debug"

	"ldtui/trace"
	"ldtui/trace/words"
)

// opened is a trace that a command reads.
type opened struct {
	*trace.File
	name   string
	warned error // the Incomplete that the user knows of
}

// readFiles opens traces for answer.
func readFiles(paths []string, answer func([]*trace.File) error) error {
	var all []opened
	var files []*trace.File
	for _, path := range paths {
		f, err := openFile(path)
		if err != nil {
			return err
		}
		defer f.Close()
		o := opened{File: f, name: path}
		o.warn()
		all, files = append(all, o), append(files, f)
	}
	return conclude(answer(files), all...)
}

func openFile(path string) (*trace.File, error) {
	f, err := trace.OpenFile(path, newProgress())
	switch {
	case errors.Is(err, trace.ErrNewer):
		return nil, fmt.Errorf("%w; upgrade ldtui to open it", err)
	case errors.Is(err, trace.ErrCut), errors.Is(err, trace.ErrDamaged):
		return nil, fmt.Errorf("%w; copy or record it again", err)
	case err != nil:
		return nil, fmt.Errorf("%w (`ldtui record -o FILE -- PROGRAM` makes a trace)", err)
	case f.Len() == 0:
		return nil, errors.Join(fmt.Errorf("%s holds no events; record it again", path), f.Close())
	}
	if f.Len() < smallTrace {
		debug.SetGCPercent(400)
	}
	return f, nil
}

// smallTrace is the number of events below which memory is no concern. Nearly all of it is
// events that stay, and looking for garbage among them would be a quarter of a command's time.
const smallTrace = 100_000

func (o *opened) warn() {
	if o.Incomplete != nil && !errors.Is(o.Incomplete, o.warned) {
		o.warned = o.Incomplete
		remark("warning: %s is %v; using the events up to there", o.name, o.Incomplete)
	}
}

// conclude says what an answer could not draw on. One from part of a file has the status
// of trouble, unless the file was only cut short, and so holds nothing more.
func conclude(answer error, files ...opened) error {
	exit, hasStatus := errors.AsType[exitError](answer)
	for _, o := range files {
		o.warn()
		if o.Incomplete != nil && !errors.Is(o.Incomplete, trace.ErrCut) && (answer == nil || hasStatus) {
			answer = exitError{statusTrouble, exit.err}
		}
		if o.Abridged > 0 {
			remark("a long process repeats its dl* calls, and this leaves out %s of those; `ldtui dump` has them all",
				words.Count(o.Abridged, "event"))
		}
	}
	return answer
}

// newProgress keeps a line up to date on a terminal, during each pass that is slow.
func newProgress() trace.Progress {
	var status statusLine
	return func(done, size int64) {
		if done < size {
			status.show("reading the trace, %2d%%", 100*done/size)
			return
		}
		status.clear()
		status = statusLine{}
	}
}
