package rtld

import (
	"time"

	"ldtui/trace"
)

// Clock dates a run's events. It stands still while the user has the process stopped.
type Clock struct {
	Began    time.Time
	pausedAt time.Time
	paused   time.Duration
	cursor   trace.Event   // the time and thread of what is being handled
	exact    time.Duration // its time, which may lie before that of another thread's last event
}

// Pause stops the clock until [Clock.Resume].
func (c *Clock) Pause() { c.pausedAt = time.Now() }

// Resume lets the clock run.
func (c *Clock) Resume() {
	if !c.pausedAt.IsZero() {
		c.paused += time.Since(c.pausedAt)
	}
}

// at says when and where the events that are emitted next happened.
func (c *Clock) at(when time.Time, pid, tid int) {
	c.exact = when.Sub(c.Began) - c.paused
	c.cursor.Time, c.cursor.PID, c.cursor.TID = max(c.cursor.Time, c.exact), pid, tid
}

func (c *Clock) now() time.Duration { return c.cursor.Time }
