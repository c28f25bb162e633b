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

// routines follows a thread into initializers, finalizers and main.
type routines struct {
	*thread
	running    trace.ObjectID   // whose routine it ran last
	registered []trace.ObjectID // objects with a thread_local destructor here
}

// routineAt finds whose routine is being called. That is usually the object that
// holds it, but interposition can put one library's function in another's array.
func (rs *routines) routineAt(addr uint64) (*object, routine) {
	for _, o := range [...]*object{rs.byID[rs.running], rs.objectAt(addr)} {
		if r, ok := o.take(addr); ok {
			return o, r
		}
	}
	for _, o := range rs.byAddr {
		if r, ok := o.take(addr); ok {
			return o, r
		}
	}
	return nil, routine{}
}

func (rs *routines) startingMain(h *ptrace.Hit) {
	rs.relocator.finishRelocation()
	rs.main = h.Args[0]
	if rs.flavor == trace.Glibc {
		rs.oldInit = h.Args[1]
	}
}

func (rs *routines) calling(h *ptrace.Hit) {
	target := h.Args[0]
	switch program := rs.byID[rs.program]; {
	case target == 0:
	case target == rs.main:
		rs.main = 0
		rs.countPages()
		at := rs.locate(target)
		if at.Function == "" { // stripped
			at.Function, at.Offset = "main", 0
		}
		rs.emit(&trace.Main{At: at, Held: rs.Process.HeldAt(h.Time)})
	case target == rs.oldInit && program != nil: // before glibc 2.34 the program runs its own
		rs.oldInit = 0
		rs.enterRoutine(h, program, routine{addr: target, source: "__libc_csu_init", index: -1})
	default:
		// Only an initializer marks the end of relocation. The loader calls other things
		// through pointers too, and runs the finalizers of an auditor before it has begun.
		if o := rs.objectAt(target); o != nil && o.Role != trace.RoleLoader && !o.relocated {
			rs.relocator.finishRelocation()
		}
		if o, r := rs.routineAt(target); o != nil {
			if !r.fini {
				rs.relocator.finishRelocation()
			}
			rs.enterRoutine(h, o, r)
		}
	}
}

func (rs *routines) enterRoutine(h *ptrace.Hit, o *object, r routine) {
	rs.leaveDTFini()
	rs.running = o.Object
	switch {
	case r.fini && !o.sawFini:
		o.sawFini = true
		rs.emit(&trace.Fini{Object: o.Object})
	case !r.fini && !o.sawInit:
		o.sawInit = true
		rs.emit(&trace.Init{Object: o.Object})
	}
	event := &trace.Routine{Object: o.Object, Fini: r.fini, Source: r.source, At: rs.locate(r.addr)}
	if r.index >= 0 {
		event.Source += "[" + strconv.Itoa(r.index) + "]"
	}
	rs.push(frame{sp: h.SP, start: rs.mark(), data: event})
	rs.emit(event)
}

func (rs *routines) returned(h *ptrace.Hit) {
	// After a tail call the return pops a word more.
	f, ok := rs.pop(func(f *frame) bool {
		_, isRoutine := f.data.(*trace.Routine)
		return isRoutine && h.SP-f.sp <= rs.space.Arch.WordSize
	})
	if ok {
		rs.leaveRoutine(f)
	}
}

func (rs *routines) leaveRoutine(f frame) {
	r := f.data.(*trace.Routine)
	rs.running = r.Object
	rs.emit(&trace.Return{Object: r.Object, Fini: r.Fini, At: r.At, Duration: rs.since(f.start)})
}

// leaveDTFini ends a DT_FINI function when the loader is seen to go on. dlclose
// jumps to it, and so it returns to code that has no hook.
func (rs *routines) leaveDTFini() {
	if r, ok := rs.top().data.(*trace.Routine); ok && r.Source == "DT_FINI" {
		f, _ := rs.pop(func(*frame) bool { return true })
		rs.leaveRoutine(f)
	}
}

func (rs *routines) threadAtExit(h *ptrace.Hit) {
	o := rs.objectAt(h.Args[1])
	if o == nil || slices.Contains(rs.registered, o.Object) {
		return
	}
	rs.registered = append(rs.registered, o.Object)
	rs.emit(&trace.ThreadDestructor{Object: o.Object, At: rs.locate(h.Args[0])})
}
