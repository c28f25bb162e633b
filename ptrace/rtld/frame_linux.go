package rtld

import (
	"cmp"
	"slices"
	"time"

	"ldtui/ptrace"
	"ldtui/ptrace/source"
	"ldtui/trace"
)

// maxFrames bounds a thread's open calls. Only longjmp out of them, again and
// again, can get near it.
const maxFrames = 1024

// frame is an initializer, a finalizer or a dl* call that a thread is in.
type frame struct {
	sp    uint64 // which tells its return from that of any other call
	start mark
	// data is the Routine that was emitted, or a draft of the event that the return will emit.
	data trace.Data

	stack    *source.Stack // of a dlopen or a dlclose
	entry    callEntry     // of a dlsym
	failedAt *backtrace    // the same, once it has failed

	err        string         // the loader's last error inside it
	lastObject trace.ObjectID // before a dlopen
	outer      loading        // what a dlopen interrupted
}

// mark is a moment in one thread.
type mark struct{ at, held time.Duration }

func (t *thread) mark() mark { return mark{t.exact, t.Held} }

// since is how long the thread has been at work, less its waits for ldtui.
func (t *thread) since(m mark) time.Duration { return max(0, t.exact-m.at-(t.Held-m.held)) }

func (t *thread) push(f frame) {
	t.frames = append(t.frames[max(0, len(t.frames)-maxFrames+1):], f)
}

// pop removes the innermost frame that matches. Any inside it were left by
// longjmp or an exception.
func (t *thread) pop(matches func(*frame) bool) (frame, bool) {
	for i := range slices.Backward(t.frames) {
		if matches(&t.frames[i]) {
			f := t.frames[i]
			t.frames = t.frames[:i]
			return f, true
		}
	}
	return frame{}, false
}

// forkedFrames gives a child drafts of its own.
func (t *thread) forkedFrames() []frame {
	frames := slices.Clone(t.frames)
	for i := range frames {
		frames[i].data = trace.Copy(frames[i].data)
		frames[i].start.held -= t.Held // the child counts its waits from zero
	}
	return frames
}

// top returns the innermost frame, or an empty one.
func (t *thread) top() *frame {
	if len(t.frames) == 0 {
		return &t.noFrame
	}
	return &t.frames[len(t.frames)-1]
}

// noteStack reads the stack of a thread that is about to end or to be let go, if it is in a call.
func (t *thread) noteStack(s ptrace.Stopped) {
	if len(t.frames) > 0 && t.image != nil {
		t.lastStack = t.backtraceAt(s, false, maxStackFrames)
	}
}

func (t *thread) reportUnfinished() {
	for _, f := range slices.Backward(t.frames) {
		u := &trace.Unfinished{Elapsed: t.since(f.start)}
		switch d := f.data.(type) {
		case *trace.Routine:
			u.Call, u.Name, u.Object = "init", d.At.Function, d.Object
			if d.Fini {
				u.Call = "fini"
			}
			if u.Name == "" {
				u.Name = d.Source
			}
		case *trace.Dlopen:
			u.Call, u.Name, u.Object = d.Func, d.Name, d.Caller.Object
		case *trace.Dlsym:
			u.Call, u.Name, u.Object = "dlsym", d.Symbol, d.Caller.Object
		case *trace.Dlclose:
			u.Call, u.Name, u.Object = "dlclose", d.Name, d.Caller.Object
		default:
			continue
		}
		t.emitWith(t.name(cmp.Or(t.lastStack, notStopped)), u)
	}
	t.frames = nil
}
