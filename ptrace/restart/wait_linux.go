package restart

import (
	"math"
	"time"
)

// timeForm is how a timeout is passed: the size of each half of the timespec that an
// argument points to, if it does.
type timeForm uint64

const (
	millis     timeForm = 0
	timespec32 timeForm = 4
	timespec64 timeForm = 8
)

// shorten gives the argument for what remains of a timeout. It returns false if the
// argument sets none.
func (f *frame) shorten(arg uint64, form timeForm) (uint64, bool) {
	if form == millis {
		if int32(arg) <= 0 {
			return arg, false
		}
		left := f.timeLeft(time.Duration(int32(arg)) * time.Millisecond)
		return uint64((left + time.Millisecond - 1) / time.Millisecond), true
	}
	spec := f.load(arg, uint64(form), 2)
	if arg == 0 || spec == nil || spec[0] > math.MaxInt32 {
		return arg, false
	}
	timeout := time.Duration(spec[0])*time.Second + time.Duration(uint32(spec[1]))
	return f.storeTimespec(uint64(form), f.timeLeft(timeout)), true
}

// wait is a call that has done nothing when it is interrupted, and takes a relative timeout.
type wait struct {
	timeout int // which argument
	form    timeForm
}

func (w wait) plan(f *frame) {
	args, timed := f.call.Args, false
	if interrupted(f.call.Result) {
		args[w.timeout], timed = f.shorten(args[w.timeout], w.form)
	}
	if timed {
		f.addStep(f.call.Number, args, anyResult)
	}
}

// getevents is io_getevents or io_pgetevents, which may have fewer events than it waited for.
type getevents struct{ form timeForm }

func (g getevents) plan(f *frame) {
	const least, most, events, timeout, eventSize = 1, 2, 3, 4, 32
	args, got := f.call.Args, uint64(f.end.Total)
	if f.call.Result <= 0 {
		wait{timeout, g.form}.plan(f)
	} else if got < args[least] {
		args[least], args[most], args[events] = args[least]-got, args[most]-got, args[events]+got*eventSize
		args[timeout], _ = f.shorten(args[timeout], g.form)
		f.addStep(f.call.Number, args, anyResult)
	}
}

// uringEnter is io_uring_enter. It hides that its wait was interrupted if it has submitted
// anything, or if the ring has some completions. A wait that was over ends again at once.
type uringEnter struct{}

func (uringEnter) plan(f *frame) {
	const submit, least, flags, extra = 1, 2, 3, 4
	const getEvents, extArg, absTimer, extArgReg = 1, 1 << 3, 1 << 5, 1 << 6
	args, result := f.call.Args, f.call.Result
	if args[flags]&getEvents == 0 || uint32(args[least]) == 0 {
		return
	}
	if result >= 0 {
		if result != int64(uint32(args[submit])) || result == 0 && uint32(args[least]) == 1 {
			return
		}
		args[submit] = 0
	}
	timed := false
	if args[flags]&(extArg|absTimer|extArgReg) == extArg {
		const timeout = 2 // in struct io_uring_getevents_arg
		if arg := f.load(args[extra], 8, 3); arg != nil {
			arg[timeout], timed = f.shorten(arg[timeout], timespec64)
			args[extra] = f.store(8, arg...)
		}
	}
	if timed || result >= 0 {
		f.addStep(f.call.Number, args, anyResult)
	}
}
