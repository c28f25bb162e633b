package ptrace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"ldtui/ptrace/machine"
)

// MaxArgs is the most operands that a hook can read.
const MaxArgs = machine.ProbeArgs

// Hook asks for a [Hit] whenever a thread is about to run an instruction.
type Hook struct {
	Addr uint64            // in the file, before the load bias is added
	In   *machine.Function // the code around Addr, as the file has it
	Args []machine.Operand
	Kind int // the caller's own

	Wait  bool // hold the thread until the hit has been handled
	Text  bool // Args[0] is NULL or a C string, to be captured
	Gated bool // report it only while [Space.SetGate] has the gate open
	// Optional leaves the hook out of a probed file where no probe fits. A trap
	// would cost the program more than the hit is worth.
	Optional bool
	// Only, unless zero, limits the hook to hits whose Args[0] has this value.
	Only uint16

	// ForProbes leaves the hook out of a space that has no probes to protect.
	ForProbes bool

	mute bool // it only makes the thread stop
}

// HookSet is the hooks of one file, ready for any process that maps it.
type HookSet struct {
	hooks   []*Hook
	windows []machine.Window
	probed  []*Hook
	missed  []*Hook         // no probe fits there
	probes  []machine.Probe // for probed, once the tracer has numbered them
}

// planting is a HookSet's probes in one address space.
type planting struct {
	machine.Trampolines
	set *HookSet
	at  uint64
}

// errModified is code that differs from its file, as under another debugger.
var errModified = errors.New("its code in memory differs from its file")

// NewHookSet prepares hooks for [Process.Plant], on any goroutine. The set then serves
// one tracer.
func NewHookSet(arch *machine.Arch, hooks []Hook) *HookSet {
	set := &HookSet{}
	byFunction := map[*machine.Function][]*Hook{}
	for i := range hooks {
		set.hooks = append(set.hooks, &hooks[i])
		byFunction[hooks[i].In] = append(byFunction[hooks[i].In], &hooks[i])
	}
	if arch != machine.AMD64 {
		set.missed = set.hooks
		return set
	}
	for function, hooks := range byFunction {
		var sites []uint64
		for _, hook := range hooks {
			sites = append(sites, hook.Addr)
		}
		windows, missed := function.Windows(sites)
		set.windows = append(set.windows, windows...)
		for _, hook := range hooks {
			if !slices.Contains(missed, hook.Addr) {
				set.probed = append(set.probed, hook)
			} else if !hook.Optional {
				set.missed = append(set.missed, hook)
			}
		}
	}
	slices.SortStableFunc(set.probed, func(a, b *Hook) int { return cmp.Compare(a.Addr, b.Addr) })
	slices.SortFunc(set.windows, func(a, b machine.Window) int { return cmp.Compare(a.Addr(), b.Addr()) })
	return set
}

// number gives each of a set's probes its tag. Traps serve a set for which none are left.
func (t *Tracer) number(set *HookSet) {
	if set.probes != nil {
		return
	}
	if len(t.hooks)+len(set.probed) > tagIndexMask {
		set.windows, set.probed, set.missed = nil, nil, set.hooks
	}
	for _, hook := range set.probed {
		set.probes = append(set.probes, machine.Probe{Site: hook.Addr, Tag: hook.tag(len(t.hooks)), Args: hook.Args})
		t.hooks = append(t.hooks, hook)
	}
}

// Unprobed lists the hooks that need a trap even where probes are available.
func (set *HookSet) Unprobed() []*Hook { return set.missed }

// Plant installs hooks in a file loaded at bias. No thread may be running that
// file's code. Traps serve what probes cannot, unless probesOnly is set.
func (p *Process) Plant(set *HookSet, bias uint64, probesOnly bool) error {
	p.tracer.number(set)
	s, needTraps := p.Space, set.missed
	if err := s.plantProbes(set, bias); errors.Is(err, machine.ErrImmovable) && !probesOnly {
		needTraps = set.hooks
	} else if err != nil {
		return err
	}
	if probesOnly {
		return nil
	}
	for _, hook := range needTraps {
		if err := s.plantTrap(hook, bias); err != nil {
			return err
		}
	}
	return nil
}

// plantProbes returns machine.ErrImmovable when there is no room for the probes
// within a jump's reach.
func (s *Space) plantProbes(set *HookSet, bias uint64) error {
	if s.area == 0 {
		return machine.ErrImmovable
	}
	p := &planting{set: set, at: s.area + s.used}
	reuse := slices.IndexFunc(s.vacant, func(old *planting) bool { return old.set == set })
	if reuse >= 0 {
		p.at = s.vacant[reuse].at
	}
	var err error
	if p.Trampolines, err = machine.Assemble(set.windows, set.probes, bias, p.at, s.area+configSize); err != nil {
		return err
	}
	end := p.at + uint64(len(p.Code)) - s.area
	if end > onlyThread {
		return machine.ErrImmovable
	}
	if err := s.write(p.at, p.Code); err != nil {
		return fmt.Errorf("write probes: %w", err)
	}
	if s.used = max(s.used, end); reuse >= 0 {
		s.vacant = slices.Delete(s.vacant, reuse, reuse+1)
	}
	s.planted = append(s.planted, p)
	s.evacuate(p)
	return s.apply(p.Patches)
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

// leavePads sends each thread that is between a window's two jumps back to it.
func (s *Space) leavePads(p *planting) {
	s.moveParked(func(pc uint64) uint64 { return cmp.Or(p.Pads[pc], pc) })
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
			if found := code[patch.Addr-start:]; !bytes.HasPrefix(found, patch.Old) && !bytes.HasPrefix(found, patch.New) && !s.leadsToProbes(found, patch.Addr) {
				return errModified
			}
			copy(code[patch.Addr-start:], patch.New)
		}
		if err := s.write(start, code); err != nil {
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
		s.leavePads(p)
		restored := true
		for _, patch := range p.Patches {
			restored = s.apply([]machine.Patch{{Addr: patch.Addr, Old: patch.New, New: patch.Old}}) == nil && restored
		}
		return restored || s.lost == nil // or else it is left for discardHooks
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
	return pc, s.area == 0 || pc-s.area >= areaSize
}

// SetArg changes one of the hook's operands, for a thread that waits.
func (h *Hit) SetArg(i int, value uint64) error {
	space := h.Thread.Process.Space
	if h.trapped {
		return h.Thread.edit(func(r *registers) error { return space.assign(r, h.Hook.Args[i], value) })
	}
	return space.writeWord(h.SP-machine.ProbeFrame+8*uint64(1+i), value)
}
