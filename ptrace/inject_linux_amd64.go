package ptrace

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// gadget makes one system call and then puts back, from the stack, what was
// changed to make it. While the tracer lives the thread never gets past the
// call. If the tracer dies, the thread finds its own way home.
var gadget = []byte{
	0x0f, 0x05, //       syscall
	0x58,       //       pop rax
	0x5f,       //       pop rdi
	0x5e,       //       pop rsi
	0x5a,       //       pop rdx
	0x41, 0x5a, //       pop r10
	0x41, 0x58, //       pop r8
	0x41, 0x59, //       pop r9
	0x59,       //       pop rcx
	0x41, 0x5b, //       pop r11
	0xc2, 0x80, 0x00, // ret 128, over the red zone
}

// inject gives work a way to make the thread run system calls.
func (s Stopped) inject(work func(injector) error) error {
	space, interrupted := s.Process.Space, s.parked()
	saved, err := s.registers()
	if err != nil {
		return err
	}
	home := saved.restarted()
	var frame []byte
	for _, word := range []uint64{home.Rax, home.Rdi, home.Rsi, home.Rdx, home.R10, home.R8, home.R9, home.Rcx, home.R11, home.Rip} {
		frame = binary.LittleEndian.AppendUint64(frame, word)
	}
	r := saved
	r.Rip, r.Rsp, r.Orig_rax = space.scratch, saved.Rsp-machine.RedZone-uint64(len(frame)), noSyscall
	unused := make([]byte, len(gadget))
	if err := errors.Join(space.Read(r.Rip, unused), space.write(r.Rip, gadget), space.write(r.Rsp, frame)); err != nil {
		return err
	}

	err = work(func(call syscallArgs) (uint64, error) {
		r.Rax, r.Rdi, r.Rsi, r.Rdx, r.R10, r.R8, r.R9 = call[0], call[1], call[2], call[3], call[4], call[5], call[6]
		return s.runGadget(&r)
	})
	if errors.Is(err, errGone) {
		return err
	}
	if interrupted { // only from there does the kernel restart the call that it was in
		_ = request(unix.PTRACE_INTERRUPT, s.ID, 0)
		s.run(unix.PTRACE_CONT, 0)
		if err := s.awaitInterrupt(); err != nil {
			return err
		}
	}
	return errors.Join(err, s.setRegisters(&saved), space.write(space.scratch, unused))
}

// runGadget runs the thread to the exit of the gadget's system call. A signal
// handler may run first, with calls of its own.
func (s Stopped) runGadget(r *registers) (uint64, error) {
	const maxErrno = 4095
	if err := s.setRegisters(r); err != nil {
		return 0, err
	}
	s.run(unix.PTRACE_SYSCALL, 0)
	var now registers
	err := s.awaitStop(unix.PTRACE_SYSCALL, func(st status) bool {
		if st.StopSignal() != syscallStop {
			return false
		}
		now, _ = s.registers()
		return now.Rip == r.Rip+2 && now.Orig_rax == r.Rax && !now.atSyscallEntry()
	})
	if err == nil && -now.Rax <= maxErrno && now.Rax != 0 {
		err = unix.Errno(-now.Rax)
	}
	return now.Rax, err
}
