package ptrace

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// trap is a breakpoint instruction in a program's code. It is not modified
// once planted, because forked spaces share it.
type trap struct {
	inst  machine.Inst // the one that it replaces
	old   []byte
	hooks []*Hook // none for a break
}

func (s *Space) usesTraps() bool { return len(s.traps)+len(s.lifted) > 0 || s.config.silent != 0 }

func (s *Space) plantTrap(hook *Hook, bias uint64) error {
	if hook.ForProbes && len(s.areas) == 0 {
		return nil
	}
	addr := hook.Addr + bias
	if old := s.traps[addr]; old != nil {
		s.traps[addr] = &trap{old.inst, old.old, append(slices.Clip(old.hooks), hook)}
		return nil
	}
	i, ok := hook.In.Index(hook.Addr)
	if !ok || s.scratch == 0 {
		return errors.New("there is no room to run a hooked instruction")
	}
	inst, err := s.Arch.Decode(hook.In.Insts[i].Code, addr)
	if err != nil {
		return err
	}
	if _, err := s.Arch.Relocate(inst, s.scratch); err != nil {
		return err
	}
	return s.set(&trap{inst, inst.Code[:len(s.Arch.Trap)], []*Hook{hook}})
}

func (s *Space) set(t *trap) error {
	err := s.apply([]machine.Patch{{Addr: t.inst.Addr, Old: t.old, New: s.Arch.Trap}})
	if err == nil {
		s.traps[t.inst.Addr] = t
	}
	return err
}

func (s *Space) lift(addr uint64) {
	if s.Write(addr, s.traps[addr].old) != nil && s.lost != nil {
		return // it is left for discardHooks
	}
	delete(s.traps, addr)
	s.lifted[addr] = true
}

// gateTraps takes the instructions of gated traps out of the code, or puts them
// back, so that a closed gate costs no stop.
func (s *Space) gateTraps(open bool) {
	for addr, t := range s.traps {
		switch gated := len(t.hooks) > 0 && !slices.ContainsFunc(t.hooks, func(h *Hook) bool { return !h.Gated }); {
		case gated && open:
			_ = s.Write(addr, s.Arch.Trap)
		case gated:
			_ = s.Write(addr, t.old)
		}
	}
}

// Break asks for a [Reached] event when a thread next comes to addr. The first
// such event clears all of the space's breaks.
func (s *Space) Break(addr uint64) error {
	if _, own := s.origin(addr); !own || s.traps[addr] != nil {
		return errors.New("a hook is in the way")
	}
	old := make([]byte, len(s.Arch.Trap))
	if err := s.Read(addr, old); err != nil {
		return err
	}
	return s.set(&trap{inst: machine.Inst{Addr: addr}, old: old})
}

// ClearBreaks takes out what [Space.Break] planted.
func (s *Space) ClearBreaks() {
	for addr, t := range s.traps {
		if len(t.hooks) == 0 {
			s.lift(addr)
		}
	}
}

// handleTrap reports whether a SIGTRAP came from one of the tracer's breakpoint
// instructions, and if so handles it.
func (t *Tracer) handleTrap(th *Thread, info siginfo) bool {
	space := th.Process.Space
	sent := info.code <= 0 && !th.stepInFlight
	if info.code != breakpointCode && !sent || !space.usesTraps() && (sent || len(space.areas) == 0) {
		return false
	}
	r, err := th.registers()
	if err != nil {
		return true
	}
	addr := r.pc() - space.Arch.TrapSkip
	trap := space.traps[addr]
	_, inProbe := space.areaAt(addr)
	if trap == nil && !space.lifted[addr] && !inProbe || sent && !space.hasBreakpoint(addr) {
		return false
	}
	// The kernel merges a breakpoint's signal with one that was blocked and pending.
	merged := sent && trap != nil && addr < r.pc() && r.pc() < trap.inst.End()
	if blocked := th.restoreTrapState(merged); sent && !blocked {
		return false
	}
	if sent {
		th.requeueTrap(info)
	}
	if inProbe {
		t.silentHit(th, &r)
		return true
	}
	r.setPC(addr)
	if th.setRegisters(&r) != nil || trap == nil {
		return true
	}
	if len(trap.hooks) == 0 {
		space.ClearBreaks()
		t.report(Reached{Stopped{th}, addr})
		return true
	}
	th.trap = trap
	if th.unpassed == trap {
		th.unpassed = nil
		return true
	}
	for _, hook := range trap.hooks {
		h := Hit{Thread: th, Hook: hook, SP: r.sp(), trapped: true}
		for i, arg := range hook.Args {
			h.Args[i], _ = space.eval(&r, arg)
		}
		switch {
		case hook.Sigaction:
			if unix.Signal(int32(h.Args[0])) == unix.SIGTRAP {
				th.noteTrapAction(h.Args[1])
			}
		case h.complete() && (!hook.Gated || space.config.gate != 0) && (hook.Only == 0 || uint32(h.Args[0]) == uint32(hook.Only)):
			t.reportHit(h)
		}
	}
	return true
}

