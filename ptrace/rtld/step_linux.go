package rtld

import (
	"errors"
	"fmt"
	"slices"

	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/trace"
)

// stepper is a request for a [trace.Step].
type stepper struct {
	thread *thread
	over   bool          // the thread is running through the resolver
	space  *ptrace.Space // that RunToCall watches
	breaks []uint64      // where, while they wait for the thread to move off one
}

// slotCall is how far a stepped thread has come in a call through a slot.
type slotCall struct {
	at     uint64
	role   trace.StepRole
	slot   uint64
	caller trace.Location
	target uint64 // once the resolver has found it
}

func (w *watcher) beginStep(tid int, into bool) error {
	th := w.tracer.Thread(tid)
	if th == nil || w.images[th.Process] == nil {
		return fmt.Errorf("thread %d is not being traced; step another one, or restart", tid)
	}
	t := w.threadOf(th)
	if exits := t.atomicExits(); exits != nil && !w.attached {
		w.step = &stepper{space: t.space, breaks: exits}
		return w.step.plantBreaks()
	}
	w.step = &stepper{thread: t, over: t.call.role == trace.StepResolver && !into}
	// Most of the resolver runs freely, up to the hook that sees its result.
	if !w.step.over || t.call.target != 0 {
		t.Step()
	}
	return nil
}

// endStep withdraws what is left of a request. A thread that has run freely is no
// longer known to be in its call.
func (w *watcher) endStep() {
	for _, t := range w.threads {
		if w.step == nil || w.step.thread != t {
			t.call = slotCall{}
		}
	}
	if s := w.step; s != nil && s.thread != nil {
		s.thread.CancelStep()
	}
	if s := w.step; s != nil && s.space != nil {
		s.space.ClearBreaks()
	}
	w.step = nil
}

// resolved tells a stepped thread where the resolver is about to send it.
func (w *watcher) resolved(t *thread, slot, target uint64) {
	if t.call.slot != slot {
		return
	}
	if t.call.target = target; w.step != nil && w.step.thread == t && w.step.over {
		t.Step()
	}
}

func (w *watcher) stepped(t *thread, stopped ptrace.Stopped, pc uint64) {
	switch s := w.step; {
	case s == nil:
	case s.over && pc != t.call.target:
		t.Step()
	case s.breaks == nil || s.plantBreaks() != nil:
		w.reportStep(t, stopped, pc)
	}
}

func (w *watcher) breakAtCall(pid int, slot uint64) error {
	th := w.tracer.Thread(pid)
	if th == nil || w.images[th.Process] == nil {
		return fmt.Errorf("process %d is not being traced", pid)
	}
	if w.attached {
		return errors.New("this needs a trap, which would kill an attached process if ldtui died; break on the symbol's binding instead")
	}
	im := w.images[th.Process]
	starts := im.objectAt(slot).callSites(im.space.Arch, slot)
	if len(starts) == 0 {
		return errors.New("no code calls through this slot: it holds the address of data")
	}
	w.step = &stepper{space: im.space, breaks: starts}
	for _, t := range w.threads {
		if t.image == im && slices.Contains(starts, t.call.at) {
			w.step.thread = t
			t.Step()
			return nil
		}
	}
	return w.step.plantBreaks()
}

func (s *stepper) plantBreaks() error {
	for _, addr := range s.breaks {
		if err := s.space.Break(addr); err != nil {
			return fmt.Errorf("cannot stop at %#x: %w", addr, err)
		}
	}
	s.thread, s.breaks = nil, nil
	return nil
}

// callSites gives the slot's PLT stub or, when the object was built without a
// PLT, each instruction that calls through the slot.
func (o *object) callSites(arch *machine.Arch, slot uint64) (starts []uint64) {
	if o == nil {
		return nil
	}
	if stub := o.file.PLT().Stub(slot - o.Base); stub != 0 {
		starts = append(starts, o.Base+stub)
	}
	for _, s := range o.file.Segments {
		if !s.Exec || arch != machine.AMD64 {
			continue
		}
		for _, addr := range machine.SlotUsers(o.file.Bytes(s.Addr, s.FileSize), s.Addr, slot-o.Base) {
			if !o.file.PLT().Contains(addr) {
				starts = append(starts, o.Base+addr)
			}
		}
	}
	return starts
}

func (w *watcher) reached(t *thread, stopped ptrace.Stopped, pc uint64) {
	t.call = slotCall{}
	if w.step != nil {
		w.step.thread = t
	}
	w.reportStep(t, stopped, pc)
}

func (w *watcher) reportStep(t *thread, stopped ptrace.Stopped, pc uint64) {
	const longestInstruction = 15
	w.stop = true
	if t.image == nil {
		return
	}
	code, arch := make([]byte, longestInstruction), t.space.Arch
	step := &trace.Step{At: t.locate(pc), Text: "(unknown)"}
	inst, err := arch.Decode(code[:t.space.ReadCode(pc, code)], pc)
	if err == nil {
		step.Code, step.Text = string(inst.Code), arch.Format(inst, t.nameForDisassembly)
	}
	inst.Addr = pc
	t.advanceCall(stopped, inst)
	t.call.at = pc
	t.nameInCall(&step.At)
	step.Role, step.Slot, step.Caller = t.call.role, t.call.slot, t.call.caller
	w.emit(step)
}
