package ptrace

import (
	"fmt"
	"math"
	"os"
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
	recordShift = 8
	recordCount = 4096
	textSize    = 1<<recordShift - 96

	ownerAsleep = 1 << 31    // in record.owner: the thread waits on a futex
	ownerDied   = 0x40000000 // FUTEX_OWNER_DIED, in ringMemory.tracer

	noCPU = math.MaxUint32

	futexWait = 0
	futexWake = 1

	// The values of ringMemory.asleep, besides zero.
	napping  = 1
	sleeping = 2
)

// record is one hit of a probe.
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
	asleep    atomic.Uint32 // the tracer sleeps on this word
	nap       unix.Timespec // how long a probe sleeps before it looks whether the tracer lives
	full      atomic.Uint32 // probes that found no free record sleep on this word
	_         [28]byte

	claimed atomic.Uint32 // counts attempts to claim a record
	_       [60]byte
	newest  atomic.Uint32 // the index of the last record published, plus one
	_       [124]byte

	records [recordCount]record
}

// robustList is the kernel's robust_list_head, with a single entry.
type robustList struct {
	first, futexOffset, pending uintptr
	entry                       uintptr
}

// ring is the tracer's side of the shared memory. It is System V memory because
// a process can attach that in a chroot, and without a file descriptor.
type ring struct {
	*ringMemory
	memory    []byte
	id        int
	shareErr  error // why the memory is private instead
	uid       int   // of the user who may attach it, besides the tracer's
	robust    *robustList
	clock     clock
	placement placement
	lastCPU   uint32    // of the newest record
	reached   uint32    // its index, plus one
	batch     []*record // collected and not yet handed out, newest first
}

func newRing() (*ring, error) {
	const size = int(unsafe.Sizeof(ringMemory{}))
	r := &ring{uid: os.Geteuid(), clock: newClock(), lastCPU: noCPU}
	if r.id, r.shareErr = unix.SysvShmGet(unix.IPC_PRIVATE, size, 0o600); r.shareErr == nil {
		r.memory, r.shareErr = unix.SysvShmAttach(r.id, 0, 0)
		// Linux lets others attach it still, and frees it after the last user.
		_, _ = unix.SysvShmCtl(r.id, unix.IPC_RMID, nil)
	}
	if r.shareErr != nil { // traps need the futex to sleep on as well
		var err error
		if r.memory, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS); err != nil {
			return nil, fmt.Errorf("map the ring: %w", err)
		}
	}
	r.ringMemory = (*ringMemory)(unsafe.Pointer(&r.memory[0]))
	r.nap = unix.NsecToTimespec(100e6)
	r.tracer.Store(uint32(unix.Gettid()))
	if err := r.reportDeath(); err != nil {
		r.shareErr = err
	}
	return r, nil
}

// reportDeath makes r.tracer a robust futex of the calling thread. The list is
// in the tracer's own memory, out of the program's reach.
func (r *ring) reportDeath() error {
	list := new(robustList)
	head, entry := uintptr(unsafe.Pointer(list)), uintptr(unsafe.Pointer(&list.entry))
	list.first, list.entry, list.futexOffset = entry, head, uintptr(unsafe.Pointer(&r.tracer))-entry
	r.robust = list
	if _, _, errno := unix.RawSyscall(unix.SYS_SET_ROBUST_LIST, head, unsafe.Offsetof(list.entry), 0); errno != 0 {
		return errno
	}
	return nil
}

func (r *ring) close() {
	r.tracer.Store(ownerDied)
	_, _, _ = unix.RawSyscall(unix.SYS_SET_ROBUST_LIST, 0, unsafe.Offsetof(r.robust.entry), 0)
	for r.collect(); len(r.batch) > 0; {
		r.next().free()
	}
}

func (r *ring) unmap() {
	_ = unix.MunmapPtr(unsafe.Pointer(r.ringMemory), uintptr(len(r.memory)))
}

// lendTo lets a process attach the ring that has changed to another user, as
// one under a root tracer can.
func (r *ring) lendTo(uid int) error {
	if r.shareErr != nil || uid == r.uid {
		return r.shareErr
	}
	desc := unix.SysvShmDesc{Perm: unix.SysvIpcPerm{Uid: uint32(uid), Gid: uint32(os.Getegid()), Mode: 0o600}}
	_, err := unix.SysvShmCtl(r.id, unix.IPC_SET, &desc)
	r.uid = uid
	return err
}

// collect takes the published records, and reports whether any are waiting.
func (r *ring) collect() bool {
	if cpu := processor(); r.tracerCPU.Load() != cpu {
		r.tracerCPU.Store(cpu)
	}
	if len(r.batch) > 0 {
		return true
	}
	// Probes must not poll for room: a thousand of them would starve the tracer.
	if r.full.Load() != 0 {
		r.full.Store(0)
		wakeFutex(&r.full)
	}
	if r.newest.Load() == 0 {
		r.rewind()
		return false
	}
	r.reached = r.newest.Swap(0)
	for i := r.reached; i-1 < recordCount && len(r.batch) < recordCount; i = r.records[i-1].next {
		r.batch = append(r.batch, &r.records[i-1])
	}
	r.clock.calibrate()
	if len(r.batch) > 0 {
		if r.lastCPU = r.batch[0].cpu; r.lastCPU == processor() {
			r.placement.avoid(r.lastCPU, r.clock.now)
			r.tracerCPU.Store(processor())
		}
	}
	return true
}

// rewind sends probes back to the start of a ring that is empty, because each page
// that is used costs a fault in every process. They pass by a record that is still claimed.
func (r *ring) rewind() {
	const enough = 64
	if r.reached > enough {
		r.claimed.Store(0)
		r.reached = 0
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

// free returns the record to the ring, which also releases a waiting thread.
func (rec *record) free() {
	if rec.owner.Swap(0)&ownerAsleep != 0 {
		wakeFutex(&rec.owner)
	}
}

// worthSpinning reports whether the thread that last wrote is likely to be running,
// on another processor.
func (r *ring) worthSpinning() bool { return r.lastCPU != noCPU && r.lastCPU != processor() }

// spin watches for a record for a few microseconds.
func (r *ring) spin() {
	for i := 0; i < 200 && r.newest.Load() == 0; i++ {
		pause()
	}
}

// sleep waits for a wake-up, napping or sleeping. It calls busy once wake-ups can
// no longer be missed, and does not wait if that is true.
func (r *ring) sleep(depth uint32, limit time.Duration, busy func() bool) {
	r.asleep.Store(depth)
	if !busy() {
		// With a timeout, a signal handler ends the wait despite SA_RESTART.
		timeout := unix.NsecToTimespec(int64(limit))
		_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&r.asleep)), futexWait, uintptr(depth), uintptr(unsafe.Pointer(&timeout)), 0, 0)
	}
	r.asleep.Store(0)
}

func (r *ring) wake() {
	r.asleep.Store(0)
	wakeFutex(&r.asleep)
}

func wakeFutex(word *atomic.Uint32) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, math.MaxInt32)
}
