package ptrace

import (
	"bytes"
	"encoding/binary"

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
