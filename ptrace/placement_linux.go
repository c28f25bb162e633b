package ptrace

import (
	"bytes"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// moveInterval keeps the tracer from chasing threads that are on every processor.
	moveInterval = 2 * time.Millisecond
	// loadInterval is how often it counts the tasks that want a processor, and loadSamples
	// roughly how many such counts it takes to change its mind.
	loadInterval = 500 * time.Microsecond
	loadSamples  = 8
)

// placement decides whether the tracer's thread works beside the program or in turn with it.
//
// The scheduler keeps two threads that wake each other on one processor. While another is idle,
// the tracer moves there and both spin. While none is, spinning would only take time from the program.
type placement struct {
	allowed unix.CPUSet
	movedAt time.Time // zero while it may run on any of those

	loadavg   int // a descriptor
	countedAt time.Time
	crowding  int // from zero to loadSamples
}

func newPlacement() placement {
	fd, _ := unix.Open("/proc/loadavg", unix.O_RDONLY|unix.O_CLOEXEC, 0) // without it no machine is crowded
	return placement{loadavg: fd}
}

func (p *placement) close() { _ = unix.Close(p.loadavg) }

func (p *placement) crowded() bool { return p.crowding > loadSamples/2 }

// update takes the processor on which a thread of the program has just run.
func (p *placement) update(cpu uint32, now time.Time) {
	const cpuMask = 0xfff // the rest is the NUMA node
	p.countLoad(now)
	switch {
	case p.crowded() && !p.movedAt.IsZero():
		_ = unix.SchedSetaffinity(0, &p.allowed)
		p.movedAt = time.Time{}
	case !p.crowded() && cpu == processor() && now.Sub(p.movedAt) >= moveInterval:
		if p.movedAt.IsZero() {
			_ = unix.SchedGetaffinity(0, &p.allowed)
		}
		others := p.allowed
		others.Clear(int(cpu & cpuMask))
		_ = unix.SchedSetaffinity(0, &others) // with no other processor it fails, and changes nothing
		p.movedAt = now
	}
}

func (p *placement) countLoad(now time.Time) {
	if now.Sub(p.countedAt) < loadInterval {
		return
	}
	p.countedAt = now
	var text [64]byte // such as "0.20 0.18 0.12 2/80 11206", where 2 is the count
	n, _ := unix.Pread(p.loadavg, text[:], 0)
	before, _, _ := bytes.Cut(text[:max(n, 0)], []byte("/"))
	runnable, _ := strconv.Atoi(string(before[bytes.LastIndexByte(before, ' ')+1:]))
	if runnable > runtime.NumCPU() {
		p.crowding = min(p.crowding+1, loadSamples)
	} else {
		p.crowding = max(p.crowding-1, 0)
	}
}