func (s *Space) hasBreakpoint(addr uint64) bool {
	code := make([]byte, len(s.Arch.Trap))
	return s.Read(addr, code) == nil && bytes.Equal(code, s.Arch.Trap)
}

// reportHit reports the hit of a stopped thread.
func (t *Tracer) reportHit(h Hit) {
	h.Time = time.Now()
	if h.Hook.Text {
		h.Text = []byte(h.Thread.Process.Space.Text(h.Args[0]))
	}
	t.report(&h)
}

// passTrap runs the instruction under a trap, and reports whether the thread can
// be resumed now. It runs a copy in the scratch bytes: lifting the trap would
// let other threads slip by, and stopping them would give them EINTR.
func (t *Tracer) passTrap(th *Thread) bool {
	space, trap, inst := th.Process.Space, th.trap, th.trap.inst
	th.trap = nil
	code, _ := space.Arch.Relocate(inst, space.scratch) // it worked when the trap was planted
	var mask SignalSet
	if space.Write(space.scratch, code) != nil || th.jump(space.scratch) != nil || th.signalMask(&mask) != nil {
		return true
	}
	// A handler would run with the scratch address in its frame.
	during := mask | ^faultSignals | trapSignal
	if inst.Flow != machine.Syscall {
		during &^= trapSignal
	}
	th.setSignalMask(during)
	s, sent, err := th.runOne(inst)
	if err != nil {
		return false
	}
	th.setSignalMask(mask)
	for _, info := range sent {
		th.requeueTrap(info)
	}
	_ = th.edit(func(r *registers) error {
		switch r.pc() {
		case space.scratch: // it faulted, or SIGSTOP came first
			r.setPC(inst.Addr)
			if s.StopSignal() == unix.SIGSTOP {
				th.unpassed = trap
			}
		case space.scratch + uint64(len(code)):
			r.setPC(inst.End())
			if inst.FormsAddress() {
				*r.at(inst.Loads) = inst.Ref
			}
		default:
			if inst.Target != 0 {
				r.setPC(inst.Target)
			}
			if inst.Flow == machine.Call {
				return space.assign(r, space.Arch.ReturnAddress, inst.End())
			}
		}
		return nil
	})
	if s.isSignal() && s.StopSignal() != unix.SIGTRAP {
		t.reaper.enqueue(s)
		return false
	}
	if inst.Flow == machine.Syscall && th.Process.leaving {
		th.stop = atInterrupt // as clean a place, and an exec must not begin under the tracer
	}
	if a := th.Process.trapAction; a != nil && space.handlerOf(a) == sigIgn && inst.Flow != machine.Syscall {
		th.restoreTrapAction() // the step has reset it again
	}
	th.endStep()
	if th.stepping && inst.Flow != machine.Syscall {
		t.held = th
		t.reportStep(th)
		return false
	}
	return true
}

// runOne runs one instruction. A system call is only entered, as it may block. It also
// returns each SIGTRAP that was sent to the thread, and that it took instead.
func (th *Thread) runOne(inst machine.Inst) (s status, sent []siginfo, err error) {
	op := unix.PTRACE_SINGLESTEP
	if inst.Flow == machine.Syscall {
		op = unix.PTRACE_SYSCALL
	}
	interrupted := false
	for {
		th.run(op, 0)
		if s, err = th.await(); err != nil {
			return s, nil, err
		}
		if s.event() == unix.PTRACE_EVENT_STOP {
			interrupted = true
			continue
		}
		if info, err := th.siginfo(); err == nil && s.isSignal() && s.StopSignal() == unix.SIGTRAP && info.code <= 0 {
			sent = append(sent, info)
			if r, err := th.registers(); err == nil && r.pc() == th.Process.Space.scratch {
				continue
			}
		}
		if interrupted { // ask again for the stop that was passed over
			th.requestStop()
		}
		return s, sent, nil
	}
}

func (th *Thread) jump(pc uint64) error {
	return th.edit(func(r *registers) error {
		r.setPC(pc)
		return nil
	})
}
