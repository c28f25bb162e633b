package rtld

import (
	"cmp"
	"fmt"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/trace"
)

// advanceCall works out the part that the next instruction plays.
func (t *thread) advanceCall(stopped ptrace.Stopped, inst machine.Inst) {
	call, o := &t.call, t.objectAt(inst.Addr)
	inPLT := o != nil && o.file.PLT().Contains(inst.Addr-o.Base)
	transfers := inst.Flow == machine.Jump || inst.Flow == machine.Call
	switch call.role {
	case trace.StepStub:
		if transfers {
			call.role = trace.StepGOTJump
		}
	case trace.StepGOTJump, trace.StepPush:
		switch {
		case !inPLT || o != t.objectAt(call.slot):
			call.role = trace.StepTarget
		case inst.Addr == o.address(o.file.PLT().Header):
			call.role = trace.StepPLT0
		default:
			call.role = trace.StepPush
		}
	case trace.StepPLT0:
		if !inPLT {
			call.role = trace.StepResolver
		}
	case trace.StepResolver:
		if inst.Addr == call.target {
			call.role = trace.StepTarget
		}
	default:
		*call = t.beginCall(stopped, o, inst)
	}
}

// beginCall recognises the first instruction of a call through a slot.
func (t *thread) beginCall(stopped ptrace.Stopped, o *object, inst machine.Inst) (call slotCall) {
	if o == nil {
		return call
	}
	call.role, call.slot = trace.StepStub, o.slotOfStub(inst.Addr)
	if inst.Flow == machine.Jump || inst.Flow == machine.Call {
		call.role, call.slot = trace.StepGOTJump, cmp.Or(call.slot, inst.Ref)
	}
	if o.slotSymbol(call.slot) == "" {
		return slotCall{}
	}
	caller, _ := stopped.Eval(t.space.Arch.ReturnAddress)
	if inst.Flow == machine.Call {
		caller = inst.End()
	}
	call.caller = t.locate(caller)
	return call
}

// nameInCall names the code of a call that has no symbol of its own.
func (t *thread) nameInCall(at *trace.Location) {
	o := t.byID[at.Object]
	if o == nil || at.Function != "" {
		return
	}
	var name string
	var start uint64
	switch t.call.role {
	case trace.StepStub, trace.StepGOTJump, trace.StepPush:
		name, start = o.slotSymbol(t.call.slot)+trace.StubSuffix, o.address(o.file.PLT().Stub(t.call.slot-o.Base))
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
