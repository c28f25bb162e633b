// Package unwind follows a thread's stack through the .eh_frame tables of the
// files that it has loaded, and finds source lines in their DWARF.
//
// Code without a table, such as a PLT stub, is read forward to its return. A stack
// is never searched for likely addresses: where neither way works, it ends with an
// error. Files and memory may hold anything.
package unwind

import (
	"errors"

	"ldtui/elf"
)

// Process is the address space that a thread runs in.
type Process interface {
	// ReadSome reads memory up to the first unmapped page, and returns how much.
	ReadSome(addr uint64, into []byte) int
	// TableAt gives the table and the load bias of the file at addr, or nil.
	TableAt(addr uint64) (table *Table, bias uint64)
	// Executable reports whether the processor can run what is at addr. It may be slow.
	Executable(addr uint64) bool
}

// Frame is one call in progress.
type Frame struct {
	PC, SP uint64
	// Returns says that PC is a return address. Otherwise it is an instruction at
	// which the thread was stopped or interrupted.
	Returns bool
	Signal  bool // the trampoline to which a signal handler returns
}

// Within is an address in the frame's own instruction. A return address may lie in
// the next line, or the next function.
func (f Frame) Within() uint64 {
	if f.Returns && !f.Signal {
		return f.PC - 1
	}
	return f.PC
}

// Why a stack could not be followed past its last frame.
var (
	ErrTooDeep    = errors.New("it is too deep to keep whole")
	ErrNoFile     = errors.New("no loaded file has code there")
	ErrNoCall     = errors.New("no call led to that address")
	ErrNoTable    = errors.New("that code has no unwinding table")
	ErrBadTable   = errors.New("the unwinding table of that code cannot be read")
	ErrUnreadable = errors.New("the stack cannot be read there")
	ErrRegister   = errors.New("it takes a register whose value is lost")
	ErrLoop       = errors.New("it leads back to the same frame")
)

// Walker follows stacks. Its zero value is ready, and it reuses its memory from one
// stack to the next.
type Walker struct {
	process Process
	arch    *arch
	memory  memory
	frames  []Frame
}

// Walk gives up to limit frames of a thread that is stopped at an instruction,
// innermost first. With an error they are true as far as they go. They are valid until
// the next call.
func (w *Walker) Walk(p Process, at Registers, limit int) ([]Frame, error) {
	w.begin(p, at)
	return w.walk(at, false, limit)
}

// WalkCallers is like [Walker.Walk] for a thread at the first instruction of a function,
// which it leaves out. See [AtCall].
func (w *Walker) WalkCallers(p Process, at Registers, limit int) ([]Frame, error) {
	w.begin(p, at)
	caller, err := w.apply(w.arch.atEntry, &state{Registers: at})
	if err != nil {
		return nil, err
	}
	return w.walk(caller, true, limit)
}

func (w *Walker) begin(p Process, at Registers) {
	w.process, w.arch, w.frames = p, at.arch, w.frames[:0]
	w.memory.reset(p, at.arch.wordSize)
}

func (w *Walker) walk(regs Registers, returns bool, limit int) ([]Frame, error) {
	for len(w.frames) < limit {
		frame := Frame{PC: regs.pc(), SP: regs.sp(), Returns: returns}
		var err error
		regs, err = w.caller(&frame, regs)
		w.frames = append(w.frames, frame)
		switch {
		case errors.Is(err, errOutermost), err == nil && regs.pc() == 0 && !frame.Signal:
			return w.frames, nil
		case err != nil:
			return w.frames, err
		case regs.pc() == frame.PC && regs.sp() == frame.SP:
			return w.frames, ErrLoop
		}
		returns = !frame.Signal
	}
	return w.frames, ErrTooDeep
}

// caller gives the registers of the next frame out, and finds whether this one is a
// signal's.
func (w *Walker) caller(frame *Frame, regs Registers) (Registers, error) {
	table, bias := w.process.TableAt(frame.Within())
	if table == nil || !table.holdsCode(frame.Within()-bias) {
		return w.callerOutsideFiles(frame, regs)
	}
	r := table.rowFor(frame.PC-bias, frame.Returns)
	if r == nil {
		return w.followToReturn(regs, frame.Returns)
	}
	frame.Signal = r.signal
	return w.apply(r, &state{Registers: regs})
}

func (w *Walker) callerOutsideFiles(frame *Frame, regs Registers) (Registers, error) {
	if frame.Returns || w.process.Executable(frame.PC) {
		return regs, ErrNoFile
	}
	// Nothing has run here, so a call through a bad pointer has left its return address
	// in place. A return to a bad address has just taken it away.
	popped, _ := w.memory.word(regs.sp() - w.arch.wordSize)
	if w.arch.link == 0 && popped == frame.PC && popped != 0 {
		return regs, ErrNoCall
	}
	caller, err := w.apply(w.arch.atEntry, &state{Registers: regs})
	if err != nil || !w.followsCall(caller.pc()) {
		return regs, ErrNoCall
	}
	return caller, nil
}

// followsCall reports whether addr can be a return address.
func (w *Walker) followsCall(addr uint64) bool {
	table, bias := w.process.TableAt(addr)
	if table == nil {
		var code [longestCall]byte
		return w.process.ReadSome(addr-longestCall, code[:]) == longestCall && w.arch.endsWithCall(code[:]) && w.process.Executable(addr)
	}
	addr -= bias
	return table.holdsCode(addr-1) && (w.arch.endsWithCall(table.before(addr)) || table.sigreturnAt(addr) != nil)
}

// Supports reports whether stacks can be followed on a machine.
func Supports(target elf.Target) bool {
	a := arches[target.Machine]
	return a != nil && a.wordSize == uint64(target.WordSize()) && !target.BigEndian
}
