package rtld

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/trace"
)

// maxPageCounts bounds how often one program's pages are counted, since each
// count walks its whole address space.
const maxPageCounts = 32

// mapping is a line of /proc/PID/maps.
type mapping struct {
	start, end uint64
	perms      string
	offset     uint64
	inode      uint64
	path       string // or a label in brackets
}

func parseMapping(line string) (m mapping, ok bool) {
	fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 6)
	if len(fields) < 5 || len(fields[1]) != len("rwxp") {
		return m, false
	}
	start, end, ok := strings.Cut(fields[0], "-")
	m.start, _ = strconv.ParseUint(start, 16, 64)
	m.end, _ = strconv.ParseUint(end, 16, 64)
	m.offset, _ = strconv.ParseUint(fields[2], 16, 64)
	m.inode, _ = strconv.ParseUint(fields[4], 10, 64)
	m.perms = fields[1]
	if len(fields) > 5 {
		m.path = strings.ReplaceAll(strings.TrimLeft(fields[5], " "), `\012`, "\n")
	}
	return m, ok && m.start < m.end
}

func (t *thread) mappings() (all []mapping) {
	text, _ := t.ReadProc("maps")
	for line := range strings.Lines(string(text)) {
		if m, ok := parseMapping(line); ok {
			m.path = t.inRoot(m.path)
			all = append(all, m)
		}
	}
	return all
}

func mappingAt(mappings []mapping, addr uint64) mapping {
	for _, m := range mappings {
		if m.start <= addr && addr < m.end {
			return m
		}
	}
	return mapping{}
}

func (m mapping) prot() trace.Prot {
	return prot(m.perms[0] == 'r', m.perms[1] == 'w', m.perms[2] == 'x')
}

// describe gives the event for a mapping that was there already. It names only
// the files that are objects: the rest are the program's own business.
func (im *image) describe(m mapping, by trace.Mapper) *trace.Mmap {
	event := &trace.Mmap{Addr: m.start, Size: m.end - m.start, Prot: m.prot(), Flags: unix.MAP_PRIVATE, By: by}
	if m.perms[3] == 's' {
		event.Flags = unix.MAP_SHARED
	}
	o := im.objectAt(m.start)
	if o != nil {
		event.Object, event.Segment = o.Object, o.segmentAt(m.start)
	}
	switch {
	case m.inode == 0:
		event.Flags, event.Label = event.Flags|unix.MAP_ANONYMOUS, m.path
	case o != nil:
		event.Path, event.Offset = o.Path, m.offset
	default:
		event.Label = "[file]"
	}
	return event
}

// readMapped reads the file behind a mapping. Only a privileged ldtui can read
// one that has been deleted or replaced.
func (t *thread) readMapped(m mapping) (*binary, error) {
	if file, err := t.readFile(unix.Open(t.Proc(fmt.Sprintf("map_files/%x-%x", m.start, m.end)), readFlags, 0)); err == nil {
		return file, nil
	}
	if !strings.HasPrefix(m.path, "/") || strings.HasSuffix(m.path, " (deleted)") {
		return nil, errors.New("its file has been deleted or replaced; run ldtui as root to read it")
	}
	return t.readFile(t.open(m.path))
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
		if m, ok := parseMapping(line); ok {
			current = new(trace.PageRange)
			if t.objectAt(m.start) != nil {
				ranges = append(ranges, trace.PageRange{Addr: m.start, Size: m.end - m.start, Object: t.objectAt(m.start).Object})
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
