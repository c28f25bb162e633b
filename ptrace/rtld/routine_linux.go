package rtld

import (
	"slices"
	"strconv"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// maxRoutines bounds one array of initializers or finalizers.
const maxRoutines = 1 << 20

// routine is an initializer or a finalizer.
type routine struct {
	addr   uint64
	source string
	index  int // in the array that source names; -1 for a dynamic tag
	fini   bool
}

// readRoutines lists a relocated object's routines in the order that they run.
func readRoutines(memory *slotReader, o *object) (routines []routine) {
	size := memory.space.Arch.WordSize
	array := func(source string, r elf.Range, fini bool) {
		for i := range min(r.Size()/size, maxRoutines) {
			addr, _ := memory.read(o.Base+r.Start+i*size, int(size))
			routines = append(routines, routine{addr, source, int(i), fini})
		}
	}
	single := func(source string, tag elf.Tag, fini bool) {
		if o.file.Has(tag) {
			routines = append(routines, routine{o.Base + o.file.Value(tag), source, -1, fini})
		}
	}
	array("preinit_array", o.file.PreinitArray(), false)
	single("DT_INIT", elf.TagInit, false)
	array("init_array", o.file.InitArray(), false)
	inits := len(routines)
	array("fini_array", o.file.FiniArray(), true)
	slices.Reverse(routines[inits:])
	single("DT_FINI", elf.TagFini, true)
	return routines
}

// take moves past the object's next routine at addr, if it has one.
func (o *object) take(addr uint64) (routine, bool) {
	if o == nil {
		return routine{}, false
	}
	i := slices.IndexFunc(o.routines[o.next:], func(r routine) bool { return r.addr == addr })
	if i < 0 {
		return routine{}, false
	}
	o.next += i + 1
	return o.routines[o.next-1], true
}

// routineAt finds whose routine is being called. That is usually the object that
// holds it, but interposition can put one library's function in another's array.
func (t *thread) routineAt(addr uint64) (*object, routine) {
	for _, o := range [...]*object{t.byID[t.running], t.objectAt(addr)} {
		if r, ok := o.take(addr); ok {
			return o, r
		}
	}
	for _, o := range t.byAddr {
		if r, ok := o.take(addr); ok {
			return o, r
		}
	}
	return nil, routine{}
}

func (w *watcher) initializing(t *thread, _ *ptrace.Hit) { w.finishRelocation(t) }

func (w *watcher) startingMain(t *thread, h *ptrace.Hit) {
	w.finishRelocation(t)
	if t.main = h.Args[0]; t.flavor == trace.Glibc {
		t.oldInit = h.Args[1]
	}
}

func (w *watcher) calling(t *thread, h *ptrace.Hit) {
	target := h.Args[0]
	switch program := t.byID[t.program]; {
	case target == 0:
	case target == t.main:
		t.main = 0
		w.countPages(t)
		at := t.locate(target)
		if at.Function == "" { // stripped
			at.Function, at.Offset = "main", 0
		}
		w.emit(&trace.Main{At: at, Held: t.Process.Held})
	case target == t.oldInit && program != nil: // before glibc 2.34 the program runs its own
		t.oldInit = 0
		w.enterRoutine(t, h, program, routine{addr: target, source: "__libc_csu_init", index: -1})
	default:
		// The loader calls other things through pointers too, so look before
		// taking this as the end of relocation.
		if o := t.objectAt(target); o != nil && o.Role != trace.RoleLoader && (!o.relocated || len(o.routines) > 0) {
			w.finishRelocation(t)
		}
		if o, r := t.routineAt(target); o != nil {
			w.enterRoutine(t, h, o, r)
		}
	}
}

func (w *watcher) enterRoutine(t *thread, h *ptrace.Hit, o *object, r routine) {
	w.leaveDTFini(t)
	switch t.running = o.Object; {
	case r.fini && !o.sawFini:
		o.sawFini = true
		w.giveWayToLeakCheck(t)
		w.emit(&trace.Fini{Object: o.Object})
	case !r.fini && !o.sawInit:
		o.sawInit = true
		w.emit(&trace.Init{Object: o.Object})
	}
	event := &trace.Routine{Object: o.Object, Fini: r.fini, Source: r.source, At: t.locate(r.addr)}
	if r.index >= 0 {
		event.Source += "[" + strconv.Itoa(r.index) + "]"
	}
	t.push(frame{sp: h.SP, start: w.mark(t), data: event})
	w.emit(event)
}

func (w *watcher) returned(t *thread, h *ptrace.Hit) {
	// After a tail call the return pops a word more.
	f, ok := t.pop(func(f *frame) bool {
		_, isRoutine := f.data.(*trace.Routine)
		return isRoutine && h.SP-f.sp <= t.space.Arch.WordSize
	})
	if ok {
		w.leaveRoutine(t, f)
	}
}

func (w *watcher) leaveRoutine(t *thread, f frame) {
	r := f.data.(*trace.Routine)
	t.running = r.Object
	w.emit(&trace.Return{Object: r.Object, Fini: r.Fini, At: r.At, Duration: w.since(t, f.start)})
}

// leaveDTFini ends a DT_FINI function when the loader is seen to go on. dlclose
// jumps to it, and so it returns to code that has no hook.
func (w *watcher) leaveDTFini(t *thread) {
	if r, ok := t.top().data.(*trace.Routine); ok && r.Source == "DT_FINI" {
		f, _ := t.pop(func(*frame) bool { return true })
		w.leaveRoutine(t, f)
	}
}

func (w *watcher) threadAtExit(t *thread, h *ptrace.Hit) {
	o := t.objectAt(h.Args[1])
	if o == nil || slices.Contains(t.registered, o.Object) {
		return
	}
	t.registered = append(t.registered, o.Object)
	w.emit(&trace.ThreadDestructor{Object: o.Object, At: t.locate(h.Args[0])})
}
