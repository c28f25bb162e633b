package evidence

import (
	"io/fs"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/trace"
)

// Event is a trace event, with what it takes to see the files as its process does.
type Event struct {
	trace.Event
	Stat fs.FileInfo // of a Load: its file, as the loader opened it
	File *elf.File   // of a Load
	Root search.Root // of an Exec in a chroot or another mount namespace
}

// Pass takes the run's next event, and hands on that event and then its evidence.
func (g *Gatherer) Pass(e Event, next func(trace.Event)) {
	next(e.Event)
	loaded, _ := e.Data.(*trace.Load)
	if _, exec := e.Data.(*trace.Exec); exec && e.Root != "" {
		g.process(e.PID).disk = newDisk(e.Root)
	} else if exec {
		g.process(e.PID).disk = g.host
	}
	for _, e.Data = range g.Observe(e.Event, e.File) {
		next(e.Event)
	}
	// A look at the path would come too late, as the program has run on.
	if loaded != nil && g.files[e.File] != nil && !trace.IsSystemFile(loaded.Path) {
		g.files[e.File].stat = e.Stat
	}
}
