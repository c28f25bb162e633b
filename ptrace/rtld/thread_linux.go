package rtld

import (
	"ldtui/ptrace"
	"ldtui/ptrace/rtld/sites"
)

// thread is what the loader is doing in one thread.
type thread struct {
	*ptrace.Thread
	*image // nil for a program that cannot be watched
	*run
	loading
	frames    []frame
	noFrame   frame
	lastStack *backtrace // as it was about to end or to be let go
	lastHit   mark
	heldFiles []*binary

	// Each of these follows one part of the loader's work.
	census    census
	planter   planter
	mapper    mapper
	relocator relocator
	routines  routines
	dl        dlCalls
	messages  messages
	faults    faults
	writes    writes
	overrider overrider
	rebinder  rebinder
}

func newThread(th *ptrace.Thread, im *image, r *run) *thread {
	t := &thread{Thread: th, image: im, run: r}
	t.census.thread, t.planter.thread, t.mapper.thread, t.relocator.thread = t, t, t, t
	t.routines.thread, t.dl.thread, t.messages.thread, t.faults.thread = t, t, t, t
	t.writes.thread, t.overrider.thread, t.rebinder.thread = t, t, t
	return t
}

func (t *thread) dispatch(h *ptrace.Hit) {
	switch h.Hook.Kind {
	case sites.Open:
		t.mapper.opened(h)
	case sites.Opening:
		t.mapper.aboutToOpen(h)
		t.overrider.opening(h, t.mapper.openPath)
	case sites.Requesting:
		t.overrider.requesting(h)
	case sites.OpenResult:
		t.mapper.openReturned(h)
	case sites.Mmap:
		t.mapper.mapped(h)
	case sites.Mprotect:
		t.mapper.protected(h)
	case sites.Munmap:
		t.mapper.unmapped(h)
	case sites.Close:
		t.mapper.closing(h)
	case sites.DebugState:
		t.census.debugState()
	case sites.LazyBind:
		t.relocator.boundLazily(h)
	case sites.Initializing:
		t.relocator.finishRelocation()
	case sites.Started:
		t.started()
	case sites.StartMain:
		t.routines.startingMain(h)
	case sites.Call:
		t.routines.calling(h)
	case sites.Return:
		t.routines.returned(h)
	case sites.ThreadAtExit:
		t.routines.threadAtExit(h)
	case sites.Dlopen, sites.Dlmopen, sites.InternalOpen:
		t.dl.enterOpen(h)
	case sites.Dlsym, sites.Dlvsym:
		t.dl.enterDlsym(h)
	case sites.Dlclose:
		t.dl.enterDlclose(h)
	case sites.Dlerror:
		t.dl.enterDlerror(h)
	case sites.DlReturn:
		t.dl.leaveDl(h)
	case sites.Error:
		t.dl.failing()
		t.messages.errorThrown(h)
	case sites.Exception:
		t.dl.failing()
		t.messages.exceptionThrown(h)
	case sites.ErrorBuffer:
		t.messages.errorBuffer = h.Args[0]
	case sites.ErrorWritten:
		t.dl.failing()
		t.messages.errorFormatted()
	case sites.Print:
		t.messages.printed(t.messages.writtenText(h))
	case sites.PrintPart:
		t.messages.printingPart(h)
	case sites.Write, sites.Writev:
		t.messages.wroteStderr(h)
	case sites.ExecFailed:
		t.execFailed(t.execPath(h), t.space.Errno(h.Args[1]))
	}
}
