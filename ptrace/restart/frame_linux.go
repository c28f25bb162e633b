package restart

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// A frame lies below the red zone. From the stack pointer up it has the steps that are
// left, what they point to, and an end. Every field is 64 bits wide on every architecture.

// step is one system call for the routine to make.
type step struct {
	Number  int64
	Args    [6]uint64
	Counter uint64 // the address of the 32 bits to which a positive result is added
	Want    int64  // any other result ends the routine
	IfZero  int64  // stands for a result of zero
	End     uint64 // the address of the frame's end
	_       uint64
}

// end is the way back to the program.
type end struct {
	Total  int64 // the call's result. While it is zero, that of the last step stands
	Number int64
	Args   [6]uint64
	PC     uint64
	_      uint64 // a counter for results that do not count

	FD     uint32 // with Events, a struct pollfd
	Events uint32 // those asked for, and above them those that came
	Stop   uint32 // which of them end the routine
	_      uint32

	// Only a tracer reads these.
	Result   int64 // of the call when it was cut short
	Deadline int64
	_        [2]uint64
}

func (e end) call(s step) Call {
	return Call{
		Number: e.Number, Args: e.Args, Result: e.Total, PC: e.PC, SP: s.End + endSpan,
		resumed: true, deadline: e.Deadline, moved: uint64(max(0, e.Result)),
	}
}

const (
	unusedOffset = 72
	pollOffset   = 80
	endSpan      = 128 + machine.RedZone // from the end up to the program's stack pointer

	anyResult = -1 << 20 // as Want: no call gives it, so this step is the last
)

// frame is one that is being planned.
type frame struct {
	Thread
	call     Call // in its direct form, where the program's is multiplexed
	filtered bool

	steps []step
	data  []byte // it grows downwards
	end   end
	endAt uint64
}

func (t Thread) newFrame(c Call, filtered bool) *frame {
	return &frame{
		Thread: t, call: c, filtered: filtered, endAt: c.SP - endSpan,
		end: end{Total: max(0, c.Result), Number: c.Number, Args: c.Args, PC: c.PC, Result: c.Result},
	}
}

// addStep adds a call whose result counts towards the total.
func (f *frame) addStep(number int64, args [6]uint64, want int64) *step {
	f.steps = append(f.steps, step{Number: number, Args: args, Counter: f.endAt, Want: want, End: f.endAt})
	return &f.steps[len(f.steps)-1]
}

// store adds numbers of a given size to the frame, and returns their address.
func (f *frame) store(size uint64, numbers ...uint64) uint64 {
	var raw []byte
	for _, n := range numbers {
		raw = append(raw, binary.LittleEndian.AppendUint64(nil, n)[:size]...)
	}
	f.data = slices.Concat(raw, make([]byte, -len(raw)&7), f.data)
	return f.endAt - uint64(len(f.data))
}

// load reads numbers of a given size from the process. It returns nil if it cannot.
func (t Thread) load(addr, size uint64, count int) []uint64 {
	raw := make([]byte, int(size)*count)
	if t.Read(addr, raw) != nil {
		return nil
	}
	numbers := make([]uint64, 0, count)
	for chunk := range slices.Chunk(raw, int(size)) {
		var word [8]byte
		copy(word[:], chunk)
		numbers = append(numbers, binary.LittleEndian.Uint64(word[:]))
	}
	return numbers
}

func (t Thread) add(counter uint64, n int64) error {
	old := t.load(counter, 4, 1)
	if old == nil {
		return unix.EFAULT
	}
	return t.Write(counter, binary.LittleEndian.AppendUint32(nil, uint32(old[0])+uint32(n)))
}

// timeLeft gives what remains of a timeout, and notes the deadline for the next wake-up.
func (f *frame) timeLeft(timeout time.Duration) time.Duration {
	if f.call.deadline == 0 && !f.call.resumed {
		timeout -= f.waited(f.call)
	}
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // it fails only on bad arguments
	f.end.Deadline = cmp.Or(f.call.deadline, now.Nano()+int64(timeout))
	return time.Duration(max(0, f.end.Deadline-now.Nano()))
}

func (f *frame) storeTimespec(size uint64, d time.Duration) uint64 {
	return f.store(size, uint64(d/time.Second), uint64(d%time.Second))
}

// enter writes the frame, and gives the state from which the thread makes the first step.
func (f *frame) enter() (Call, bool) {
	if len(f.steps) == 0 {
		return Call{}, false
	}
	f.steps[len(f.steps)-1].Want = anyResult
	steps, _ := binary.Append(nil, binary.LittleEndian, f.steps) // these are of fixed size
	rest, _ := binary.Append(f.data, binary.LittleEndian, f.end)
	dataAt := f.endAt - uint64(len(f.data))
	sp := (dataAt - uint64(len(steps))) &^ 15
	r := routines[f.Arch]
	at, err := f.Place(r.code)
	if err != nil || f.Write(sp, slices.Concat(steps, make([]byte, int(dataAt-sp)-len(steps)), rest)) != nil {
		return Call{}, false
	}
	return Call{Number: f.steps[0].Number, Args: f.steps[0].Args, Result: Again, PC: at + r.afterSyscall, SP: sp}, true
}

func (t Thread) readFrame(sp uint64) (s step, e end, err error) {
	read := func(addr uint64, into any) error {
		raw := make([]byte, binary.Size(into))
		if err := t.Read(addr, raw); err != nil {
			return err
		}
		_, err := binary.Decode(raw, binary.LittleEndian, into)
		return err
	}
	if err := read(sp, &s); err != nil {
		return s, e, err
	}
	return s, e, read(s.End, &e)
}
