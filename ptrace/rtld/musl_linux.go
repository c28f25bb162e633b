package rtld

import (
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// musl's loader opens, maps and prints through the functions that the program
// uses. Their hooks are gated: on during start-up and dlopen, and then heeded
// only in the thread that is loading.

// muslImage is what only a program under musl needs.
type muslImage struct {
	starting bool
	opening  int            // threads in dlopen
	deferred []deferredSlot // never modified in place
}

// deferredSlot is a slot whose symbol musl did not find. Under RTLD_LAZY it tries
// again in each later dlopen.
type deferredSlot struct {
	from  trace.ObjectID
	reloc elf.Reloc
}

func (t *thread) inLoader() bool {
	_, opening := t.top().data.(*trace.Dlopen)
	return opening || t.starting
}

func (im *image) setGate() {
	_ = im.space.SetGate(im.starting || im.opening > 0) // it fails only if the process has ended
}

// countOpening notes threads that enter or leave dlopen.
func (im *image) countOpening(change int) {
	if im.flavor == trace.Musl {
		im.opening += change
		im.setGate()
	}
}

func (t *thread) started() {
	t.relocator.finishRelocation()
	t.starting = false
	t.setGate()
}

func (mp *mapper) aboutToOpen(h *ptrace.Hit) {
	mp.openPath, mp.openFlags = mp.space.Text(h.Args[0]), h.Args[1]
}

func (mp *mapper) openReturned(h *ptrace.Hit) {
	mp.opened(&ptrace.Hit{Text: []byte(mp.openPath), Args: [ptrace.MaxArgs]uint64{1: mp.openFlags, 2: h.Args[0]}})
}

func (ms *messages) errorFormatted() {
	if ms.errorBuffer != 0 {
		ms.thrown(0, "", ms.space.Text(ms.errorBuffer))
	}
}

func (ms *messages) printingPart(h *ptrace.Hit) {
	if ms.unprinted += ms.writtenText(h); strings.HasSuffix(ms.unprinted, "\n") || len(ms.unprinted) > maxMessagePart {
		ms.printed(ms.unprinted)
		ms.unprinted = ""
	}
}

// deferUnresolved reports whether musl has left a slot alone, and keeps it if so.
func (im *image) deferUnresolved(b *trace.Bind, reloc *elf.Reloc) bool {
	if im.flavor != trace.Musl || b.To != 0 || b.Is(trace.BindWeak) || b.Value != b.Old {
		return false
	}
	im.deferred = append(slices.Clip(im.deferred), deferredSlot{b.From, *reloc})
	return true
}

// bindDeferred reports the slots that a dlopen has let musl fill at last.
func (rl *relocator) bindDeferred() {
	if len(rl.deferred) == 0 {
		return
	}
	memory := rl.slots.of(rl.space)
	rl.deferred = slices.DeleteFunc(slices.Clone(rl.deferred), func(slot deferredSlot) bool {
		o := rl.byID[slot.from]
		if o == nil {
			return true
		}
		old := o.file.Word(slot.reloc.Offset)
		value, ok := memory.read(o.Base+slot.reloc.Offset, slot.reloc.Width)
		if ok && value != old {
			b := rl.binder(o, false)
			rl.emit(b.bind(slotValue{slot.reloc, value}).Clone())
		}
		return value != old
	})
}
