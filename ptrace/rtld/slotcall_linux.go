package rtld

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
)

// SlotCall is how far a stepped thread has come in a call through a slot.
type SlotCall struct {
	At     uint64
	Role   trace.StepRole
	Target uint64 // once the resolver has found it
	slot   uint64
	caller trace.Location
	sp     uint64 // when the call left its slot
}

// Step reports the instruction at which a thread stands, and moves its call on to there.
func (w *Watcher) Step(stopped ptrace.Stopped, pc uint64, call *SlotCall) {
	const longestInstruction = 15
	t := w.enter(time.Now(), stopped.Thread)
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
	before := call.Role
	t.advanceCall(call, stopped, inst)
	if _, sp, err := stopped.Position(); err == nil {
		step.Pushed = t.pushed(call, before, sp)
	}
	call.At = pc
	t.nameInCall(call, &step.At)
	step.Role, step.Slot, step.Caller = call.Role, call.slot, call.caller
	t.emit(step)
}

// pushed reads the words that the PLT has put on the stack, on the way into the resolver.
func (t *thread) pushed(call *SlotCall, before trace.StepRole, sp uint64) []uint64 {
	const mostWords = 2
	if before == trace.StepGOTJump {
		call.sp = sp
	}
	n := (call.sp - sp) / t.space.Arch.WordSize
	if before != trace.StepPush && before != trace.StepPLT0 || n == 0 || n > mostWords {
		return nil
	}
	words, _ := t.space.Words(sp, int(n)) // none if the stack cannot be read
	return words
}

// Resolves reports whether a hit is the lazy resolver's answer to a call, which then has its target.
func (w *Watcher) Resolves(h *ptrace.Hit, call *SlotCall) bool {
	if h.Hook.Kind != sites.LazyBind {
		return false
	}
	o, index := w.images[h.Thread.Process].lazyIndex(h)
	if o == nil {
		return false
	}
	reloc, ok := o.file.PLTReloc(index)
	if !ok || o.Base+reloc.Offset != call.slot {
		return false
	}
	call.Target = h.Args[0]
	return true
}

// CallSites gives a slot's PLT stub or, when the object was built without a
// PLT, each instruction that calls through the slot.
func (w *Watcher) CallSites(p *ptrace.Process, slot uint64) (starts []uint64, err error) {
	var o *object
	if im := w.images[p]; im != nil {
		o = im.objectAt(slot)
	}
	if o == nil {
		return nil, errors.New("this slot is in no library that ldtui is watching")
	}
	if stub := o.file.PLT().Stub(slot - o.Base); stub != 0 {
		starts = append(starts, o.Base+stub)
	}
	for _, s := range o.file.Segments {
		if !s.Exec {
			continue
		}
		for _, addr := range p.Space.Arch.SlotUsers(o.file.Bytes(s.Addr, s.FileSize), s.Addr, o.file.Value(elf.TagPLTGOT), slot-o.Base) {
			if !o.file.PLT().Contains(addr) {
				starts = append(starts, o.Base+addr)
			}
		}
	}
	if len(starts) == 0 {
		return nil, errors.New("no code calls through this slot: it holds the address of data")
	}
	return starts, nil
}

// advanceCall works out the part that the next instruction plays.
func (t *thread) advanceCall(call *SlotCall, stopped ptrace.Stopped, inst machine.Inst) {
	o := t.objectAt(inst.Addr)
	inPLT := o != nil && o.file.PLT().Contains(inst.Addr-o.Base)
	transfers := inst.Flow == machine.Jump || inst.Flow == machine.Call
	switch call.Role {
	case trace.StepStub:
		if transfers {
			call.Role = trace.StepGOTJump
		}
	case trace.StepGOTJump, trace.StepPush:
		switch {
		case !inPLT || o != t.objectAt(call.slot):
			call.Role = trace.StepTarget
		case inst.Addr == o.address(o.file.PLT().Header):
			call.Role = trace.StepPLT0
		default:
			call.Role = trace.StepPush
		}
	case trace.StepPLT0:
		if !inPLT {
			call.Role = trace.StepResolver
		}
	case trace.StepResolver:
		if inst.Addr == call.Target {
			call.Role = trace.StepTarget
		}
	default:
		*call = t.beginCall(stopped, o, inst)
	}
}

