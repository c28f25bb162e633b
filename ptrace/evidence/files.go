package evidence

import (
	"maps"

	"ldtui/elf"
)

// The stage before this one closes a file as soon as no process has it loaded, and
// reopens it for the next that does.

// maxIdleFiles is how many files are remembered for a next load, besides those in use.
const maxIdleFiles = 4096

// noFile stands in for a file that has been dropped.
var noFile = new(elf.File)

func (f *file) dropped() bool { return f.File == noFile }

func (f *file) readable() bool { return !f.dropped() && f.Readable() }

// dropIdleFiles bounds the memory of a run that loads ever new files.
func (g *Gatherer) dropIdleFiles() {
	if len(g.files) < g.filesInUse+maxIdleFiles {
		return
	}
	for key, f := range g.files {
		if f.Closed() {
			f.File, f.shared, f.variables = noFile, nil, nil
			delete(g.files, key)
		}
	}
	g.filesInUse = len(g.files)
	g.exports.prune()
	maps.DeleteFunc(g.compared, func(c comparison, _ bool) bool { return c.winner.dropped() || c.by.dropped() })
}

// revisit runs read with the files that have been closed since the scene was taken, as far
// as they are still on the disk. If read needs any other, it is cut short.
func (s *scene) revisit(read func()) {
	for _, o := range s.objects {
		if o.file.readable() {
			continue
		}
		if f, err := s.disk.open(o.Path); err == nil && f.Size() == o.FileSize && f.BuildID() == o.BuildID {
			defer func(closed *elf.File) { o.file.File = closed }(o.file.File)
			o.file.File = f
		}
	}
	_ = elf.Guard(read)
}

// closeFiles lets go of all that was opened for the event at hand.
func (d *disk) closeFiles() {
	for _, f := range d.files {
		f.Close()
	}
	clear(d.files)
}
