package explain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ldtui/trace"
	"ldtui/trace/words"
)

// minHang is how long a call must have run before a signal for it to count as stuck.
const minHang = 100 * time.Millisecond

// crashInLoader reports a crash while the loader was at work.
func crashInLoader(d *doctor, e trace.Event, crash *trace.Crash) {
	frames := d.t.At(e.Seq).Frames(e.TID)
	call, routine := innermostRoutine(frames)
	if len(frames) == 0 && e.TID != e.PID {
		call, routine = startedThread(d, e)
	}
	if routine != nil {
		crashInRoutine(d, e, crash, call, routine)
	} else {
		crashWhileLoading(d, e, crash, frames)
	}
}

// exitInLoader reports a process that exited or was killed while the loader was at work.
func exitInLoader(d *doctor, e trace.Event, exit *trace.Exit) {
	switch {
	case exit.Status == 0 || d.death(e).crash != nil:
	case exit.Signal != "":
		hangInLoader(d, e, exit)
	default:
		exitInRoutine(d, e, exit)
	}
}

// startedThread gives the constructor that a crashed thread seems to have come from: one of an
// object on its stack, while the loading that ran it has yet to finish.
func startedThread(d *doctor, e trace.Event) (trace.Call, *trace.Routine) {
	s, death := d.t.At(e.Seq), d.death(e)
	for began, routine := range latest[*trace.Routine](s) {
		if routine.Fini || began.TID == e.TID || !death.inside(routine.Object) || isRuntime(d.path(routine.Object)) {
			continue
		}
		call, enter := enclosingCall(s, began.Seq)
		if enter != nil && call.End == trace.None || enter == nil && s.Phase() == trace.PhaseInit && s.OfKind(trace.KindMain).Len() == 0 {
			return s.Call(began.Seq), routine
		}
	}
	return trace.Call{}, nil
}

func innermostRoutine(frames []trace.Call) (trace.Call, *trace.Routine) {
	for _, call := range slices.Backward(frames) {
		if routine, ok := call.Entry.(*trace.Routine); ok {
			return call, routine
		}
	}
	return trace.Call{}, nil
}

// beginDeath starts the finding about a process that ended in a routine.
func beginDeath(d *doctor, e trace.Event, call trace.Call, routine *trace.Routine, how string) *draft {
	role := "constructor"
	if routine.Fini {
		role = "destructor"
	}
	name := cmp.Or(words.Brief(routine.At.Function), fmt.Sprintf("at offset %#x", routine.At.Offset))
	f := d.report(InitializerCrash, e, died)
	f.summary("The %s %s of %s %s.", role, name, d.name(routine.Object), how)
	fate := "started and never returned"
	if call.End != trace.None {
		fate = "ran, and the loading had not finished"
	} else if routine.Open {
		fate = "was the last to start. Its return cannot be seen, so that it was still running is inferred"
	}
	f.cite(call.Begin, "The %s %s, %s of %s, %s.", role, name, routine.Source, d.path(routine.Object), fate)
	f.add(d.origin(routine.Object))
	return f
}

func crashInRoutine(d *doctor, e trace.Event, crash *trace.Crash, call trace.Call, routine *trace.Routine) {
	death := d.death(e)
	blamed := d.blamed(death)
	how := "died of " + crash.Signal
	inThread := d.t.Events()[call.Begin].TID != e.TID && e.TID != e.PID
	if inThread {
		how = "started a thread (inferred) that " + how
	}
	if blamed.Object != routine.Object || blamed.Function != routine.At.Function {
		how += ", at " + d.frame(blamed)
	}
	f := beginDeath(d, e, call, routine, how)
	d.tie(f, death)
	switch s := d.t.At(e.Seq); {
	case crash.Signal == "SIGILL":
		f.fix("It ran an instruction that this processor lacks, or a trap. Rebuild %s without -march=native.", d.name(blamed.Object))
	case !routine.Fini && citeUninitialized(d, f, s, routine.Object, death.frames):
	case inThread:
		f.fix("Start the thread from a function that the program calls: until the constructors are done, what it uses may not be set up.")
	case routine.Fini:
		f.fix("Make the destructor independent of objects that may be destroyed before it.")
	case crash.Signal == "SIGABRT":
		f.fix("Read what it printed before it aborted: an uncaught exception or a failed assertion.")
		f.fix("Move work that can fail into a function that the program calls.")
	default:
		f.fix("Debug the code at %s.", d.frame(blamed))
		f.fix("If it uses a global of another source file, that may not be initialized yet: construct it on first use.")
	}
}

