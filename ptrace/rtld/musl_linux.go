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

// muslThread holds what one hook has seen for the next.
type muslThread struct {
	openPath    string
	openFlags   uint64
	errorBuffer uint64
	unprinted   string // the start of a line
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

func (w *watcher) started(t *thread, _ *ptrace.Hit) {
	w.finishRelocation(t)
	t.starting = false
	t.setGate()
}

func (w *watcher) aboutToOpen(t *thread, h *ptrace.Hit) {
	t.openPath, t.openFlags = t.space.Text(h.Args[0]), h.Args[1]
}

func (w *watcher) openReturned(t *thread, h *ptrace.Hit) {
	w.opened(t, &ptrace.Hit{Text: []byte(t.openPath), Args: [ptrace.MaxArgs]uint64{1: t.openFlags, 2: h.Args[0]}})
}

func (w *watcher) formattingError(t *thread, h *ptrace.Hit) { t.errorBuffer = h.Args[0] }

func (w *watcher) errorFormatted(t *thread, _ *ptrace.Hit) {
	if t.errorBuffer != 0 {
		w.thrown(t, 0, "", t.space.Text(t.errorBuffer))
	}
}

func (w *watcher) printingPart(t *thread, h *ptrace.Hit) {
	if t.unprinted += t.writtenText(h); strings.HasSuffix(t.unprinted, "\n") || len(t.unprinted) > maxMessagePart {
		w.printed(t, t.unprinted)
		t.unprinted = ""
	}
}

// deferUnresolved reports whether musl has left a slot alone, and keeps it if so.
func (im *image) deferUnresolved(b *trace.Bind, reloc elf.Reloc) bool {
	if im.flavor != trace.Musl || b.To != 0 || b.Is(trace.BindWeak) || b.Value != b.Old {
		return false
	}
	im.deferred = append(slices.Clip(im.deferred), deferredSlot{b.From, reloc})
	return true
}

// bindDeferred reports the slots that a dlopen has let musl fill at last.
func (w *watcher) bindDeferred(t *thread) {
	if len(t.deferred) == 0 {
		return
	}
	memory := w.slots.of(t.space)
	t.deferred = slices.DeleteFunc(slices.Clone(t.deferred), func(slot deferredSlot) bool {
		o := t.byID[slot.from]
		if o == nil {
			return true
		}
		old := o.file.Word(slot.reloc.Offset)
		value, ok := memory.read(o.Base+slot.reloc.Offset, slot.reloc.Width)
		if ok && value != old {
			b := t.binder(o, false)
			w.emit(ownCopy(b.bind(slotValue{slot.reloc, value})))
		}
		return value != old
	})
}

// findsByName reports whether a later request for name gets o without a search.
// musl remembers only the names that it has searched for, and no soname.
func (im *image) findsByName(o *object, name string) bool {
	return im.flavor != trace.Musl || o.Role == trace.RoleLoader || !strings.Contains(name, "/")
}
