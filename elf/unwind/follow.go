package unwind

import (
	"errors"
	"slices"
)

// Some code has no table: PLT stubs, the C runtime's start and end files, and most of
// musl. Its way out still tells where its frame ends, so the
// instructions on that way are run on a copy of the registers. Compiled code has the
// same frame on both sides of a branch, and so any way out will do.

const (
	maxFollowed        = 4000 // instructions, over all branches
	longestInstruction = 15
	longestCall        = 8
)

// state is a thread as it will be further on.
type state struct {
	Registers
	stores []store // newest last
	// callSP is the highest stack pointer at a call on the way, if there was one.
	callSP uint64
	jumped bool // to where it is
}

// at gives a copy that has jumped to target.
func (s state) at(target uint64) state {
	s.stores, s.jumped = slices.Clone(s.stores), true
	s.set(pcIndex, s.arch.code(target))
	return s
}

type store struct {
	addr, value uint64
	known       bool
}

func (s *state) store(addr, value uint64, known bool) {
	s.stores = append(s.stores, store{s.arch.truncate(addr), value, known})
}

func (s *state) plus(register int, offset int64) (uint64, error) {
	if register != noRegister {
		if value, known := s.get(register); known {
			return s.arch.truncate(value + uint64(offset)), nil
		}
	}
	return 0, ErrRegister
}

// called notes that a function was called and has returned.
func (s *state) called() {
	s.known &= s.arch.preserved | 1<<pcIndex
	s.callSP = max(s.callSP, s.sp())
	if s.arch.pushesArguments {
		s.forget(s.arch.sp)
	}
}

func (w *Walker) load(s *state, addr uint64) (uint64, error) {
	addr = w.arch.truncate(addr)
	for _, written := range slices.Backward(s.stores) {
		if written.addr == addr && written.known {
			return written.value, nil
		} else if written.addr == addr {
			return 0, ErrRegister
		}
	}
	if word, ok := w.memory.word(addr); ok {
		return word, nil
	}
	return 0, ErrUnreadable
}

// flow is what an instruction does to the program counter.
type flow uint8

const (
	flowStuck flow = iota // it stops, or nobody can tell where it leads
	flowNext
	flowCall
	flowBranch // conditional
	flowJump
	flowReturn
)

// followToReturn gives the registers of the caller of code that has no table.
func (w *Walker) followToReturn(regs Registers, returns bool) (Registers, error) {
	start := state{Registers: regs}
	if returns {
		start.called()
	}
	pending, seen := []state{start}, map[uint64]bool{}
	for len(pending) > 0 && len(seen) < maxFollowed {
		s := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		table, bias := w.process.TableAt(s.pc())
		if seen[s.pc()] || table == nil || !table.holdsCode(s.pc()-bias) {
			continue
		}
		seen[s.pc()] = true
		if r := table.rowFor(s.pc()-bias, false); r != nil {
			// Without a jump it has run off its end, after a call that does not return.
			if caller, err := w.apply(r, &s); s.jumped && (errors.Is(err, errOutermost) || err == nil && w.plausibleCaller(&s, &caller)) {
				return caller, err
			}
			continue
		}
		how, target := w.arch.execute(w, &s, table.file.Bytes(s.pc()-bias, longestInstruction))
		s.jumped = false
		switch how {
		case flowStuck:
		case flowNext:
			pending = append(pending, s)
		case flowCall:
			s.called()
			pending = append(pending, s)
		case flowBranch:
			pending = append(pending, s.at(target), s)
		case flowJump:
			pending = append(pending, s.at(target))
		case flowReturn:
			if caller := s.at(target); w.plausibleCaller(&s, &caller.Registers) {
				caller.known &= w.arch.preserved | 1<<pcIndex
				return caller.Registers, nil
			}
		}
	}
	return regs, ErrNoTable
}

// plausibleCaller refuses a way out that led past a call that does not return, and so
// through some other function. Code that makes calls has a frame of its own to give up.
func (w *Walker) plausibleCaller(s *state, caller *Registers) bool {
	top, known := caller.get(w.arch.sp)
	return known && (s.callSP == 0 || top > s.callSP+w.arch.wordSize) && w.followsCall(caller.pc())
}
