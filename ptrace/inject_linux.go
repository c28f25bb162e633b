package ptrace

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// injector makes a stopped thread run system calls, in its architecture's gadget. While the
// tracer lives the thread never gets past the call. If the tracer dies, the gadget takes it back to its program.
type injector struct {
	Stopped
	filters seccompFilters
	gadget  registers // at its first instruction
	// buffer is the address of bufferSize bytes for the arguments of calls.
	buffer    uint64
	mask      SignalSet // the program's own, once a signal is postponed
	postponed bool
	stopOwed  bool // the thread has passed over an interrupt or a group stop
}

const bufferSize = machine.GadgetSkip - machine.RedZone

// inject lends the thread to work, and then puts it back as it was. It must hold no signal.
func (s Stopped) inject(filters seccompFilters, work func(*injector) error) error {
	space, parked := s.Process.Space, s.parked()
	in := &injector{Stopped: s, filters: filters}
	if err := in.settleRestart(); err != nil {
		return err
	}
	saved, err := s.registers()
	if err != nil {
		return errGone
	}
	frame := space.gadgetFrame(saved.restarted())
	in.gadget, in.buffer = saved, saved.sp()-machine.GadgetSkip
	in.gadget.enterGadget(space.scratch, in.buffer-uint64(len(frame)))
	code := space.Arch.Gadget.Code
	unused := make([]byte, len(code))
	err = errors.Join(space.Read(space.scratch, unused), space.Write(space.scratch, code), space.Write(in.gadget.sp(), frame))
	if err != nil {
		return err
	}

	err = work(in)
	if errors.Is(err, errGone) {
		return err
	}
	if parked || in.stopOwed {
		s.requestStop()
	}
	if parked { // only from there does the kernel restart the call that it was in
		s.run(unix.PTRACE_CONT, 0)
		if err := s.awaitInterrupt(); err != nil {
			return err
		}
	}
	if in.postponed {
		s.setSignalMask(in.mask)
	}
	return errors.Join(err, s.setRegisters(&saved), space.Write(space.scratch, unused))
}

// gadgetFrame gives what the gadget pops on its way to home.
func (s *Space) gadgetFrame(home registers) (frame []byte) {
	push := func(word uint64) {
		frame = binary.LittleEndian.AppendUint64(frame, word)[:len(frame)+int(s.Arch.WordSize)]
	}
	for _, reg := range s.Arch.Gadget.Restores {
		push(*home.at(reg))
	}
	push(home.pc())
	return frame
}

// call makes one system call, unless a seccomp filter could punish it. It fails with a unix.Errno if the call does.
func (in *injector) call(number int64, args ...uint64) (uint64, error) {
	if space := in.Process.Space; !in.filters.allow(space.Arch, space.scratch, number, args...) {
		return 0, errFiltered
	}
	return in.makeCall(in.gadget, in.runToSyscall, number, args)
}

// runToSyscall lets no handler run: the program's interrupted call would not end as it should.
func (in *injector) runToSyscall() error {
	in.run(unix.PTRACE_SYSCALL, 0)
	return in.awaitStop(unix.PTRACE_SYSCALL, func(s status) bool {
		in.stopOwed = in.stopOwed || s.event() == unix.PTRACE_EVENT_STOP
		if s.isSignal() {
			in.postpone(s.StopSignal())
		}
		return s.StopSignal() == syscallStop
	})
}

// postpone blocks a signal that is about to be delivered, so that the kernel queues it again.
// Blocking them all beforehand would leave them so if the tracer died.
func (in *injector) postpone(sig unix.Signal) {
	var mask SignalSet
	if in.signalMask(&mask) != nil {
		return
	}
	if !in.postponed {
		in.mask, in.postponed = mask, true
	}
	in.setSignalMask(mask | 1<<(sig-1))
}

// stopForInjection gives a stopped thread of the process. It may stop the one that waits in a probe.
func (p *Process) stopForInjection() (Stopped, error) {
	t := p.tracer
	for _, th := range p.threads {
		if th.parked() || th == t.held && th.signal == 0 {
			return Stopped{th}, nil
		}
	}
	th := t.hit.Thread
	if t.hit.record == nil || th.Process != p || th.stop != running {
		return Stopped{}, errors.New("none of its threads can be stopped just now")
	}
	th.interrupt()
	t.parked = append(t.parked, th)
	return Stopped{th}, th.awaitInterrupt()
}
