package ptrace

import (
	"slices"

	"golang.org/x/sys/unix"
)

// If SIGTRAP is blocked or ignored at a breakpoint, the kernel unblocks it and resets its handler
// before the tracer hears of it. So where traps serve, the tracer keeps a copy of the action, by
// a hook on rt_sigaction, and puts both back.

// trapAction is a process's action for SIGTRAP, other than the default. Forked processes share it.
type trapAction struct {
	raw     [sigactionSize]byte // the kernel's struct sigaction
	seccomp seccompState        // under which the program has made that call itself
}

func (s *Space) handlerOf(a *trapAction) uint64 { return Uint(a.raw[:s.Arch.WordSize]) }

// dormantHook is a hook on rt_sigaction that is not needed while probes serve.
type dormantHook struct {
	hook *Hook
	bias uint64
}

// plantDormant is for a space that traps serve.
func (s *Space) plantDormant() {
	for _, d := range s.dormant {
		_ = s.plantTrap(d.hook, d.bias) // without it, the action is not put back
	}
	s.dormant = nil
}

// learnTrapAction comes before a space's first trap.
func (p *Process) learnTrapAction() {
	p.trapAction = nil
	st, err := readStatus(p.PID)
	switch {
	case err != nil:
	case st.ignored.Has(unix.SIGTRAP):
		p.trapAction = &trapAction{raw: [sigactionSize]byte{sigIgn}}
	case st.caught.Has(unix.SIGTRAP):
		if s, err := p.stopForInjection(); err == nil {
			_ = s.inject(nil, func(in *injector) error { // the program has made this call
				_, err := in.call(p.Space.Arch.Syscalls.Sigaction, uint64(unix.SIGTRAP), 0, in.buffer, sigsetSize)
				if err == nil {
					s.noteTrapAction(in.buffer)
				}
				return err
			})
		}
	}
}

// noteTrapAction takes in the struct sigaction at addr, if there is one.
func (th *Thread) noteTrapAction(addr uint64) {
	p, action := th.Process, new(trapAction)
	st, err := readStatus(th.ID)
	if err != nil || addr == 0 || p.Space.ReadSome(addr, action.raw[:]) == 0 {
		return
	}
	action.seccomp, p.trapAction = st.seccomp, action
	if p.Space.handlerOf(action) == 0 {
		p.trapAction = nil
	}
}

// deliverTrap comes before the program takes a SIGTRAP of its own.
func (th *Thread) deliverTrap(forced bool) {
	const resetHand = 0x80000000
	p := th.Process
	if p.trapAction == nil {
		return
	}
	if !forced { // or else a reset is the program's own doing
		th.restoreTrapAction()
	}
	if Uint(p.trapAction.raw[p.Space.Arch.WordSize:][:4])&resetHand != 0 {
		p.trapAction = nil
	}
}

// restoreTrapAction puts the action back, and reports whether it had been reset.
func (th *Thread) restoreTrapAction() (reset bool) {
	action, space := th.Process.trapAction, th.Process.Space
	if action == nil {
		return false
	}
	st, err := readStatus(th.ID)
	if err != nil || (st.caught | st.ignored).Has(unix.SIGTRAP) {
		return false
	}
	var filters seccompFilters
	if st.seccomp != action.seccomp {
		if filters, err = (Stopped{th}).filters(st.seccomp); err != nil {
			return true
		}
	}
	_ = Stopped{th}.inject(filters, func(in *injector) error { // if a filter forbids it, nothing can be done
		if err := space.Write(in.buffer, action.raw[:]); err != nil {
			return err
		}
		_, err := in.call(space.Arch.Syscalls.Sigaction, uint64(unix.SIGTRAP), in.buffer, 0, sigsetSize)
		return err
	})
	return true
}

// restoreTrapState undoes what a breakpoint has done to the thread, and reports whether SIGTRAP was blocked.
//
// A handler that was reset shows that, unless another thread's breakpoint may be the cause. Without a
// handler nothing does, and SIGTRAP is taken to have been blocked if every other fault's signal is.
func (th *Thread) restoreTrapState(knownBlocked bool) (blocked bool) {
	p := th.Process
	var mask SignalSet
	if th.signalMask(&mask) != nil {
		return false
	}
	const others = faultSignals &^ trapSignal
	reset, handled := th.restoreTrapAction(), p.trapAction != nil && p.Space.handlerOf(p.trapAction) != sigIgn
	blocked = knownBlocked || handled && reset && !th.siblingTrapped() ||
		mask&others == others && (!handled || reset || len(p.threads) > 1)
	if blocked {
		th.setSignalMask(mask | trapSignal)
	}
	return blocked
}

func (th *Thread) siblingTrapped() bool {
	return slices.ContainsFunc(th.Process.Space.threads(), func(other *Thread) bool {
		info, err := other.siginfo()
		return other != th && other.Process == th.Process && err == nil && info.signo == int32(unix.SIGTRAP) && info.code == breakpointCode
	})
}

// requeueTrap makes a SIGTRAP pending again that a breakpoint or a step has brought out.
func (th *Thread) requeueTrap(info siginfo) {
	const siTkill = -6
	if info.code == siTkill {
		_ = unix.Tgkill(th.Process.PID, th.ID, unix.SIGTRAP) // these fail only if it has been killed
	} else {
		_ = unix.Kill(th.Process.PID, unix.SIGTRAP)
	}
}
