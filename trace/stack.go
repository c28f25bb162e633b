package trace

// Stack is the calls that a thread was in, innermost first, as the files'
// unwinding tables give them. It is empty in a trace from before ldtui kept stacks.
type Stack struct {
	// Frames begins with the caller for a dl* call, and otherwise with the
	// instruction that the thread was at. Events may share it.
	Frames []Frame
	// Incomplete is a clause that says why the stack could not be followed past
	// its last frame. It is empty when that is the thread's outermost.
	Incomplete string
}

// Frame is one call in progress. Its Addr is where it goes on: a return address,
// unless it is the instruction that the thread was at or that a signal interrupted.
type Frame struct {
	Location
	File string // as the compiler recorded it; empty without debugging information
	Line int    // of the call, not of the return address
	// Inlined is a function that the compiler merged into that of the next frame.
	// The two have one Addr, and Offset is zero here.
	Inlined bool
	// Signal is the trampoline to which a signal handler returns. The next frame
	// is what the signal interrupted.
	Signal bool
}

// StackOf gives the stack that an event holds, or an empty one.
func StackOf(data Data) Stack {
	if stack := stackIn(data); stack != nil {
		return *stack
	}
	return Stack{}
}

func stackIn(data Data) *Stack {
	switch d := data.(type) {
	case *Enter:
		return &d.Stack
	case *Dlopen:
		return &d.Stack
	case *Dlsym:
		return &d.Stack
	case *Dlclose:
		return &d.Stack
	case *Crash:
		return &d.Stack
	case *Write:
		return &d.Stack
	case *Unfinished:
		return &d.Stack
	}
	return nil
}

// WithStack gives a copy of an event that can hold a stack, with this one.
func WithStack(data Data, stack Stack) Data {
	data = Copy(data)
	*stackIn(data) = stack
	return data
}

// WithoutStack gives an event of any kind with no stack.
func WithoutStack(data Data) Data {
	if stackIn(data) == nil {
		return data
	}
	return WithStack(data, Stack{})
}

// Frames gives the faulting instruction and its callers. They are guesses if the
// crash has no Stack.
func (c *Crash) Frames() []Frame {
	if len(c.Stack.Frames) > 0 {
		return c.Stack.Frames
	}
	frames := []Frame{{Location: c.PC}}
	for _, at := range c.Callers {
		frames = append(frames, Frame{Location: at})
	}
	return frames
}

// fields takes two places in the event that holds the stack.
func (d *Stack) fields(v visitor) {
	list(v, "stack", &d.Frames, (*Frame).fields)
	v.text("stack_incomplete", &d.Incomplete)
}

func (d *Frame) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	number(v, "addr", asAddress, &d.Addr)
	v.text("function", &d.Function)
	number(v, "offset", asUnsigned, &d.Offset)
	v.text("file", &d.File)
	number(v, "line", asSigned, &d.Line)
	boolean(v, "inlined", &d.Inlined)
	boolean(v, "signal", &d.Signal)
}
