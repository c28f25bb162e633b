package rtld

import (
	"time"

	"ldtui/ptrace"
	"ldtui/ptrace/evidence"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
)

// watcher is the part of a session that belongs to the tracer thread.
type watcher struct {
	Options
	tracer       *ptrace.Tracer
	files        *fileCache
	foreseen     <-chan *fileCache // to become files at the first exec
	spareBatches spares[batch]
	explanation  explanation
	slots        slotReader
	evidence     *evidence.Gatherer
	relay        *relay // nil without RelaySignals

	images     map[*ptrace.Process]*image
	threads    map[*ptrace.Thread]*thread
	roots      map[int]*pinnedRoot // by process, as of the events handed out
	lastObject trace.ObjectID
	farewells  map[*ptrace.Process]string // why each is being released
	farewell   string                     // the same, for all the rest
	step       *stepper                   // nil unless stepping

	rootPID  int
	rootPath string // until its first exec is seen
	attached bool
	spare    bool // ldtui has failed, and the recorded program should not pay for that
	startErr error
	untraced *ptrace.Command // not started yet
	done     bool

	began    time.Time
	pausedAt time.Time
	paused   time.Duration
	emitted  time.Duration // the time of the last event
	cursor   trace.Event   // the time and thread of what is being handled

	queue   queue
	mapping bool // an object was loaded, and none has been relocated since
	on      func(trace.Event) bool
	stop    bool
}

// thread is what the loader is doing in one thread.
type thread struct {
	*ptrace.Thread
	*image
	frames  []frame
	noFrame frame
	loading
	muslThread
	inDebugLine bool
	call        slotCall       // the call through a slot that it is being stepped through
	fault       *fault         // the last one that a handler caught
	running     trace.ObjectID // whose routine it ran last
	lastHit     mark
	registered  []trace.ObjectID // objects with a thread_local destructor here
}

func newWatcher(o Options) (*watcher, error) {
	tracer, err := ptrace.New()
	if err != nil {
		return nil, err
	}
	if o.Live {
		tracer.HoldAtEveryHook()
	}
	return &watcher{
		Options: o, tracer: tracer, files: newFileCache(), evidence: evidence.New(), began: time.Now(),
		images: map[*ptrace.Process]*image{}, threads: map[*ptrace.Thread]*thread{}, farewells: map[*ptrace.Process]string{},
		roots: map[int]*pinnedRoot{},
	}, nil
}

func (w *watcher) close() {
	w.relay.stop()
	if w.attached || w.spare {
		w.tracer.ReleaseAll()
		for w.tracer.Next(ptrace.Forever) != (ptrace.Done{}) {
			continue
		}
	} else {
		w.tracer.Kill()
	}
	w.tracer.Close()
	w.unpinRoots()
}

// hold stops the process and the clock until the next call.
func (w *watcher) hold() {
	w.endStep()
	w.tracer.Freeze()
	w.pausedAt = time.Now()
}

func (w *watcher) resumeClock() {
	if !w.pausedAt.IsZero() {
		w.paused += time.Since(w.pausedAt)
	}
}

// at says when and where the events that are emitted next happened.
func (w *watcher) at(when time.Time, pid, tid int) {
	w.cursor.Time, w.cursor.PID, w.cursor.TID = max(w.cursor.Time, when.Sub(w.began)-w.paused), pid, tid
}

func (w *watcher) now() time.Duration { return w.cursor.Time }

// enter makes a thread the subject of the next events.
func (w *watcher) enter(when time.Time, th *ptrace.Thread) *thread {
	w.at(when, th.Process.PID, th.ID)
	return w.threadOf(th)
}

func (w *watcher) threadOf(th *ptrace.Thread) *thread {
	t := w.threads[th]
	if t == nil {
		t = &thread{Thread: th, image: w.images[th.Process]}
		w.threads[th] = t
	}
	return t
}

func (w *watcher) handle(event ptrace.Event) {
	if hit, ok := event.(*ptrace.Hit); ok {
		w.handleHit(w.enter(hit.Time, hit.Thread), hit)
		return
	}
	now := time.Now()
	switch e := event.(type) {
	case ptrace.Exec:
		w.exec(now, e.Stopped)
	case ptrace.Attached:
		w.snapshot(w.enter(now, e.Thread), e.Stopped)
	case ptrace.Fork:
		w.fork(w.enter(now, e.Thread), e.Child)
	case ptrace.Signal:
		w.signal(w.enter(now, e.Thread), e)
	case ptrace.JobControl:
		if e.Thread.Process.PID == w.rootPID {
			w.relay.suspended(e.Asleep)
		}
	case ptrace.Stepped:
		w.stepped(w.enter(now, e.Thread), e.Stopped, e.PC)
	case ptrace.Reached:
		w.reached(w.enter(now, e.Thread), e.Stopped, e.PC)
	case ptrace.ThreadExit:
		w.threadExit(w.enter(now, e.Thread), e.Status)
	case ptrace.Exit:
		w.at(now, e.Process.PID, e.Process.PID)
		w.exit(e.Process, e.Status)
	case ptrace.Released:
		w.at(now, e.Process.PID, e.Process.PID)
		w.released(e.Process)
	case ptrace.Done:
		w.done = true
	}
}

// hitHandlers has a handler for each kind of site.
var hitHandlers = [...]func(*watcher, *thread, *ptrace.Hit){
	sites.Open:         (*watcher).opened,
	sites.Mmap:         (*watcher).mapped,
	sites.Mprotect:     (*watcher).protected,
	sites.Munmap:       (*watcher).unmapped,
	sites.Close:        (*watcher).closing,
	sites.Print:        (*watcher).printing,
	sites.LazyBind:     (*watcher).boundLazily,
	sites.DebugState:   (*watcher).debugState,
	sites.Error:        (*watcher).errorThrown,
	sites.Exception:    (*watcher).exceptionThrown,
	sites.Initializing: (*watcher).initializing,
	sites.Call:         (*watcher).calling,
	sites.Return:       (*watcher).returned,
	sites.StartMain:    (*watcher).startingMain,
	sites.Dlopen:       (*watcher).enterOpen,
	sites.Dlmopen:      (*watcher).enterOpen,
	sites.InternalOpen: (*watcher).enterOpen,
	sites.Dlsym:        (*watcher).enterDlsym,
	sites.Dlvsym:       (*watcher).enterDlsym,
	sites.Dlclose:      (*watcher).enterDlclose,
	sites.Dlerror:      (*watcher).enterDlerror,
	sites.DlReturn:     (*watcher).leaveDl,
	sites.ThreadAtExit: (*watcher).threadAtExit,
	sites.ExecFailed:   (*watcher).execFailed,
	sites.BeforeExec:   (*watcher).beforeExec,
	sites.Dumpable:     (*watcher).settingDumpable,
	sites.Sandbox:      (*watcher).sandbox,
	sites.Ptrace:       (*watcher).programTraces,
	sites.Opening:      (*watcher).aboutToOpen,
	sites.OpenResult:   (*watcher).openReturned,
	sites.PrintPart:    (*watcher).printingPart,
	sites.ErrorBuffer:  (*watcher).formattingError,
	sites.ErrorWritten: (*watcher).errorFormatted,
	sites.Started:      (*watcher).started,
}

func (w *watcher) handleHit(t *thread, h *ptrace.Hit) {
	if t.image != nil && (!h.Hook.Gated || t.inLoader()) {
		hitHandlers[h.Hook.Kind](w, t, h)
		t.lastHit = w.mark(t)
	}
	if h.Hook.Wait { // glibc reaches such a hook before it runs any of the program's code
		w.relay.await()
	}
}
