package ptrace

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// mapping is a line of /proc/PID/maps.
type mapping struct {
	start, end  uint64
	perms, name string
}

func (th *Thread) mappings() (mappings []mapping) {
	const nameField = 5
	text, _ := th.ReadProc("maps")
	for line := range bytes.Lines(text) {
		fields := append(strings.Fields(string(line)), "")
		start, end, _ := strings.Cut(fields[0], "-")
		m := mapping{perms: fields[1], name: fields[nameField]}
		m.start, _ = strconv.ParseUint(start, 16, 64)
		m.end, _ = strconv.ParseUint(end, 16, 64)
		mappings = append(mappings, m)
	}
	return mappings
}

func (m mapping) isRing() bool {
	return (strings.HasPrefix(m.name, "/SYSV") || m.name == "/memfd:"+ringName) && m.end-m.start-uint64(ringSize) < uint64(unix.Getpagesize())
}

// nearestGap gives the free address closest to addr at which size bytes fit. It leaves
// the heap and the stack the ends at which they grow.
func nearestGap(mappings []mapping, addr, size uint64) (best uint64) {
	distance := func(to uint64) uint64 { return max(to, addr) - min(to, addr) }
	for i := 1; i < len(mappings); i++ {
		below, above := mappings[i-1], mappings[i]
		at, grows := below.end, below.name == "[heap]"
		if above.start <= addr {
			at, grows = above.start-size, above.name == "[stack]"
		}
		if above.start-below.end >= size && !grows && (best == 0 || distance(at) < distance(best)) {
			best = at
		}
	}
	return best
}
