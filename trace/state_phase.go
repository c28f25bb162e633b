package trace

// Phase is what a process is busy with. A dlopen goes through the loader's
// phases again.
type Phase uint8

// The phases, in the order of a run.
const (
	PhaseStart Phase = iota // the kernel has done its part, and the loader nothing yet
	PhaseSearch
	PhaseMap
	PhaseRelocate
	PhaseInit
	PhaseRun
	PhaseExit
)

func (p Phase) String() string {
	return [...]string{"start", "search", "map", "relocate", "init", "run", "exit"}[p]
}

// Phase gives the phase of the process's latest event.
func (s State) Phase() Phase {
	if seq := s.Events().Last(); seq != None {
		return s.t.notes[seq].phase
	}
	return s.proc.firstPhase
}

func (t *Trace) indexPhase(e Event, p *process, th *thread) {
	if _, ok := e.Data.(*Fini); ok && t.frame(th.top).call == None {
		p.exiting = true
	}
	p.phase = t.phaseAfter(e.Data, p, th)
	t.notes[e.Seq].phase = p.phase
}

func (t *Trace) phaseAfter(data Data, p *process, th *thread) Phase {
	switch d := data.(type) {
	case *Exec:
		if d.Found {
			return PhaseRun
		}
		return PhaseStart
	case *Loader:
		if d.Flavor == Static {
			return PhaseRun
		}
	case *Request, *Search:
		return PhaseSearch
	case *Mmap:
		if d.By == ByLoader && d.Object != 0 {
			return PhaseMap
		}
	case *Relocate:
		if !d.Found {
			return PhaseRelocate
		}
	case *Init:
		return PhaseInit
	case *Bind:
		// Without a Main event, this is the first sign that start-up is over.
		if d.Is(BindLazy) && p.phase == PhaseInit {
			return t.programPhase(p, th)
		}
	case *Main, *Fini, *Routine, *Dlopen, *Dlclose, *Dlsym:
		return t.programPhase(p, th)
	case *Exit:
		return PhaseExit
	}
	return p.phase
}

// programPhase is the phase of a thread that is running the program's own code.
func (t *Trace) programPhase(p *process, th *thread) Phase {
	routine := dataAt[*Routine](t, t.frame(t.frame(th.top).routine).begin)
	switch {
	case p.exiting:
		return PhaseExit
	case routine != nil && !routine.Fini:
		return PhaseInit
	}
	return PhaseRun
}
