package ptrace

import (
	"bytes"
	"slices"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// probes is the part of a [Space] that keeps track of them.
type probes struct {
	areas   []area      // none without probes
	config  probeConfig // as it stands at the start of each area
	segment *segment    // the tracer's side of config.ring
	alone   bool        // the first area names the only thread
	planted []*planting
	vacant  []*planting // their file was unmapped, so their block is free
	regions []Region    // not handed out yet
}

// forked describes the copy that fork makes.
func (p probes) forked() probes {
	p.areas, p.planted, p.vacant, p.regions = slices.Clone(p.areas), slices.Clone(p.planted), slices.Clone(p.vacant), nil
	return p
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

// probeNames is the numbers by which records name hooks and threads.
type probeNames struct {
	hooks     []*Hook // by the index in a tag
	threads   map[probeID]*Thread
	lastToken uint32
}

// tagged returns nil for a tag that the program has made up.
func (n *probeNames) tagged(tag uint32) *Hook {
	if index := int(tag & tagIndexMask); index < len(n.hooks) {
		return n.hooks[index]
	}
	return nil
}

// tokenFor gives a new address space what its probes need, besides a thread ID, to name a thread.
func (n *probeNames) tokenFor(nested bool) uint32 {
	if !nested {
		return 0
	}
	n.lastToken++
	return n.lastToken
}

// SetGate turns the space's gated hooks on or off. They start off.
func (s *Space) SetGate(open bool) error {
	s.config.gate = 0
	if open {
		s.config.gate = 1
	}
	s.gateTraps(open)
	return s.writeConfig()
}

// nextHit fills t.hit from the next record, and reports whether there was one.
func (t *Tracer) nextHit() bool {
	for rec := t.ring.next(); rec != nil; rec = t.ring.next() {
		// The program can write to the ring, so nothing in it is trusted.
		tag := rec.tag
		th, hook := t.names.threads[probeID{rec.token, rec.owner.Load() &^ ownerAsleep}], t.names.tagged(tag)
		h := &t.hit
		h.Thread, h.Hook, h.Args, h.trapped = th, hook, rec.args, false
		if th == nil || hook == nil || !h.complete() {
			rec.free()
			continue
		}
		h.Time, h.SP, h.Text = t.ring.clock.at(rec.ticks), rec.sp, h.Text[:0]
		if hook.Text {
			if end := bytes.IndexByte(rec.text[:], 0); end >= 0 {
				h.Text = append(h.Text, rec.text[:end]...)
			} else { // it did not fit, so the thread waits
				h.Text = append(h.Text, th.Process.Space.Text(h.Args[0])...)
			}
		}
		if tag&tagWait == 0 {
			rec.free()
			return true
		}
		h.record = rec
		t.holdClock.start(h.Time)
		return true
	}
	return false
}

// finishHit lets the thread of the last hit go on, if it waits in a probe.
func (t *Tracer) finishHit() {
	if h := &t.hit; h.record != nil {
		h.Thread.account(t.holdClock.since)
		h.record.free()
		h.record = nil
	}
}

// silentHit handles a probe that trapped instead of writing a record. It left its
// tag and the program's stack pointer in the first two registers.
func (t *Tracer) silentHit(th *Thread, r *registers) {
	space := th.Process.Space
	if space.config.silent == 0 { // it has met a filter that came unseen
		space.config.silent = 1
		_ = space.writeConfig() // or else each probe finds that out for itself
	}
	hook, sp := t.names.tagged(uint32(*r.at(1))), space.truncate(*r.at(2))
	r.setPC(r.pc() - space.Arch.TrapSkip + uint64(len(space.Arch.Trap)))
	saved, err := space.savedRegisters(sp)
	if th.setRegisters(r) != nil || err != nil || hook == nil {
		return
	}
	h := Hit{Thread: th, Hook: hook, SP: sp, silent: true}
	for i, arg := range hook.Args {
		h.Args[i], _ = space.eval(&saved, arg)
	}
	if h.complete() {
		t.reportHit(h)
	}
}

// savedRegisters reads the program's registers from below its stack pointer, where the routine keeps them.
func (s *Space) savedRegisters(sp uint64) (r registers, err error) {
	words, err := s.Words(sp-s.Arch.Routine.SavedDepth(), s.Arch.Registers)
	for i, word := range words {
		*r.at(machine.Reg(i + 1)) = word
	}
	return r, err
}

// inRoutine reports whether a thread is at an offset in the probe routine, other than zero.
func (s *Space) inRoutine(r *registers, offset uint64) bool {
	a, ok := s.areaAt(r.pc())
	return ok && offset != 0 && r.pc() == a.addr+offset
}

// cutTextShort reports whether a fault came from a probe that was given a bad string,
// and if so ends the string there. The program then meets the fault in its own code.
func (th *Thread) cutTextShort() bool {
	space := th.Process.Space
	r, err := th.registers()
	if err != nil || len(space.areas) == 0 || !space.inRoutine(&r, space.Arch.Routine.LoadByte()) {
		return false
	}
	load, _ := space.Arch.Decode(space.Arch.Routine[space.Arch.Routine.LoadByte():], r.pc())
	*r.at(space.Arch.Result.Base) = 0
	r.setPC(load.End())
	return th.setRegisters(&r) == nil
}

// failProbeCall reports whether a SIGSYS came from a filter that has refused a probe's
// system call, and if so makes the call fail instead. The probe then traps.
func (th *Thread) failProbeCall() bool {
	space, errno := th.Process.Space, -int64(unix.EPERM)
	r, err := th.registers()
	if _, inProbe := space.areaAt(r.pc()); err != nil || !inProbe {
		return false
	}
	*r.at(space.Arch.Result.Base) = uint64(errno)
	return th.setRegisters(&r) == nil
}

// passCompareSwap runs the routine's compare_swap for a stepped thread that is in it, where steps cannot.
func (th *Thread) passCompareSwap(r *registers) {
	space := th.Process.Space
	if len(space.areas) == 0 || !space.inRoutine(r, space.Arch.Routine.CompareSwap()) {
		return
	}
	arg := func(i int) *uint64 { return r.at(space.Arch.Args[i].Base) }
	word := space.segment.wordAt(*arg(0) - space.config.ring)
	if word == nil {
		return
	}
	found := word.Load()
	for found == uint32(*arg(1)) && !word.CompareAndSwap(found, uint32(*arg(2))) {
		found = word.Load()
	}
	*r.at(space.Arch.Result.Base) = uint64(found)
	r.setPC(*r.at(space.Arch.ReturnAddress.Base))
	_ = th.setRegisters(r) // it fails only if the thread was killed
}
