package evidence

import (
	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/trace"
)

// Event is a trace event, with what it takes to see the files as its process does.
type Event struct {
	trace.Event
	File *elf.File   // of a Load
	Root search.Root // of an Exec in a chroot or another mount namespace
}

// Pass takes the run's next event, and hands on that event and then its evidence.
func (g *Gatherer) Pass(e Event, next func(trace.Event)) {
	next(e.Event)
	if _, exec := e.Data.(*trace.Exec); exec && e.Root != "" {
		g.process(e.PID).disk = newDisk(e.Root)
	} else if exec {
		g.process(e.PID).disk = g.host
	}
	for _, e.Data = range g.Observe(e.Event, e.File) {
		next(e.Event)
	}
}
