package ptrace

import (
	"maps"
	"slices"
)

// Halt stops the thread until the next call of [Tracer.Next], wherever it is. It reports
// false for one that has ended, or that is blocked in vfork.
func (th *Thread) Halt() (Stopped, bool) {
	if th.stop == running && th.zombie() {
		return Stopped{}, false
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
