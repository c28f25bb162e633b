package ptrace

import (
	"errors"
	"slices"

	"ldtui/ptrace/machine"
)

// complete carries a system call's first argument from the hook before the call to the
// one after it, and reports whether the hit is one that the caller asked for.
func (h *Hit) complete() bool {
	if h.Hook.savesEntryArg {
		h.Thread.entryArg = h.Args[0]
	} else if i := slices.Index(h.Hook.Args, machine.Register(machine.EntryX0)); i >= 0 {
		h.Args[i] = h.Thread.entryArg
	}
	return !h.Hook.savesEntryArg
}

// errRunning is a hit whose thread did not wait.
var errRunning = errors.New("the thread has run on")

func (h *Hit) registers() (registers, error) {
	switch {
	case h.trapped:
		return h.Thread.registers()
	case h.record == nil && !h.silent:
		return registers{}, errRunning
	}
	return h.Thread.Process.Space.savedRegisters(h.SP)
}

func (s *Space) general(r *registers) []uint64 {
	values := make([]uint64, s.Arch.Registers)
	for i := range values {
		values[i] = s.truncate(*r.at(machine.Reg(i + 1)))
	}
	return values
}

// SetArg changes one of the hook's operands, for a thread that waits.
func (h *Hit) SetArg(i int, value uint64) error {
	space, op := h.Thread.Process.Space, h.Hook.Args[i]
	r, err := h.registers()
	switch {
	case err != nil:
		return err
	case op.Memory:
		return space.assign(&r, op, value)
	case h.trapped:
		*r.at(op.Base) = value
		return h.Thread.setRegisters(&r)
	}
	return space.writeWord(h.SP-space.Arch.Routine.SavedDepth()+uint64(op.Base-1)*space.Arch.WordSize, value)
}

// Registers gives the thread's program counter and general registers as they would be without
// hooks. It fails in the few instructions by which a thread enters or leaves the probe routine.
func (s Stopped) Registers() (pc uint64, general []uint64, err error) {
	const deepest = 64 // words of stack that the routine uses besides the saved registers
	space := s.Process.Space
	r, err := s.programRegisters()
	pc, own := space.origin(r.pc())
	if _, inArea := space.areaAt(r.pc()); err != nil || own || !inArea {
		return pc, space.general(&r), err
	}
	// The saved registers are known by their stack pointer, and by the way back into a trampoline.
	arch := space.Arch
	for i := range uint64(deepest) {
		sp := space.truncate(r.sp()) + i*arch.WordSize + arch.Routine.SavedDepth()
		words, err := space.Words(sp-arch.Routine.SavedDepth(), arch.Registers+1)
		if err != nil || words[arch.StackPointer-1] != sp {
			continue
		}
		for _, p := range space.planted {
			if site := p.Caller(words[arch.Registers]); site != 0 {
				return site, words[:arch.Registers], nil
			}
		}
	}
	return 0, nil, errors.New("the thread is on its way into or out of a probe")
}
