package ptrace

import "time"

// Since gives the moment from which the thread counts as waiting for the tracer.
func (s Stopped) Since() time.Time { return s.Process.tracer.holdClock.since }

// HeldAt is [Process.Held] as of a hit whose thread did not wait. Another thread's wait may have gone on past it.
func (p *Process) HeldAt(when time.Time) time.Duration {
	return max(0, p.Held-max(0, p.heldUntil.Sub(when)))
}
