package rtld

import (
	"path"
	"slices"
	"strings"
	"time"

	"ldtui/ptrace"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
)

// The bounds on the watch that follows a failed call.
const (
	maxStderrNames  = 64
	maxStderrWrites = 256
	maxStderrTime   = 2 * time.Second
)

// stderrWatch tells whether a program names a failed dl* call in what it next writes to standard
// error. Nothing else sets a script that dies of the error apart from one that catches it.
type stderrWatch struct {
	open    bool
	since   time.Time // of the last failure
	writes  int
	pending []string // the names that nothing has been written after
	named   []string
	omitted []string // the names that all writes since have left out
}

// watchStderr starts the watch, while a thread still waits in a call that fails, or ends it. Under musl the gate has another use.
func (im *image) watchStderr(open bool) {
	if im.flavor == trace.Glibc && im.stderr.open != open {
		im.stderr = stderrWatch{open: open, since: time.Now()}
		_ = im.space.SetGate(open) // it fails only if the process has ended
	}
}

// expect adds the name of a call that has failed.
func (w *stderrWatch) expect(name string) {
	name = path.Base(name)
	if w.open && len(w.pending)+len(w.named)+len(w.omitted) < maxStderrNames && !slices.Contains(w.pending, name) {
		w.pending, w.since = append(slices.Clip(w.pending), name), time.Now()
	}
}

func (ms *messages) wroteStderr(h *ptrace.Hit) {
	w := &ms.stderr
	w.writes++
	if w.writes > maxStderrWrites || h.Time.Sub(w.since) > maxStderrTime {
		ms.watchStderr(false)
		return
	}
	var text string
	if h.Hook.Kind == sites.Writev {
		text = ms.writtenText(h)
	} else {
		text = ms.writtenPart(h.Args[1], h.Args[2])
	}
	names := slices.Concat(w.omitted, w.pending)
	w.pending, w.omitted = nil, nil
	for _, name := range names {
		if strings.Contains(text, name) {
			w.named = append(slices.Clip(w.named), name)
		} else {
			w.omitted = append(w.omitted, name)
		}
	}
}