// citeUninitialized blames an object that a constructor used before that object's
// own had run. It tells whether there was one.
func citeUninitialized(d *doctor, f *draft, s trace.State, running trace.ObjectID, stack []trace.Frame) bool {
	var used []trace.ObjectID
	for _, at := range stack {
		used = append(used, at.Object)
	}
	for _, b := range trace.Each[*trace.Bind](s.Bindings()) {
		if b.From == running && b.To != s.Program() && !d.isSystem(b.To) {
			used = append(used, b.To)
		}
	}
	for _, id := range used {
		o, known := s.Object(id)
		if !known || o.ID == running || o.Initialized != trace.None || isRuntime(o.Path) || o.Role == trace.RoleVDSO {
			continue
		}
		name := d.name(o.ID)
		f.Summary += fmt.Sprintf(" The initializers of %s had not run yet.", name)
		if b := newestFirst[*trace.Bind](s.Provided(id)).find(func(b *trace.Bind) bool { return b.From != id }); b.data != nil {
			f.cite(b.Seq, "%s gets %s from %s, which is not initialized yet.", d.name(b.data.From), words.Brief(b.data.Symbol), name)
		}
		f.add(d.origin(o.ID))
		f.fix("Make %s set itself up on first use.", name)
		if d.isPreloaded(o.ID) {
			f.tryHiding(o.Path)
			f.fix("A preloaded library is called before its constructor, unless it is linked with -Wl,-z,initfirst.")
		} else if o.Role == trace.RoleLibrary {
			f.fix("Or link %s against it, after -Wl,--no-as-needed, so that the loader initializes it first.", d.name(running))
		}
		return true
	}
	return false
}

func exitInRoutine(d *doctor, e trace.Event, exit *trace.Exit) {
	s := d.t.At(e.Seq)
	for _, call := range s.Frames(e.PID) {
		routine, ok := call.Entry.(*trace.Routine)
		// A child forked by a constructor may exit in it, and the loader's own
		// fatal error has its own finding.
		if !ok || routine.Fini || routine.Open || d.t.Events()[call.Begin].PID != e.PID || s.OfKind(trace.KindMessage).Last() > call.Begin {
			continue
		}
		f := beginDeath(d, e, call, routine, fmt.Sprintf("ended the process with status %d", exit.Status))
		d.tie(f, d.death(e))
		f.fix("Read what it printed, to see what it lacked.")
		f.fix("A constructor cannot report failure: move the check into a function that the program calls.")
	}
}

func hangInLoader(d *doctor, e trace.Event, exit *trace.Exit) {
	s := d.t.At(e.Seq)
	var stuck *draft
	var waiting []Evidence
	for _, tid := range s.Threads() {
		frames := s.Frames(tid)
		last := frames[len(frames)-1]
		elapsed := e.Time - d.t.Events()[last.Begin].Time
		switch entry := last.Entry.(type) {
		case *trace.Routine:
			if stuck == nil && elapsed >= minHang && !entry.Open {
				how := fmt.Sprintf("was still running after %s, when %s ended the process", elapsed.Round(time.Millisecond), exit.Signal)
				stuck = beginDeath(d, e, last, entry, how)
			}
		case *trace.Enter:
			if elapsed >= minHang {
				waiting = append(waiting, fact(last.Begin, "Thread %d was waiting in %s(%s), called by %s.",
					tid, entry.Func, cmp.Or(entry.Name, d.name(entry.Object)), d.caller(entry.Caller)))
			}
		}
	}
	if stuck != nil {
		stuck.fix("Under dlopen a constructor holds the loader's lock, so it deadlocks if it waits for a thread that calls " +
			"dlopen or dlsym.")
		stuck.fix("Move the waiting into a function that the program calls.")
	} else if len(waiting) > 0 {
		stuck = d.report(LoadFailed, e, died)
		stuck.summary("A call to the loader had not returned when %s ended the process.", exit.Signal)
		stuck.fix("Look for a thread that holds the loader's lock, as inside dl_iterate_phdr, or for a file system that does not answer.")
	} else {
		return
	}
	stuck.add(listed(waiting)...)
}
