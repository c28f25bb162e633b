package ptrace

import (
	"maps"
	"slices"
	"time"
)

// haltPatience outlasts a page fault, and not a file server that is down.
const haltPatience = 2 * time.Second

// Halt stops the thread until the next call of [Tracer.Next], wherever it is. It reports
// false for one that has ended, or that is blocked in vfork or deep in the kernel.
func (th *Thread) Halt() (Stopped, bool) {
	for start := time.Now(); th.stop == running; time.Sleep(time.Millisecond) {
		st, _ := readStatus(th.ID)
		if st.zombie || th.inVfork || time.Since(start) > haltPatience {
			th.interrupt() // so that it stops before it runs on
			return Stopped{}, false
		}
		if !st.inKernel {
			break
		}
	}
	th.halt()
	return Stopped{th}, th.stop != running
}

// Threads lists the process's threads, by ID.
func (p *Process) Threads() []*Thread {
	return slices.SortedFunc(maps.Values(p.threads), func(a, b *Thread) int { return a.ID - b.ID })
}

// Processes lists those that are traced, by ID.
func (t *Tracer) Processes() []*Process {
	return slices.SortedFunc(maps.Values(t.processes), func(a, b *Process) int { return a.PID - b.PID })
}
