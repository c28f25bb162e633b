package rtld

import (
	"slices"
	"strconv"

	"ldtui/elf"
	"ldtui/elf/unwind"
	"ldtui/ptrace"
	"ldtui/ptrace/rtld/sites"
	"ldtui/ptrace/source"
	"ldtui/trace"
)

const (
	maxStackFrames = 1024
	// overflowFrames is enough to see an endless recursion repeat.
	overflowFrames = 256
	// maxCachedFrames bounds the stacks that are kept because they may come again.
	maxCachedFrames = 1 << 15
)

// backtrace is a stack as it was read from a thread, before anything in it is named.
type backtrace struct {
	frames     []unwind.Frame
	objects    []*object // of each frame
	incomplete string
	// ofCall marks the stack of a dl* call. Each passes through the C library, whose lines say
	// nothing there, and whose debug file takes longer to read than a short run does.
	ofCall bool
}

// unwinder reads the stacks of a run's threads.
type unwinder struct {
	walker unwind.Walker
	key    []byte
	// known spares a loop the naming of its stack, and lets its events share one.
	known  map[string]*source.Stack
	frames int // in known
}

// addressSpace is a thread's process, as the unwinder sees it.
type addressSpace struct {
	*thread
	running uint64 // an address that is known to hold code
}

func (a addressSpace) ReadSome(addr uint64, into []byte) int { return a.space.ReadSome(addr, into) }

func (a addressSpace) TableAt(addr uint64) (*unwind.Table, uint64) {
	o := a.objectAt(addr)
	if o == nil || !o.file.Readable() {
		return nil, 0
	}
	if o.file.unwinding == nil {
		o.file.unwinding = unwind.NewTable(o.file.File)
	}
	return o.file.unwinding, o.Base
}

func (a addressSpace) Executable(addr uint64) bool {
	if readable := a.readable(addr); !readable || addr == a.running {
		return readable
	}
	m := a.mappings().At(addr)
	return m.Perms != "" && m.Perms[2] == 'x'
}

func (t *thread) machine() (elf.Machine, bool) {
	program := t.byID[t.program]
	if program == nil {
		return 0, false
	}
	return program.file.Target.Machine, unwind.Supports(program.file.Target)
}

func (t *thread) keep(frames []unwind.Frame, err error) *backtrace {
	b := &backtrace{frames: slices.Clone(frames), objects: make([]*object, len(frames))}
	for i, f := range frames {
		b.objects[i] = t.objectAt(f.Within())
		if b.objects[i] == nil && t.wasUnloaded(f.Within()) {
			b.objects[i] = t.everAt(f.Within())
		}
	}
	if err != nil {
		b.incomplete = err.Error()
	}
	return b
}

var (
	noRegisters = &backtrace{incomplete: "the thread's registers could not be read"}
	notStopped  = &backtrace{incomplete: "the thread was gone before its stack could be read"}
)

// backtraceAt reads the stack of a stopped thread. If it stopped for a fault at another
// address than its instruction's, say that it ran.
func (t *thread) backtraceAt(s ptrace.Stopped, ran bool, limit int) *backtrace {
	pc, values, err := s.Registers()
	machine, ok := t.machine()
	if err != nil || !ok {
		return noRegisters
	}
	space := addressSpace{thread: t}
	if ran {
		space.running = pc
	}
	return t.keep(t.unwinder.walker.Walk(space, unwind.NewRegisters(machine, pc, values), limit))
}

// callEntry is a thread as it entered a dl* call.
type callEntry struct{ sp, returnAddress, framePointer, caller uint64 }

func entryOf(h *ptrace.Hit, caller trace.Location) callEntry {
	returnAddress, framePointer := sites.CallOf(h)
	return callEntry{h.SP, returnAddress, framePointer, caller.Addr}
}

// backtraceOfCall reads the callers of a dl* call, in which the thread has to be waiting. It leaves
// out the frames by which libc comes to a load of its own.
func (t *thread) backtraceOfCall(call callEntry) *backtrace {
	machine, ok := t.machine()
	if !ok {
		return noRegisters
	}
	regs := unwind.AtCall(machine, call.sp, call.returnAddress, call.framePointer)
	frames, err := t.unwinder.walker.WalkCallers(addressSpace{thread: t}, regs, maxStackFrames)
	first := slices.IndexFunc(frames, func(f unwind.Frame) bool { return f.PC == call.caller })
	b := t.keep(frames[max(first, 0):], err)
	b.ofCall = true
	return b
}

// name gives the stack for an event.
func (t *thread) name(b *backtrace) *source.Stack {
	if b == nil {
		return nil
	}
	u := &t.unwinder
	u.key = strconv.AppendBool(append(u.key[:0], b.incomplete...), b.ofCall)
	for i, f := range b.frames {
		for _, n := range [...]uint64{f.PC, f.Within(), uint64(b.objects[i].id())} {
			u.key = strconv.AppendUint(append(u.key, ' '), n, 16)
		}
	}
	if stack := u.known[string(u.key)]; stack != nil {
		return stack
	}
	if u.known == nil || u.frames > maxCachedFrames {
		u.known, u.frames = map[string]*source.Stack{}, 0
	}
	stack := t.nameAnew(b)
	u.known[string(u.key)] = stack
	u.frames += len(b.frames)
	return stack
}

// nameAnew holds the stack's files until its lines have been looked up.
func (t *thread) nameAnew(b *backtrace) *source.Stack {
	stack := &source.Stack{Stack: trace.Stack{Incomplete: b.incomplete}, Code: make([]source.Code, len(b.frames))}
	var held []*binary
	for i, f := range b.frames {
		o := b.objects[i]
		at := o.locate(f.Within())
		at.Addr = f.PC
		if o != nil {
			at.Offset += f.PC - f.Within()
		}
		stack.Frames = append(stack.Frames, trace.Frame{Location: at, Signal: f.Signal})
		if o == nil || o.file.Closed() {
			continue
		}
		if o.file.source == nil {
			o.file.source = source.NewFile(o.file.File)
		}
		paths := append([]string{o.Path}, o.Links...)
		stack.Code[i] = source.Code{File: o.file.source, Addr: f.Within() - o.Base, Bias: o.Base, Paths: paths, Root: t.root}
		stack.Code[i].NameOnly = b.ofCall && (o.Role == trace.RoleLoader || isLibc(o.Soname))
		o.file.holds++
		held = append(held, o.file)
	}
	queue := t.Queue
	stack.Release = func() {
		for _, file := range held {
			queue.release(&file.holders, file.Close)
		}
	}
	return stack
}

// Close closes the file, with its debug files.
func (b *binary) Close() {
	if b.source != nil {
		b.source.Close()
	}
	b.File.Close()
}

// emitWith emits an event that has a stack.
func (t *thread) emitWith(stack *source.Stack, data trace.Data) {
	if stack == nil {
		t.emit(data)
	} else {
		t.enqueue(trace.WithStack(data, stack.Stack), &Sources{Stack: stack})
	}
}
