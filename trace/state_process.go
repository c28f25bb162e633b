package trace

// Process describes a process as of the cursor.
type Process struct {
	PID     int
	Started int   // seq of its Fork, or of its first event
	Ended   int   // seq of its Exit or Detach, or None
	Exec    *Exec // its current program, inherited until it execs; nil if none started
	Exit    *Exit // nil while it runs, and after a Detach
}

type process struct {
	pid            int
	index          int // in Trace.processes
	parent         *process
	started, ended int
	events         []int32
	spaces         timeline[*addressSpace]
	threads        map[int]*thread
	phase          Phase
	firstPhase     Phase
	exiting        bool
}

type thread struct {
	top     int32 // index in Trace.frames of its innermost call, or None
	tops    timeline[int32]
	request int32 // index in Trace.requests of its open request, or None
	// interrupted has the request that was open at each dl* call it is in. An interposed malloc can call dlopen.
	interrupted []int32
}

func newProcess(pid, seq int, space *addressSpace) *process {
	return &process{pid: pid, started: seq, ended: None, spaces: timeline[*addressSpace]{{seq, space}}}
}

func (p *process) space() *addressSpace { return p.spaces[len(p.spaces)-1].value }

func (p *process) thread(tid int) *thread {
	th := p.threads[tid]
	if th == nil {
		if p.threads == nil {
			p.threads = map[int]*thread{}
		}
		th = &thread{top: None, request: None}
		p.threads[tid] = th
	}
	return th
}

func (t *Trace) addProcess(p *process) *process {
	p.index = len(t.processes)
	t.processes = append(t.processes, p)
	t.byPID[p.pid] = append(t.byPID[p.pid], p)
	return p
}

// indexProcess files an event under its process, which it returns.
func (t *Trace) indexProcess(e Event) *process {
	var p *process
	if all := t.byPID[e.PID]; len(all) > 0 {
		p = all[len(all)-1]
	} else {
		p = t.addProcess(newProcess(e.PID, e.Seq, newAddressSpace()))
	}
	p.events = append(roomForOne(p.events), int32(e.Seq))
	switch e.Data.(type) {
	case *Exec:
		p.spaces.set(e.Seq, newAddressSpace())
		p.exiting = false
	case *Exit, *Detach:
		if p.ended == None {
			p.ended = e.Seq
		}
	}
	return p
}

func (t *Trace) fork(e Event, f *Fork, parent *process, th *thread) {
	if f.Child == e.PID {
		return
	}
	space := parent.space()
	if !f.SharesMemory {
		space = space.fork(e.Seq)
	}
	child := t.addProcess(newProcess(f.Child, e.Seq, space))
	child.parent, child.exiting = parent, parent.exiting
	child.phase, child.firstPhase = parent.phase, parent.phase
	// The child is inside the same calls as the thread that forked.
	child.thread(f.Child).setTop(e.Seq, th.top)
}

// Process describes the state's process.
func (s State) Process() Process {
	p := Process{
		PID:     s.proc.pid,
		Started: s.proc.started,
		Ended:   s.reached(s.proc.ended),
		Exec:    dataAt[*Exec](s.t, s.latest(topic{ofKind, uint32(KindExec)})),
	}
	p.Exit = dataAt[*Exit](s.t, p.Ended)
	return p
}

// Processes gives every process so far, ended or not, each below its parent.
func (s State) Processes() []Node[Process] {
	all := s.t.processes[:countUpTo(s.t.processes, s.seq, func(p *process) int { return p.started })]
	return tree(len(all), func(i int) (Process, int) {
		if parent := all[i].parent; parent != nil {
			return s.of(all[i]).Process(), parent.index
		}
		return s.of(all[i]).Process(), None
	})
}

// Programs gives the last state of every program that ran, in order of process
// and then of exec. A forked child's time before its exec counts as one.
func (t *Trace) Programs() []State {
	var states []State
	for _, p := range t.processes {
		for i, space := range p.spaces {
			end := len(t.events)
			if i+1 < len(p.spaces) {
				end = p.spaces[i+1].seq
			}
			if own := upTo(p.events, end-1); len(own) > 0 && int(own[len(own)-1]) >= space.seq {
				states = append(states, State{t: t, seq: int(own[len(own)-1])}.of(p))
			}
		}
	}
	return states
}
