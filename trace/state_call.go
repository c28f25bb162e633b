package trace

import (
	"maps"
	"slices"
)

// Call is a dl* call, an initializer or a finalizer, as of the cursor.
type Call struct {
	Begin int  // seq of its Enter or Routine; a call with one event begins and ends there
	End   int  // seq of its result, or None while it runs
	Depth int  // how many dl* calls it is inside
	Entry Data // the event at Begin
	Done  Data // the event at End, or nil
}

// frame is an Enter or a Routine. Its links are indexes in Trace.frames, or None.
type frame struct {
	begin         int
	parent        int32
	call, routine int32 // the innermost Enter and Routine, which may be this one
	depth         int32 // counts the Enters, with this one
}

func (t *Trace) frame(i int32) frame {
	if i == None {
		return frame{begin: None, parent: None, call: None, routine: None}
	}
	return t.frames[i]
}

func (th *thread) setTop(seq int, top int32) {
	if top != th.top {
		th.top = top
		th.tops.set(seq, top)
	}
}

func (t *Trace) indexCall(e Event, space *addressSpace, th *thread) {
	switch d := e.Data.(type) {
	case *Exec:
		th.setTop(e.Seq, None)
	case *Main, *Init, *Fini:
		t.leaveOpenRoutine(e, th)
	case *Routine:
		t.leaveOpenRoutine(e, th)
		t.enter(e, th)
		return
	case *Enter:
		space.add(topic{about: ofCalls}, e.Seq)
		t.enter(e, th)
		return
	case *Return:
		t.leave(e, space, th, t.frame(th.top).routine)
	case *Dlopen:
		t.leaveCall(e, space, th, d.Func)
	case *Dlclose:
		t.leaveCall(e, space, th, "dlclose")
	case *Dlsym, *Dlerror:
		space.add(topic{about: ofCalls}, e.Seq)
	}
	t.notes[e.Seq].inside = th.top
}

func (t *Trace) enter(e Event, th *thread) {
	self, f := int32(len(t.frames)), t.frame(th.top)
	f.begin, f.parent = e.Seq, th.top
	if e.Data.Kind() == KindEnter {
		f.call = self
		f.depth++
	} else {
		f.routine = self
	}
	t.frames = append(t.frames, f)
	t.notes[e.Seq].inside, t.notes[e.Seq].link = th.top, self
	th.setTop(e.Seq, self)
}

// leave ends a frame, and drops any that a longjmp or an exception left inside it.
func (t *Trace) leave(e Event, space *addressSpace, th *thread, i int32) {
	if i == None {
		return
	}
	if space.ends == nil {
		space.ends = map[int32]int{}
	}
	if _, done := space.ends[i]; !done {
		space.ends[i] = e.Seq
	}
	t.notes[e.Seq].link = i
	th.setTop(e.Seq, t.frames[i].parent)
}

func (t *Trace) leaveCall(e Event, space *addressSpace, th *thread, function string) {
	i := t.frame(th.top).call
	if enter := dataAt[*Enter](t, t.frame(i).begin); enter != nil && enter.Func == function {
		t.leave(e, space, th, i)
	} else {
		space.add(topic{about: ofCalls}, e.Seq)
	}
}

// leaveOpenRoutine ends a routine whose return is hidden, once the next thing starts.
func (t *Trace) leaveOpenRoutine(e Event, th *thread) {
	top := t.frame(th.top)
	if r := dataAt[*Routine](t, top.begin); r != nil && r.Open {
		th.setTop(e.Seq, top.parent)
	}
}

// Inside gives the seq of the Enter or Routine that an event happened in, or
// None. The two ends of a call are not inside it.
func (t *Trace) Inside(seq int) int { return t.frame(t.notes[seq].inside).begin }

// Depth counts the dl* calls that an event happened in.
func (t *Trace) Depth(seq int) int { return int(t.frame(t.notes[seq].inside).depth) }

// Calls lists the first event of each dl* call so far. See [State.Call].
func (s State) Calls() List { return s.list(topic{about: ofCalls}) }

// Call describes the call or routine that begins or ends at seq.
func (s State) Call(seq int) Call {
	n := s.t.notes[seq]
	c := Call{Begin: seq, End: seq, Depth: s.t.Depth(seq)}
	switch s.t.events[seq].Data.(type) {
	case *Enter, *Routine, *Return, *Dlopen, *Dlclose:
		if n.link != None {
			c.Begin, c.End = s.t.frames[n.link].begin, s.endOf(n.link)
		}
	}
	c.Entry, c.Done = dataAt[Data](s.t, c.Begin), dataAt[Data](s.t, c.End)
	return c
}

func (s State) endOf(frame int32) int {
	for space, limit := s.space, s.limit; space != nil; space, limit = space.parent, space.forked {
		if end, ok := space.ends[frame]; ok && end <= limit {
			return end
		}
	}
	return None
}

// Threads gives the threads that are inside a call or routine, in order.
func (s State) Threads() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.proc.threads)), func(tid int) bool {
		return s.top(tid) == None
	})
}

// Frames gives the calls and routines that a thread is in, outermost first.
func (s State) Frames(tid int) []Call {
	var calls []Call
	for i := s.top(tid); i != None; i = s.t.frames[i].parent {
		calls = append(calls, s.Call(s.t.frames[i].begin))
	}
	slices.Reverse(calls)
	return calls
}

// Innermost gives the seq of the Enter or Routine that a thread is in, or None.
func (s State) Innermost(tid int) int { return s.t.frame(s.top(tid)).begin }

func (s State) top(tid int) int32 {
	if th := s.proc.threads[tid]; th != nil {
		// An exec ends the other threads without an event.
		began, _ := s.proc.spaces.at(s.limit)
		if top, ok := th.tops.at(s.limit); ok && top.seq >= began.seq {
			return top.value
		}
	}
	return None
}
