package ptrace

import (
	"time"

	"golang.org/x/sys/unix"
)

// moveInterval keeps the tracer from chasing threads that are on every processor.
const moveInterval = 2 * time.Millisecond

// placement keeps the tracer's thread off the processor that the program runs on.
// The scheduler takes two threads that wake each other for a pair that runs in
// turn, and keeps them on one processor, when they could be working side by side.
type placement struct {
	allowed unix.CPUSet
	movedAt time.Time
}

func (p *placement) avoid(cpu uint32, now time.Time) {
	const cpuMask = 0xfff // the rest is the NUMA node
	if now.Sub(p.movedAt) < moveInterval {
		return
	}
	if p.movedAt.IsZero() {
		_ = unix.SchedGetaffinity(0, &p.allowed)
	}
	others := p.allowed
	others.Clear(int(cpu & cpuMask))
	_ = unix.SchedSetaffinity(0, &others) // with no other processor it fails, and changes nothing
	p.movedAt = now
}
