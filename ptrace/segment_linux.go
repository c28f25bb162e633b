package ptrace

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The ring is shared by the tracer and every traced process. A probe claims a
// record, fills it, and publishes it by pushing it on a list with one atomic
// instruction. A thread that is interrupted, stopped or killed half-way thus
// holds up nobody: at worst its record stays claimed, and others pass it by.
const (
	recordCount = 4096
	textSize    = 160
	ringSize    = int(unsafe.Sizeof(ringMemory{}))

	ownerAsleep = 1 << 31    // in record.owner: the thread waits on a futex
	ownerDied   = 0x40000000 // FUTEX_OWNER_DIED, in ringMemory.tracer

	futexWait = 0
	futexWake = 1

	// The values of ringMemory.asleep, besides zero.
	napping  = 1
	sleeping = 2
)

// record is one hit of a probe. It and ringMemory have twins in machine/routine/probe.c.
type record struct {
	owner  atomic.Uint32 // the thread's ID; zero while the record is free
	next   uint32        // the index of the record published before it, plus one
	tag    uint32
	token  uint32
	cpu, _ uint32
	ticks  uint64
	sp     uint64
	args   [MaxArgs]uint64
	text   [textSize]byte
}

// ringMemory is the shared memory. Its busy words have a cache line each.
type ringMemory struct {
	// tracer is a robust futex: the kernel sets ownerDied in it when the
	// tracer's thread ends, however that happens.
	tracer    atomic.Uint32
	holdAll   atomic.Uint32
	tracerCPU atomic.Uint32
	asleep    atomic.Uint32 // how deeply the tracer sleeps
	bell      atomic.Uint32 // it sleeps on this word, which counts its wake-ups
	full      atomic.Uint32 // probes that found no free record sleep on this word
	_         [40]byte

	claimed atomic.Uint32 // counts attempts to claim a record
	_       [60]byte
	newest  atomic.Uint32 // the index of the last record published, plus one
	_       [124]byte

	records [recordCount]record
}

// segment is the tracer's side of one ringMemory.
type segment struct {
	*ringMemory
	reached uint32 // the index of the newest record collected, plus one
	robust  robustList
}

func newSegment(memory []byte) *segment {
	return &segment{ringMemory: (*ringMemory)(unsafe.Pointer(&memory[0]))}
}

// wordAt returns nil for an offset that is no word's.
func (s *segment) wordAt(offset uint64) *atomic.Uint32 {
	if offset >= uint64(ringSize) || offset%4 != 0 {
		return nil
	}
	return (*atomic.Uint32)(unsafe.Add(unsafe.Pointer(s.ringMemory), offset))
}

// collect appends the published records, newest first.
func (s *segment) collect(batch []*record, tracerCPU uint32) []*record {
	if s.tracerCPU.Load() != tracerCPU {
		s.tracerCPU.Store(tracerCPU)
	}
	// Probes must not poll for room: a thousand of them would starve the tracer.
	if s.full.Load() != 0 {
		s.full.Store(0)
		wakeFutex(&s.full)
	}
	if s.newest.Load() == 0 {
		s.rewind()
		return batch
	}
	s.reached = s.newest.Swap(0)
	for i, n := s.reached, 0; i-1 < recordCount && n < recordCount; i, n = s.records[i-1].next, n+1 {
		batch = append(batch, &s.records[i-1])
	}
	return batch
}

// rewind sends probes back to the start of a ring that is empty, because each page
// that is used costs a fault in every process. They pass by a record that is still claimed.
func (s *segment) rewind() {
	const enough = 64
	if s.reached > enough {
		s.claimed.Store(0)
		s.reached = 0
	}
}

func (s *segment) wake() {
	s.asleep.Store(0)
	s.bell.Add(1)
	wakeFutex(&s.bell)
}

// robustList is the kernel's robust_list_head, with a single entry.
type robustList struct {
	first, futexOffset, pending uintptr
	entry                       uintptr
}

// reportDeath makes s.tracer a robust futex of the calling thread. The list is
// in the tracer's own memory, out of the program's reach.
func (s *segment) reportDeath() error {
	s.tracer.Store(uint32(unix.Gettid()))
	list := &s.robust
	head, entry := uintptr(unsafe.Pointer(list)), uintptr(unsafe.Pointer(&list.entry))
	list.first, list.entry, list.futexOffset = entry, head, uintptr(unsafe.Pointer(&s.tracer))-entry
	return setRobustList(head)
}

func setRobustList(head uintptr) error {
	if _, _, errno := unix.RawSyscall(unix.SYS_SET_ROBUST_LIST, head, unsafe.Offsetof(robustList{}.entry), 0); errno != 0 {
		return errno
	}
	return nil
}

// free returns the record to the ring, which also releases a waiting thread.
func (rec *record) free() {
	if rec.owner.Swap(0)&ownerAsleep != 0 {
		wakeFutex(&rec.owner)
	}
}

func wakeFutex(word *atomic.Uint32) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, math.MaxInt32)
}

// waitFutex always has a timeout, so that a signal handler ends the wait despite SA_RESTART.
// waitFutex keeps its processor during a short wait. Giving that up costs more than the wait, and
// makes the runtime's monitor thread wake every 20 µs.
func waitFutex(word *atomic.Uint32, value uint32, limit time.Duration) {
	timeout := unix.NsecToTimespec(int64(limit))
	if limit <= napTime {
		_, _, _ = unix.RawSyscall6(
			unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(value), uintptr(unsafe.Pointer(&timeout)), 0, 0)
		return
	}
	_, _, _ = unix.Syscall6(
		unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(value), uintptr(unsafe.Pointer(&timeout)), 0, 0)
}
