package ptrace

import (
	"cmp"
	"errors"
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
	// Sigaction marks the hook before rt_sigaction, with that call's Args. It gives no hit,
	// and is planted only where traps serve.
	Sigaction bool

	savesEntryArg bool // it comes before a system call, only to serve a hook after it that reads machine.EntryX0
}

// HookSet is the hooks of one file, ready for any process that maps it.
type HookSet struct {
	hooks   []*Hook
	dormant []*Hook
	windows []machine.Window
	probed  []*Hook
	missed  []*Hook         // no probe fits there
	probes  []machine.Probe // for probed, once the tracer has numbered them
}

// NewHookSet prepares hooks for [Process.Plant], on any goroutine. The set then serves
// one tracer.
func NewHookSet(arch *machine.Arch, hooks []Hook) *HookSet {
	set := &HookSet{}
	byFunction := map[*machine.Function][]*Hook{}
	for i := range hooks {
		hook := &hooks[i]
		if hook.Sigaction {
			set.dormant = append(set.dormant, hook)
			continue
		}
		if slices.Contains(hook.Args, machine.Register(machine.EntryX0)) {
			call := hook.Addr - uint64(len(arch.Syscall))
			before := &Hook{Addr: call, In: hook.In, Args: arch.SyscallArgs[:1], Gated: hook.Gated, savesEntryArg: true}
			set.hooks = append(set.hooks, before)
		}
		set.hooks = append(set.hooks, hook)
	}
	for _, hook := range set.hooks {
		byFunction[hook.In] = append(byFunction[hook.In], hook)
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
func (n *probeNames) number(set *HookSet) {
	if set.probes != nil {
		return
	}
	if len(n.hooks)+len(set.probed) > tagIndexMask {
		set.windows, set.probed, set.missed = nil, nil, set.hooks
	}
	for _, hook := range set.probed {
		set.probes = append(set.probes, machine.Probe{Site: hook.Addr, Tag: hook.tag(len(n.hooks)), Args: hook.Args})
		n.hooks = append(n.hooks, hook)
	}
}

// Unprobed lists the hooks that need a trap even where probes are available.
func (set *HookSet) Unprobed() []*Hook { return set.missed }

// Plant installs hooks in a file loaded at bias. No thread may be running that
// file's code. Traps serve what probes cannot, unless probesOnly is set.
func (p *Process) Plant(set *HookSet, bias uint64, probesOnly bool) error {
	p.tracer.names.number(set)
	s, needTraps := p.Space, set.missed
	if err := p.plantProbes(set, bias); errors.Is(err, errNoRoom) && !probesOnly {
		needTraps = set.hooks
	} else if err != nil {
		return err
	}
	if probesOnly {
		return nil
	}
	if len(s.areas) == 0 && !s.usesTraps() {
		p.learnTrapAction()
	}
	for _, hook := range set.dormant {
		s.dormant = append(slices.Clip(s.dormant), dormantHook{hook, bias})
	}
	if len(s.areas) == 0 || s.config.silent != 0 {
		s.plantDormant()
	}
	for _, hook := range needTraps {
		if err := s.plantTrap(hook, bias); err != nil {
			return err
		}
	}
	return nil
}
