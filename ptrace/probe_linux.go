package ptrace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// A space's probe area holds its probeConfig, the probe routine, and then the
// trampolines. Its last page has the ID of the space's thread while there is only one,
// which saves each probe a system call. The kernel clears that page in a child, even one
// that is forked out of the tracer's sight.
const (
	areaSize   = 256 << 10
	onlyThread = areaSize - 4<<10 // the offset of that page
	configSize = 32
	// ScratchSize is the room that [Stopped.Equip] needs.
	ScratchSize = 32
)

// probeConfig is the part of the probe routine's data that is private to an
// address space.
type probeConfig struct {
	ring   uint64
	token  uint32
	gate   uint32
	silent uint32 // make no system call: trap instead
}

// A tag is what a trampoline tells the probe routine: these flags, the hook's
// index below them, and its Only value above.
const (
	tagIndexMask = 1<<13 - 1
	tagWait      = 1 << 13
	tagText      = 1 << 14
	tagGated     = 1 << 15
)

func (h *Hook) tag(index int) uint32 {
	tag := uint32(index) | uint32(h.Only)<<16
	if h.Wait {
		tag |= tagWait
	}
	if h.Text {
		tag |= tagText
	}
	if h.Gated {
		tag |= tagGated
	}
	return tag
}

// Region is memory that the tracer has mapped into a process.
type Region struct {
	Addr, Size uint64
	Code       bool // probe code, as opposed to the ring
}

// Identify sets the Arch of the thread's space.
func (s Stopped) Identify() error {
	r, err := s.registers()
	s.Process.Space.Arch = r.arch()
	return err
}

// Equip readies a new space for hooks. scratch is the address of ScratchSize
// executable bytes that the program never uses. An error says why only traps
// are available.
func (s Stopped) Equip(scratch uint64) ([]Region, error) {
	space, shared := s.Process.Space, s.Process.tracer.ring
	space.scratch = scratch
	routine := probeRoutine()
	if routine == nil || space.Arch != machine.AMD64 {
		return nil, fmt.Errorf("there are no probes for %s", space.Arch.Name)
	}
	if scratch == 0 {
		return nil, errors.New("its code has no spare bytes for the set-up")
	}
	st, err := s.admitsProbes()
	if err != nil {
		return nil, err
	}
	if err := shared.lendTo(st.uid); err != nil {
		return nil, fmt.Errorf("no System V shared memory: %w", err)
	}
	if err := s.inject(s.mapProbes); err != nil {
		space.area = 0
		return nil, fmt.Errorf("the process cannot map probes: %w", err)
	}
	space.used = configSize + uint64(len(routine))
	if err := space.write(space.area, append(space.config.bytes(), routine...)); err != nil {
		space.area = 0
		return nil, fmt.Errorf("write probes: %w", err)
	}
	return []Region{{space.config.ring, uint64(unsafe.Sizeof(ringMemory{})), false}, {space.area, areaSize, true}}, nil
}

// mapProbes gives the space the ring and a probe area.
func (s Stopped) mapProbes(call injector) (err error) {
	space := s.Process.Space
	if space.config.ring, err = call(syscallArgs{unix.SYS_SHMAT, uint64(s.Process.tracer.ring.id)}); err != nil {
		return err
	}
	const prot, flags, noFile = unix.PROT_READ | unix.PROT_EXEC, unix.MAP_PRIVATE | unix.MAP_ANONYMOUS, ^uint64(0)
	if space.area, err = call(syscallArgs{unix.SYS_MMAP, 0, areaSize, prot, flags, noFile}); err != nil || len(s.Process.threads) > 1 {
		return err
	}
	_, err = call(syscallArgs{unix.SYS_MADVISE, space.area + onlyThread, areaSize - onlyThread, unix.MADV_WIPEONFORK})
	if errors.Is(err, errGone) {
		return err
	}
	space.alone = err == nil && space.writeWord(space.area+onlyThread, uint64(s.probeID.tid)) == nil // since Linux 4.14
	return nil
}

// expectCompany makes probes ask which thread they run in, before a new one starts.
func (s *Space) expectCompany() {
	if s.alone {
		s.alone = false
		_ = s.writeWord(s.area+onlyThread, 0) // it fails only if the process is gone
	}
}

