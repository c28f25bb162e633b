package rtld

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/trace"
)

// maxPageCounts bounds how often one program's pages are counted, since each
// count walks its whole address space.
const maxPageCounts = 32

// mappings gives paths as the process sees them.
func (t *thread) mappings() ptrace.Mappings {
	all := t.Mappings()
	for i := range all {
		all[i].Path = t.inRoot(all[i].Path)
	}
	return all
}

// describe gives the event for a mapping that was there already. It names only
// the files that are objects: the rest are the program's own business.
func (im *image) describe(m ptrace.Mapping, by trace.Mapper) *trace.Mmap {
	allowed := prot(m.Perms[0] == 'r', m.Perms[1] == 'w', m.Perms[2] == 'x')
	event := &trace.Mmap{Addr: m.Start, Size: m.End - m.Start, Prot: allowed, Flags: unix.MAP_PRIVATE, By: by}
	if m.Perms[3] == 's' {
		event.Flags = unix.MAP_SHARED
	}
	o := im.objectAt(m.Start)
	if o != nil {
		event.Object, event.Segment = o.Object, o.segmentAt(m.Start)
	}
	switch {
	case m.Inode == 0:
		event.Flags, event.Label = event.Flags|unix.MAP_ANONYMOUS, m.Path
	case o != nil:
		event.Path, event.Offset = o.Path, m.Offset
	default:
		event.Label = "[file]"
	}
	return event
}

// readMapped reads the file behind a mapping. Only a privileged ldtui can read
// one that has been deleted or replaced.
func (t *thread) readMapped(m ptrace.Mapping) (*binary, error) {
	if file, err := t.readFile(unix.Open(t.Proc(fmt.Sprintf("map_files/%x-%x", m.Start, m.End)), readFlags, 0)); err == nil {
		return file, nil
	}
	if !strings.HasPrefix(m.Path, "/") || strings.HasSuffix(m.Path, deletedMark) {
		return nil, errors.New("its file has been deleted or replaced; run ldtui as root to read it")
	}
	return t.readFile(t.open(m.Path))
}

// countPages reports how much of each object is resident, and how it is shared.
func (t *thread) countPages() {
	if !t.CountPages || t.pageCounts >= maxPageCounts {
		return
	}
	t.pageCounts++
	text, _ := t.ReadProc("smaps")
	var ranges []trace.PageRange
	current := new(trace.PageRange)
	for line := range strings.Lines(string(text)) {
		if m, ok := ptrace.ParseMapping(line); ok {
			current = new(trace.PageRange)
			if t.objectAt(m.Start) != nil {
				ranges = append(ranges, trace.PageRange{Addr: m.Start, Size: m.End - m.Start, Object: t.objectAt(m.Start).Object})
				current = &ranges[len(ranges)-1]
			}
			continue
		}
		key, value, _ := strings.Cut(line, ":")
		kilobytes, _ := strconv.ParseUint(strings.Trim(value, " kB\n"), 10, 64)
		switch size := kilobytes << 10; key {
		case "Shared_Clean", "Shared_Dirty":
			current.Shared += size
		case "Private_Clean", "Private_Dirty":
			current.Clean += size
		case "Anonymous": // Dirty would also count a file that was only just written
			current.Private = min(size, current.Clean)
			current.Clean -= current.Private
		}
	}
	t.emit(&trace.Pages{Ranges: ranges})
}
