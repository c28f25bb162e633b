package ptrace

import (
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Mapping is a line of /proc/PID/maps.
type Mapping struct {
	Start, End uint64
	Perms      string
	Offset     uint64
	Inode      uint64
	Path       string // or a label in brackets
}

// ParseMapping reports false for the other lines that smaps has.
func ParseMapping(line string) (m Mapping, ok bool) {
	fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 6)
	if len(fields) < 5 || len(fields[1]) != len("rwxp") {
		return m, false
	}
	start, end, ok := strings.Cut(fields[0], "-")
	m.Start, _ = strconv.ParseUint(start, 16, 64)
	m.End, _ = strconv.ParseUint(end, 16, 64)
	m.Offset, _ = strconv.ParseUint(fields[2], 16, 64)
	m.Inode, _ = strconv.ParseUint(fields[4], 10, 64)
	m.Perms = fields[1]
	if len(fields) > 5 {
		m.Path = strings.ReplaceAll(strings.TrimLeft(fields[5], " "), `\012`, "\n")
	}
	return m, ok && m.Start < m.End
}

// Mappings lists what the thread has mapped, in order.
func (th *Thread) Mappings() (all []Mapping) {
	text, _ := th.ReadProc("maps")
	for line := range strings.Lines(string(text)) {
		if m, ok := ParseMapping(line); ok {
			all = append(all, m)
		}
	}
	return all
}

func (m Mapping) isRing() bool {
	named := strings.HasPrefix(m.Path, "/SYSV") || strings.HasPrefix(m.Path, "/memfd:"+ringName+" ")
	return named && m.End-m.Start-uint64(ringSize) < uint64(unix.Getpagesize())
}

// nearestGap gives the free address closest to addr at which size bytes fit. It leaves
// the heap and the stack the ends at which they grow.
func nearestGap(mappings []Mapping, addr, size uint64) (best uint64) {
	distance := func(to uint64) uint64 { return max(to, addr) - min(to, addr) }
	for i := 1; i < len(mappings); i++ {
		below, above := mappings[i-1], mappings[i]
		at, grows := below.End, below.Path == "[heap]"
		if above.Start <= addr {
			at, grows = above.Start-size, above.Path == "[stack]"
		}
		if above.Start-below.End >= size && !grows && (best == 0 || distance(at) < distance(best)) {
			best = at
		}
	}
	return best
}