// The tracer's own seccomp state and IPC namespace.
var (
	ownSeccomp = sync.OnceValue(func() string {
		st, _ := readStatus(os.Getpid())
		return st.seccomp
	})
	ownIPC = sync.OnceValue(func() string {
		namespace, _ := os.Readlink("/proc/self/ns/ipc")
		return namespace
	})
)

// admitsProbes checks that the set-up cannot harm the process. A filter that
// the tracer has too is known to allow it.
func (s Stopped) admitsProbes() (procStatus, error) {
	st, err := readStatus(s.ID)
	if err != nil {
		return st, err
	}
	if st.filtered() && st.seccomp != ownSeccomp() || s.Process.sandboxed {
		return st, errors.New("its seccomp filter could forbid a probe's system calls")
	}
	if theirs, _ := os.Readlink(s.Proc("ns/ipc")); theirs != ownIPC() {
		return st, errors.New("it is in another IPC namespace")
	}
	return st, nil
}

// leadsToProbes reports whether code at addr jumps into a probe area, as it does
// in a process whose earlier tracer was killed.
func (s *Space) leadsToProbes(code []byte, addr uint64) bool {
	jump, err := s.Arch.Decode(code, addr)
	if err != nil || jump.Flow != machine.Jump || s.area == 0 {
		return false
	}
	routine, pageSize := probeRoutine(), uint64(unix.Getpagesize())
	found := make([]byte, len(routine))
	for page := jump.Target &^ (pageSize - 1); jump.Target-page < areaSize && s.Read(page+configSize, found) == nil; page -= pageSize {
		if bytes.Equal(found, routine) {
			return true
		}
	}
	return false
}

func (c probeConfig) bytes() []byte {
	raw := binary.LittleEndian.AppendUint64(make([]byte, 0, configSize), c.ring)
	for _, word := range []uint32{c.token, c.gate, c.silent} {
		raw = binary.LittleEndian.AppendUint32(raw, word)
	}
	return raw[:configSize]
}

func (s *Space) writeConfig() error {
	if s.area == 0 {
		return nil
	}
	return s.write(s.area, s.config.bytes())
}

// SetGate turns the space's gated hooks on or off. They start off.
func (s *Space) SetGate(open bool) error {
	if s.config.gate = 0; open {
		s.config.gate = 1
	}
	s.gateTraps(open)
	return s.writeConfig()
}

// Sandbox says that the process is about to restrict its system calls. From
// then on its probes make none, and trap instead.
func (p *Process) Sandbox() error {
	p.sandboxed, p.Space.config.silent = true, 1
	return p.Space.writeConfig()
}

// nextHit fills t.hit from the next record, and reports whether there was one.
func (t *Tracer) nextHit() bool {
	for {
		rec := t.ring.next()
		if rec == nil {
			return false
		}
		// The program can write to the ring, so nothing in it is trusted.
		th := t.byProbeID[probeID{rec.token, rec.owner.Load() &^ ownerAsleep}]
		tag := rec.tag
		if th == nil || int(tag&tagIndexMask) >= len(t.hooks) {
			rec.free()
			continue
		}
		h := &t.hit
		h.Thread, h.Hook, h.trapped = th, t.hooks[tag&tagIndexMask], false
		h.Time, h.SP, h.Args, h.Text = t.ring.clock.at(rec.ticks), rec.sp, rec.args, h.Text[:0]
		if h.Hook.Text {
			if end := bytes.IndexByte(rec.text[:], 0); end >= 0 {
				h.Text = append(h.Text, rec.text[:end]...)
			} else { // it did not fit, so the thread waits
				h.Text = append(h.Text, th.Process.Space.Text(h.Args[0])...)
			}
		}
		if tag&tagWait == 0 {
			rec.free()
		} else if h.record, t.heldSince = rec, h.Time; h.Time.Before(t.thawedAt) {
			t.heldSince = t.thawedAt // the time frozen is no wait for the tracer
		}
		return true
	}
}

// finishHit lets the thread of the last hit go on, if it waits in a probe.
func (t *Tracer) finishHit() {
	if h := &t.hit; h.record != nil {
		h.Thread.account(t.heldSince)
		h.record.free()
		h.record = nil
	}
}

// syscallArgs is a system call's number and arguments.
type syscallArgs [7]uint64

// injector makes a stopped thread run a system call.
type injector func(syscallArgs) (result uint64, err error)
