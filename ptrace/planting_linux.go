package ptrace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"ldtui/ptrace/machine"
)

// planting is a HookSet's probes in one address space.
type planting struct {
	machine.Trampolines
	set   *HookSet
	block uint64 // its address
}

var (
	// errModified is code that differs from its file, as under another debugger.
	errModified = errors.New("its code in memory differs from its file")
	errNoRoom   = errors.New("there is no room for probes within a jump of it")
)

func (p *Process) plantProbes(set *HookSet, bias uint64) error {
	s := p.Space
	if len(s.areas) == 0 {
		return errNoRoom
	}
	if len(set.windows) == 0 {
		return nil
	}
	// Each page that is copied would otherwise interrupt the processor on which the thread spins.
	p.tracer.ring.stopSpinners()
	planted, err := s.writeBlock(set, bias)
	if errors.Is(err, errNoRoom) && p.mapAreaNear(set, bias) == nil {
		planted, err = s.writeBlock(set, bias)
	}
	if err != nil {
		return err
	}
	s.planted = append(s.planted, planted)
	s.evacuate(planted)
	return s.apply(planted.Patches)
}

// writeBlock puts a set's trampolines in a block: one that has them already, one that it has left, or a new one.
func (s *Space) writeBlock(set *HookSet, bias uint64) (*planting, error) {
	assemble := func(a *area, at uint64) (*planting, []byte) {
		code, err := s.Arch.Assemble(set.windows, set.probes, bias, at+blockHeader, a.addr)
		if err != nil {
			return nil, nil
		}
		return &planting{code, set, at}, encodeBlock(code)
	}
	for i := range s.areas {
		a := &s.areas[i]
		for _, old := range a.blocks {
			if p, raw := assemble(a, old.addr); p != nil && bytes.Equal(raw, old.bytes) {
				return p, nil
			}
		}
	}
	for i := range s.areas {
		a := &s.areas[i]
		at := a.addr + a.used
		vacancy := slices.IndexFunc(s.vacant, func(old *planting) bool { return old.set == set && a.holds(old.block) })
		if vacancy >= 0 {
			at = s.vacant[vacancy].block
		}
		p, raw := assemble(a, at)
		if p == nil || vacancy < 0 && !a.fits(len(raw)) {
			continue
		}
		if err := s.Write(at, raw); err != nil {
			return nil, fmt.Errorf("write probes: %w", err)
		}
		a.used = max(a.used, at-a.addr+alignBlock(len(raw)))
		a.blocks = slices.DeleteFunc(slices.Clone(a.blocks), func(old block) bool { return old.addr == at })
		s.vacant = slices.DeleteFunc(s.vacant, func(old *planting) bool { return old.block == at })
		return p, nil
	}
	return nil, errNoRoom
}

// moveParked gives each parked thread the program counter that to returns.
func (s *Space) moveParked(to func(pc uint64) uint64) {
	for process := range s.users {
		for _, th := range process.threads {
			if !th.parked() {
				continue
			}
			if r, err := th.registers(); err == nil && to(r.pc()) != r.pc() {
				_ = th.jump(to(r.pc())) // it fails only if the thread was killed
			}
		}
	}
}

// evacuate moves each thread that was stopped in the middle of the bytes that a
// jump is about to replace to the copy of its instruction.
func (s *Space) evacuate(p *planting) {
	s.moveParked(func(pc uint64) uint64 {
		if !slices.ContainsFunc(p.Patches, func(patch machine.Patch) bool { return patch.Addr == pc }) {
			for _, move := range p.Moves {
				if move.Origin == pc {
					return move.At
				}
			}
		}
		return pc
	})
}

// undo takes out each patch that is still in the code. A thread that is
// between a window's two jumps is first sent back to that window.
func (s *Space) undo(t machine.Trampolines) (err error) {
	s.moveParked(func(pc uint64) uint64 {
		isPad := func(patch machine.Patch) bool { return pc-patch.Addr < uint64(len(patch.New)) && s.hasPatch(patch) }
		if t.Pads[pc] != 0 && slices.ContainsFunc(t.Patches, isPad) {
			return t.Pads[pc]
		}
		return pc
	})
	for _, patch := range t.Patches {
		err = errors.Join(err, s.apply([]machine.Patch{{Addr: patch.Addr, Old: patch.New, New: patch.Old}}))
	}
	return err
}

func (s *Space) hasPatch(patch machine.Patch) bool {
	code := make([]byte, len(patch.New))
	return s.Read(patch.Addr, code) == nil && bytes.Equal(code, patch.New)
}

// apply makes patches, which are in address order, with one write for those
// that lie close together. It changes only bytes that are as expected.
func (s *Space) apply(patches []machine.Patch) error {
	const closeTogether = 2048
	for len(patches) > 0 {
		start, n := patches[0].Addr, 1
		for n < len(patches) && patches[n].Addr-start < closeTogether {
			n++
		}
		code := make([]byte, patches[n-1].Addr-start+uint64(len(patches[n-1].Old)))
		if err := s.Read(start, code); err != nil {
			return fmt.Errorf("read code: %w", err)
		}
		for _, patch := range patches[:n] {
			if found := code[patch.Addr-start:]; !bytes.HasPrefix(found, patch.Old) && !bytes.HasPrefix(found, patch.New) {
				return errModified
			}
			copy(code[patch.Addr-start:], patch.New)
		}
		if err := s.Write(start, code); err != nil {
			return fmt.Errorf("write code: %w", err)
		}
		patches = patches[n:]
	}
	return nil
}

// Forget drops the hooks in memory that the program has unmapped.
func (s *Space) Forget(start, end uint64) {
	s.planted = slices.DeleteFunc(s.planted, func(p *planting) bool {
		gone := len(p.Patches) > 0 && start <= p.Patches[0].Addr && p.Patches[0].Addr < end
		if gone {
			s.vacant = append(s.vacant, p)
		}
		return gone
	})
	s.dormant = slices.DeleteFunc(slices.Clone(s.dormant), func(d dormantHook) bool { return d.hook.Addr+d.bias-start < end-start })
	for addr := range s.traps {
		if start <= addr && addr < end {
			delete(s.traps, addr)
		}
	}
}

// restore takes out every hook. The probe code stays mapped, because a thread or
// a signal frame may still be in it.
func (s *Space) restore() {
	for addr := range s.traps {
		s.lift(addr)
	}
	s.planted = slices.DeleteFunc(s.planted, func(p *planting) bool {
		return s.undo(p.Trampolines) == nil || s.lost == nil // or else it is left for discardHooks
	})
}

// origin gives the address at which the program has the instruction at pc. It
// reports false for an instruction that is the tracer's own.
func (s *Space) origin(pc uint64) (uint64, bool) {
	for _, p := range s.planted {
		if origin := p.Origin(pc); origin != 0 {
			return origin, true
		}
		if slices.ContainsFunc(p.Patches, func(patch machine.Patch) bool { return patch.Addr == pc }) || p.Pads[pc] != 0 {
			return cmp.Or(p.Pads[pc], pc), false
		}
	}
	_, inArea := s.areaAt(pc)
	return pc, !inArea && !s.inRestartCode(pc)
}
