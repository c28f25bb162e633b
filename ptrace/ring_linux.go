package ptrace

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const noCPU = math.MaxUint32

// ring is where the tracer takes the records of probes from, and sleeps while there are none.
type ring struct {
	first       *segment   // the one that the tracer sleeps on
	segments    []*segment // that, in sysv, and the one in file once a process has needed it
	sysv        sysvMemory
	file        *os.File
	forwarder   sync.WaitGroup
	closed      atomic.Bool
	deathUnseen error // why no probe may wait for this tracer

	clock     clock
	placement placement
	lastCPU   uint32    // of the newest record
	batch     []*record // collected and not yet handed out, newest first
}

func newRing() (*ring, error) {
	sysv, memory, err := newSysvMemory()
	if err != nil {
		return nil, fmt.Errorf("map the ring: %w", err)
	}
	first := newSegment(memory)
	return &ring{
		first: first, segments: []*segment{first}, sysv: sysv, deathUnseen: first.reportDeath(),
		clock: newClock(), placement: newPlacement(), lastCPU: noCPU,
	}, nil
}

// openFile adds the segment that can be sent to a process. A thread sleeps on one futex
// and has one robust list, so a second thread stands in for the tracer there.
func (r *ring) openFile() error {
	if r.file != nil {
		return nil
	}
	file, memory, err := newMemoryFile()
	if err != nil {
		return fmt.Errorf("make a memory file: %w", err)
	}
	second, ready := newSegment(memory), make(chan struct{})
	second.holdAll.Store(r.first.holdAll.Load())
	r.file, r.segments = file, append(r.segments, second)
	r.forwarder.Go(func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_ = second.reportDeath() // it worked for the first
		close(ready)
		for rung := second.bell.Load(); !r.closed.Load(); rung = second.bell.Load() {
			r.wake()
			waitFutex(&second.bell, rung, Forever)
		}
		_ = setRobustList(0)
	})
	<-ready
	return nil
}

func (r *ring) holdAtEveryHook() {
	for _, s := range r.segments {
		s.holdAll.Store(1)
	}
}

// close makes every probe pass through.
func (r *ring) close() {
	r.closed.Store(true)
	for _, s := range r.segments {
		s.tracer.Store(ownerDied)
		s.wake()
	}
	r.forwarder.Wait()
	_ = setRobustList(0)
	for r.collect(); len(r.batch) > 0; {
		r.next().free()
	}
}

func (r *ring) unmap() {
	r.placement.close()
	for _, s := range r.segments {
		_ = unix.MunmapPtr(unsafe.Pointer(s.ringMemory), uintptr(ringSize))
	}
	_ = r.file.Close() // nothing was written to it, and it may be nil
}

// collect takes the published records, and reports whether any are waiting.
func (r *ring) collect() bool {
	if len(r.batch) > 0 {
		return true
	}
	for _, s := range r.segments {
		r.batch = s.collect(r.batch, r.tracerCPU())
	}
	if len(r.batch) == 0 {
		return false
	}
	r.clock.calibrate()
	r.lastCPU = r.batch[0].cpu
	r.placement.update(r.lastCPU, r.clock.now)
	for _, s := range r.segments {
		s.tracerCPU.Store(r.tracerCPU())
	}
	return true
}

// tracerCPU tells a probe that waits whether to spin: not on that processor, and with noCPU on none.
func (r *ring) tracerCPU() uint32 {
	if r.placement.crowded() {
		return noCPU
	}
	return processor()
}

// stopSpinners sends the probes that wait to sleep, until the next records are collected.
func (r *ring) stopSpinners() {
	for _, s := range r.segments {
		s.tracerCPU.Store(noCPU)
	}
}

// next returns the oldest collected record, or nil.
func (r *ring) next() *record {
	if len(r.batch) == 0 {
		return nil
	}
	rec := r.batch[len(r.batch)-1]
	r.batch = r.batch[:len(r.batch)-1]
	return rec
}

// worthSpinning reports whether the thread that last wrote is likely to be running,
// on another processor.
func (r *ring) worthSpinning() bool {
	return r.lastCPU != noCPU && r.lastCPU != processor() && !r.placement.crowded()
}

// spin watches for a record for a few microseconds.
func (r *ring) spin() {
	for i := 0; i < 200 && !slices.ContainsFunc(r.segments, func(s *segment) bool { return s.newest.Load() != 0 }); i++ {
		relax()
	}
}

// sleep waits for a wake-up, napping or sleeping. It calls busy once wake-ups can
// no longer be missed, and does not wait if that is true.
func (r *ring) sleep(depth uint32, limit time.Duration, busy func() bool) {
	rung := r.first.bell.Load()
	for _, s := range r.segments {
		s.asleep.Store(depth)
	}
	if !busy() {
		waitFutex(&r.first.bell, rung, limit)
	}
	for _, s := range r.segments {
		s.asleep.Store(0)
	}
}

// wake is safe on any goroutine.
func (r *ring) wake() { r.first.wake() }
