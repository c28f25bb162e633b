package ptrace

import "time"

// clock turns the processor's tick count, which is all that a probe can read
// without a call, into time.
type clock struct {
	start, now           time.Time
	startTicks, nowTicks uint64
	period               float64 // nanoseconds per tick
}

func newClock() clock {
	var c clock
	c.start, c.startTicks = readBoth()
	return c
}

// readBoth reads the two clocks at the same moment, trying again if the thread
// was preempted in between.
func readBoth() (now time.Time, count uint64) {
	const sameMoment, tries = 3 * time.Microsecond, 3
	for range tries {
		now, count = time.Now(), ticks()
		if time.Since(now) < sameMoment {
			break
		}
	}
	return now, count
}

func (c *clock) calibrate() {
	c.now, c.nowTicks = readBoth()
	c.period = float64(c.now.Sub(c.start)) / float64(max(1, c.nowTicks-c.startTicks))
}

// at gives the time of a count read before the last calibration.
func (c *clock) at(count uint64) time.Time {
	age := c.nowTicks - min(max(count, c.startTicks), c.nowTicks)
	return c.now.Add(-time.Duration(float64(age) * c.period))
}
