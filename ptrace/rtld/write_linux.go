package rtld

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// writes reports the changes to slots that are no bindings.
type writes struct{ *thread }

// watchList is the slots of one image that a write breakpoint names.
type watchList struct {
	edition  watchEdition
	matches  map[trace.ObjectID][]elf.Reloc
	hardware []watchedSlot
	polled   []trace.ObjectID // objects with any that no watchpoint is left for
}

// watchEdition changes whenever a list has to be made again.
type watchEdition struct {
	request, objects int
	lastObject       trace.ObjectID
}

type watchedSlot struct {
	object trace.ObjectID
	elf.Reloc
}

// WatchWrites reports each write to the slots of some symbols, with its instruction. A nil
// match ends that.
func (w *Watcher) WatchWrites(match func(symbol string) bool) {
	w.run.watchedSymbols = match
	w.run.watchRequests++
	w.eachProcess(func(t *thread) { t.writes.arm() })
}

// CheckSlots reports the slots that have changed in any process. Its events have the time of the
// last one, unless the processes have run on since.
func (w *Watcher) CheckSlots(ranOn bool) {
	if ranOn {
		w.run.at(time.Now(), w.run.cursor.PID, w.run.cursor.TID)
	}
	w.eachProcess(func(t *thread) { t.writes.check(t.byAddr) })
}

// eachProcess makes a thread of each process the subject of the next events, in turn.
func (w *Watcher) eachProcess(do func(*thread)) {
	last := w.run.cursor
	for _, p := range slices.SortedFunc(maps.Keys(w.images), func(a, b *ptrace.Process) int { return a.PID - b.PID }) {
		threads := p.Threads()
		if len(threads) > 0 {
			i := slices.IndexFunc(threads, func(th *ptrace.Thread) bool { return th.ID == last.TID })
			do(w.enter(w.run.Began, threads[max(i, 0)])) // the clock never goes back
		}
	}
}

// Wrote takes a thread that has just written a watched slot.
func (w *Watcher) Wrote(e ptrace.Wrote) {
	if t := w.enter(time.Now(), e.Thread); t.image != nil {
		t.writes.wrote(e.Stopped)
	}
}

// check reads some objects' slots again.
func (ws *writes) check(objects []*object) {
	memory := ws.slots.of(ws.space)
	for _, o := range objects {
		if o == nil || !o.relocated || !o.file.Readable() {
			continue
		}
		if changes := o.changedSlots(memory); changes != nil {
			ws.report(o, changes)
		}
	}
}

func (ws *writes) report(o *object, changes map[uint64]slotChange) {
	var words []slotWord
	for reloc := range o.file.Relocs() {
		addr := o.Base + reloc.Offset
		if change, ok := changes[addr]; ok && (!change.unbound || !ws.isBinding(o, slotValue{reloc, change.value})) {
			delete(changes, addr)
			words = append(words, slotWord{addr, change.value})
			ws.emit(ws.describeWrite(o, reloc, change))
		}
	}
	o.log.rewrite(words...)
}

// isBinding reports whether a slot holds what the resolver gives. That writes it before it comes to its hook.
func (ws *writes) isBinding(o *object, slot slotValue) bool {
	b := ws.binder(o, true)
	bind := b.bind(slot)
	b.judge(&bind, slot.Reloc)
	return !bind.Is(trace.BindForeign)
}

func (ws *writes) describeWrite(o *object, reloc elf.Reloc, change slotChange) *trace.Write {
	symbol, addr := o.file.Symbol(reloc.Symbol), o.Base+reloc.Offset
	return &trace.Write{
		Object: o.Object, Slot: addr, Symbol: strings.Clone(symbol.Name), Version: strings.Clone(symbol.Version),
		Old: change.old, Value: change.value, Target: ws.locate(change.value), Relro: o.relocated && o.inRelro(addr),
	}
}

// wrote finds which watched slot has changed. It passes over the loader's adding the base to
// a lazy one, which binds nothing.
func (ws *writes) wrote(s ptrace.Stopped) {
	for _, slot := range ws.watched.hardware {
		o := ws.byID[slot.object]
		if o == nil {
			continue
		}
		addr, old := o.Base+slot.Offset, o.lastSeen(slot.Reloc)
		value, err := ws.space.Word(addr)
		if err != nil || value == old {
			continue
		}
		o.log.rewrite(slotWord{addr, value})
		if !o.relocated && slot.PLT && value == o.unboundWord(slot.Reloc).value {
			continue
		}
		write, stack := ws.describeWrite(o, slot.Reloc, slotChange{old: old, value: value}), ws.backtraceAt(s, true, maxStackFrames)
		if len(stack.frames) > 0 {
			first := &stack.frames[0]
			first.PC, write.Instruction = ws.instructionBefore(first.PC)
			first.Returns, write.By = write.Instruction == "", ws.locate(first.PC)
		}
		ws.emitWith(ws.name(stack), write)
	}
}

