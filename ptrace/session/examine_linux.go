package session

import (
	"fmt"
	"io"

	"ldtui/elf"
	"ldtui/ptrace/examine"
	"ldtui/trace/memory"
)

// Examine looks at the process while it is held. If it is running, that waits until it stops.
func (s *Session) Examine(q memory.Query) (page memory.Page, err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.closing.Load() {
		return page, io.EOF
	}
	err = s.onTracerThread(func() error {
		return elf.Guard(func() { page = s.loop.examine(q) })
	})
	return page, err
}

func (l *loop) examine(q memory.Query) memory.Page {
	th := l.tracer.Thread(q.TID)
	if th == nil {
		return memory.Page{Incomplete: fmt.Sprintf("Thread %d has ended, or is no longer traced.", q.TID)}
	}
	view, ok := l.watcher.View(th)
	if !ok {
		return memory.Page{Incomplete: "ldtui cannot read this process."}
	}
	return examine.Examine(q, th, view, l.lines)
}