// beginCall recognises the first instruction of a call through a slot.
func (t *thread) beginCall(stopped ptrace.Stopped, o *object, inst machine.Inst) (call SlotCall) {
	if o == nil {
		return call
	}
	call.Role, call.slot = trace.StepStub, o.slotOfStub(inst.Addr)
	if inst.Flow == machine.Jump || inst.Flow == machine.Call {
		call.Role, call.slot = trace.StepGOTJump, cmp.Or(call.slot, t.slotOfTransfer(stopped, o, inst))
	}
	if o.slotSymbol(call.slot) == "" {
		return SlotCall{}
	}
	caller, _ := stopped.Eval(t.space.Arch.ReturnAddress)
	if inst.Flow == machine.Call {
		caller = inst.End()
	}
	call.caller = t.locate(caller)
	return call
}

// slotOfTransfer gives the slot whose content a call or a jump is about to go to, or zero.
func (t *thread) slotOfTransfer(stopped ptrace.Stopped, o *object, inst machine.Inst) uint64 {
	_, registers, err := stopped.Registers()
	if err != nil {
		return 0
	}
	before := make([]byte, min(machine.SlotLookBack, inst.Addr-o.Start))
	t.space.ReadCode(inst.Addr-uint64(len(before)), before)
	slot := t.space.Arch.SlotOf(inst, before, registers)
	content, _ := t.space.Word(slot)
	if target, _ := stopped.Eval(inst.Via); inst.Indirect() && target != content {
		return 0
	}
	return slot
}

// nameInCall names the code of a call that has no symbol of its own.
func (t *thread) nameInCall(call *SlotCall, at *trace.Location) {
	o := t.byID[at.Object]
	if o == nil || at.Function != "" {
		return
	}
	var name string
	var start uint64
	switch call.Role {
	case trace.StepStub, trace.StepGOTJump, trace.StepPush:
		name, start = o.slotSymbol(call.slot)+trace.StubSuffix, o.address(o.file.PLT().Stub(call.slot-o.Base))
	case trace.StepPLT0:
		name, start = trace.PLT0Name, o.address(o.file.PLT().Header)
	case trace.StepResolver:
		for _, r := range o.file.sites.Resolvers {
			if r.Contains(at.Addr - o.Base) {
				at.Function, at.Offset = trace.ResolverName, at.Addr-o.Base-r.Start
			}
		}
	}
	const entrySize = 32 // the largest that any linker makes
	if at.Addr-start < entrySize {
		at.Function, at.Offset = name, at.Addr-start
	}
}

func (o *object) slotOfStub(addr uint64) uint64 {
	for _, stub := range o.file.PLT().Stubs {
		if o.Base+stub.Addr == addr {
			return o.Base + stub.Slot
		}
	}
	return 0
}

// slotSymbol names the symbol whose address a slot is for.
func (o *object) slotSymbol(slot uint64) string {
	if slot != 0 {
		for reloc := range o.file.Relocs() {
			if o.Base+reloc.Offset == slot {
				return o.file.Symbol(reloc.Symbol).Name
			}
		}
	}
	return ""
}

func (im *image) nameForDisassembly(addr uint64) (name string, start uint64) {
	o := im.objectAt(addr)
	if o == nil {
		return "", 0
	}
	if symbol := o.slotSymbol(addr); symbol != "" {
		return symbol + "@got", addr
	}
	if symbol := o.slotSymbol(o.slotOfStub(addr)); symbol != "" {
		return symbol + trace.StubSuffix, addr
	}
	if addr == o.address(o.file.PLT().Header) {
		return trace.PLT0Name, addr
	}
	if i := (addr - o.address(o.file.Value(elf.TagPLTGOT))) / im.space.Arch.WordSize; i < 3 {
		return fmt.Sprintf("GOT[%d]", i), addr
	}
	at := o.locate(addr)
	return at.Function, addr - at.Offset
}