// instructionBefore finds and disassembles the instruction that ends at pc, by decoding its
// function from the start. Failing that it gives pc.
func (im *image) instructionBefore(pc uint64) (addr uint64, text string) {
	o := im.objectAt(pc - 1)
	if o == nil {
		return pc, ""
	}
	bounds, ok := o.file.FuncBounds(pc - 1 - o.Base)
	if _, offset, named := o.file.SymbolAt(pc - 1 - o.Base); named && !ok {
		bounds.Start, ok = pc-1-o.Base-offset, true
	}
	code := o.file.Bytes(bounds.Start, pc-o.Base-bounds.Start)
	for at := o.Base + bounds.Start; ok && len(code) > 0; {
		inst, err := im.space.Arch.Decode(code, at)
		if err != nil {
			break
		}
		if inst.End() == pc {
			return at, im.space.Arch.Format(inst, im.nameForDisassembly)
		}
		at, code = inst.End(), code[len(inst.Code):]
	}
	return pc, ""
}

// poll reads the watched slots that have no watchpoint. Only the loader writes while it is at work.
func (ws *writes) poll() {
	if len(ws.watched.polled) == 0 || len(ws.unrelocated) > 0 {
		return
	}
	objects := make([]*object, len(ws.watched.polled))
	for i, id := range ws.watched.polled {
		objects[i] = ws.byID[id]
	}
	ws.check(objects)
}

// arm gives the first few watched slots a watchpoint, in load order.
func (ws *writes) arm() {
	old, list := ws.watched, watchList{edition: watchEdition{ws.watchRequests, len(ws.byID), ws.lastObject}}
	if ws.watchRequests == 0 || list.edition == old.edition {
		return
	}
	if list.edition.request != old.edition.request {
		old = watchList{}
	}
	list.matches = map[trace.ObjectID][]elf.Reloc{}
	var words []uint64
	for _, id := range slices.Sorted(maps.Keys(ws.byID)) {
		matches, known := old.matches[id]
		if !known {
			matches = ws.byID[id].slotsOf(ws.watchedSymbols)
		}
		list.matches[id] = matches
		room := min(len(matches), ptrace.MaxWatches-len(words))
		for _, reloc := range matches[:room] {
			list.hardware, words = append(list.hardware, watchedSlot{id, reloc}), append(words, ws.byID[id].Base+reloc.Offset)
		}
		if room < len(matches) {
			list.polled = append(list.polled, id)
		}
	}
	why := fmt.Sprintf("the processor watches only the first %d; a change to another stops the run at its next event", ptrace.MaxWatches)
	if err := ws.watchWords(words); err != nil {
		for _, slot := range list.hardware {
			list.polled = append(list.polled, slot.object)
		}
		list.hardware, why = nil, err.Error()+"; a change stops the run at its next event"
	}
	ws.watched = list
	if len(list.polled) > 0 && len(old.polled) == 0 {
		ws.gap("which instruction writes some of the breakpoint's slots", why)
	}
}

func (ws *writes) watchWords(words []uint64) error {
	if ws.Attached && len(words) > 0 {
		return errors.New("a watchpoint would kill an attached process if ldtui died")
	}
	if err := ws.space.Watch(words); err != nil {
		return fmt.Errorf("this machine gives no watchpoints (%w)", err)
	}
	return nil
}

func (o *object) slotsOf(match func(symbol string) bool) (slots []elf.Reloc) {
	if match == nil || !o.file.Readable() {
		return nil
	}
	for reloc := range o.file.Relocs() {
		if o.guarded(reloc) && match(o.file.Symbol(reloc.Symbol).Name) {
			slots = append(slots, reloc)
		}
	}
	return slots
}

// relroSlot reports whether a fault is a write to what RELRO protects, and names its slot if it is one.
func (im *image) relroSlot(f *fault) (symbol string, relro bool) {
	o := im.objectAt(f.addr)
	if o == nil || f.signal != unix.SIGSEGV || f.addr == f.pc || !o.relocated || !o.inRelro(f.addr) || !o.file.Readable() {
		return "", false
	}
	for reloc := range o.file.Relocs() {
		if f.addr-o.Base-reloc.Offset < uint64(reloc.Width) {
			return strings.Clone(o.file.Symbol(reloc.Symbol).Name), true
		}
	}
	return "", true
}
