package trace

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// Summary describes a process of a [File] as of its end. Its seqs are the file's.
type Summary struct {
	Process
	Events    int    // its own
	Complaint string // the last thing that its loader printed
}

// Failed reports whether the process ended badly, or its loader complained.
func (s Summary) Failed() bool { return s.Complaint != "" || s.Exit != nil && s.Exit.Status != 0 }

// Processes gives every process, each below its parent.
func (f *File) Processes() []Node[Summary] {
	all := f.survey.processes
	return tree(len(all), func(i int) (Summary, int) {
		if all[i].parent == nil {
			return all[i].Summary, None
		}
		return all[i].Summary, all[i].parent.index
	})
}

// lifetime is what the first pass learns of a process.
type lifetime struct {
	Summary
	index  int
	parent *lifetime
	last   int // its last event, which may be evidence that follows its Exit
	depth  int // generations of fork since an exec

	// notable is set if its failure may matter, or it is the first to have some blind spot.
	notable bool
	// digest is equal for two processes that did the same, at whatever addresses and times.
	digest    uint64
	inherited uint64    // its parent's digest at the fork, unless it has had an exec since
	like      *lifetime // the first process that did the same, which may be this one
}

// distinct is false for a process that did just what an earlier one did, and is not notable.
func (p *lifetime) distinct() bool { return p.notable || p.like == p }

// survey is what the first pass learns, from little more than the outline runs.
type survey struct {
	processes []*lifetime       // in the order they appeared
	named     map[ObjectID]bool // by a crash, perhaps long after they were unloaded
}

// surveyor makes the first pass.
type surveyor struct {
	*survey
	byPID      map[int]*lifetime
	execs      map[uint64]*Exec // by digest, so that processes share them
	blindSpots map[string]bool
	cost       int
}

// read fills in the survey and the extent, as far as the file allows.
func (s *survey) read(r *reader, extent *Extent, budget func() int) error {
	s.named = map[ObjectID]bool{}
	defer s.findRepeats()
	v := surveyor{survey: s, byPID: map[int]*lifetime{}, execs: map[uint64]*Exec{}, blindSpots: map[string]bool{}}
	for r.next() {
		p := v.byPID[r.run.pid]
		if p == nil {
			p = v.add(&lifetime{}, r.run.pid, r.run.first)
		}
		if r.run.class != classOutline {
			p.digest = r.digest(p.digest)
		} else if err := v.readOutline(r, p); err != nil {
			return err
		}
		r.dec.budget = budget() // a pipe's grows as it is read
		if v.cost > r.dec.budget {
			return errMemory
		}
		p.last, p.Events = r.run.end-1, p.Events+r.run.end-r.run.first
		extent.add(r.run.end-r.run.first, r.run.pid, r.run.tid)
	}
	return r.err
}

// findRepeats pairs each process with the first that did the same. A failure that repeats
// stays notable only if it is the last, or one that its parent may have passed on.
func (s *survey) findRepeats() {
	type ending struct {
		parent *lifetime
		status int
	}
	first, last, lastToEnd := map[uint64]*lifetime{}, map[*lifetime]*lifetime{}, map[ending]*lifetime{}
	for _, p := range s.processes {
		digest := mix(p.inherited, p.digest)
		first[digest] = cmp.Or(first[digest], p)
		p.like, last[first[digest]] = first[digest], p
		if p.notable && p.Exit != nil {
			key := ending{p.parent, p.Exit.Status}
			if earlier := lastToEnd[key]; earlier == nil || earlier.Ended < p.Ended {
				lastToEnd[key] = p
			}
		}
	}
	for _, p := range s.processes {
		if p.notable && p.like != p && last[p.like] != p && p.Exit != nil && p.parent != nil {
			p.notable = p.parent.notable && lastToEnd[ending{p.parent, p.Exit.Status}] == p
		}
	}
}

func (v *surveyor) add(p *lifetime, pid, seq int) *lifetime {
	const lifetimeCost = 250
	p.PID, p.Started, p.Ended, p.last, p.index = pid, seq, None, seq, len(v.processes)
	p.notable = p.index == 0
	v.processes, v.byPID[pid], v.cost = append(v.processes, p), p, v.cost+lifetimeCost
	return p
}

func (v *surveyor) readOutline(r *reader, p *lifetime) error {
	for e := range r.events {
		fork, isFork := e.Data.(*Fork)
		switch {
		case !isFork:
			v.note(p, e)
		case p.depth >= maxForkDepth:
			return fmt.Errorf("%w (more than %d generations of fork without an exec)", ErrTooLarge, maxForkDepth)
		case fork.Child != p.PID:
			child := v.add(&lifetime{parent: p, inherited: mix(p.inherited, p.digest), depth: p.depth}, fork.Child, e.Seq)
			child.Exec = p.Exec
			if !fork.SharesMemory {
				child.depth++
			}
		}
	}
	return r.err
}

func (v *surveyor) note(p *lifetime, e entry) {
	done := e.Data
	switch d := e.Data.(type) {
	case *Exec:
		p.Exec, p.inherited, p.depth = v.share(d, e.cost), 0, 0
		done = &Exec{Path: d.Path, Script: d.Script, Env: d.Env}
	case *Gap:
		p.notable = v.isNewBlindSpot(d.What, e.cost) || p.notable
	case *Message:
		p.Complaint, p.notable = d.Text, true
	case *Crash, *Unfinished:
		p.notable, v.cost = true, v.cost+e.cost
		eachName(d, nil, func(id ObjectID) { v.named[id] = true })
	case *Detach:
		p.notable = d.Early && v.isNewBlindSpot(d.Reason, e.cost) || p.notable
		p.end(e.Seq, nil)
	case *Exit:
		p.notable, p.digest = p.notable || d.Status != 0, mix(p.digest, uint64(d.Status))
		p.end(e.Seq, d)
	}
	p.digest = mix(p.digest, digestOfTexts(done))
}

func (p *lifetime) end(seq int, exit *Exit) {
	if p.Ended == None {
		p.Ended, p.Exit = seq, exit
	}
}

func (v *surveyor) share(exec *Exec, cost int) *Exec {
	digest := digestOfTexts(exec)
	if earlier := v.execs[digest]; earlier != nil && reflect.DeepEqual(earlier, exec) {
		return earlier
	}
	v.execs[digest], v.cost = exec, v.cost+cost-processCost
	return exec
}

func (v *surveyor) isNewBlindSpot(what string, cost int) bool {
	const enough = 64
	if v.blindSpots[what] || len(v.blindSpots) == enough {
		return false
	}
	v.blindSpots[what], v.cost = true, v.cost+cost
	return true
}

// startedAt gives the last process that appeared at or before an event, or nil.
func (s *survey) startedAt(seq int) *lifetime {
	if n := countUpTo(s.processes, seq, func(p *lifetime) int { return p.Started }); n > 0 {
		return s.processes[n-1]
	}
	return nil
}

// childOf gives the process that an event started, or nil.
func (s *survey) childOf(e entry, parent *lifetime) *lifetime {
	if e.Data.Kind() == KindFork {
		if child := s.startedAt(e.Seq); child != nil && child.Started == e.Seq && child.parent == parent {
			return child
		}
	}
	return nil
}

// withAncestors marks, by index, some processes and those that they descend from.
func (s *survey) withAncestors(chosen func(*lifetime) bool) []bool {
	marked := make([]bool, len(s.processes))
	for i, p := range slices.Backward(s.processes) {
		marked[i] = marked[i] || chosen(p)
		if marked[i] && p.parent != nil {
			marked[p.parent.index] = true
		}
	}
	return marked
}
