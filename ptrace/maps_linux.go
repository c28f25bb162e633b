package ptrace

import (
	"bytes"
	"sort"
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

// Mappings is the lines of /proc/PID/maps, in order.
type Mappings []Mapping

// Mappings lists what the thread has mapped.
func (th *Thread) Mappings() Mappings {
	text, _ := th.ReadProc("maps")
	return parseMappings(text)
}

func parseMappings(text []byte) (all Mappings) {
	for line := range strings.Lines(string(text)) {
		if m, ok := ParseMapping(line); ok {
			all = append(all, m)
		}
	}
	return all
}

// At gives the mapping that holds addr, or the zero one.
func (all Mappings) At(addr uint64) Mapping {
	if i := sort.Search(len(all), func(i int) bool { return all[i].End > addr }); i < len(all) && all[i].Start <= addr {
		return all[i]
	}
	return Mapping{}
}

func (m Mapping) isRing() bool {
	named := strings.HasPrefix(m.Path, "/SYSV") || strings.HasPrefix(m.Path, "/memfd:"+ringName+" ")
	return named && m.End-m.Start-uint64(ringSize) < uint64(unix.Getpagesize())
}

// heapStart gives where the heap begins, or will once the program asks for one.
func (th *Thread) heapStart() uint64 {
	const startBrk = 47 - 3 // among the fields that follow the name
	text, _ := th.ReadProc("stat")
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) <= startBrk {
		return 0
	}
	addr, _ := strconv.ParseUint(fields[startBrk], 10, 64)
	return addr
}

// nearestGap gives the free address closest to addr at which size bytes fit. It leaves
// the heap and the stack the ends at which they grow.
func nearestGap(mappings []Mapping, heap, addr, size uint64) (best uint64) {
	distance := func(to uint64) uint64 { return max(to, addr) - min(to, addr) }
	below := Mapping{End: size} // keeps clear of NULL
	for _, above := range mappings {
		at, grows := below.End, below.Path == "[heap]" || below.End <= heap && heap < above.Start
		if above.Start <= addr {
			at, grows = above.Start-size, above.Path == "[stack]"
		}
		if above.Start >= below.End+size && !grows && (best == 0 || distance(at) < distance(best)) {
			best = at
		}
		below = above
	}
	return best
}
