package trace

import (
	"iter"
	"slices"
)

// State is one process just after one event. It is a position in the index, so
// making one costs nothing, and it is the same however the cursor got there.
//
// What it says of objects, memory, requests and calls covers the process's
// current program, including what a fork inherited.
type State struct {
	t     *Trace
	seq   int
	limit int // seq, or the process's last event: a vfork parent goes on using its address space
	proc  *process
	space *addressSpace
}

// At gives the state just after an event, of the process that it happened in.
// A seq past the end means the last event; a negative one gives an empty state.
func (t *Trace) At(seq int) State {
	s := State{t: t, seq: max(None, min(seq, len(t.events)-1))}
	return s.For(s.Event().PID)
}

// For gives the state of another process at the same event. It is empty when
// that process has not appeared yet.
func (s State) For(pid int) State {
	all := s.t.byPID[pid]
	n := countUpTo(all, s.seq, func(p *process) int { return p.started })
	if n == 0 {
		return s.of(newProcess(pid, None, newAddressSpace()))
	}
	return s.of(all[n-1])
}

func (s State) of(p *process) State {
	space, _ := p.spaces.at(s.seq)
	s.proc, s.space, s.limit = p, space.value, s.seq
	if p.ended != None {
		s.limit = min(s.seq, p.ended)
	}
	return s
}

// Trace gives the trace that the state belongs to.
func (s State) Trace() *Trace { return s.t }

// Seq is the cursor; None before the first event.
func (s State) Seq() int { return s.seq }

// Event gives the event at the cursor. Before the first one its Data is nil.
func (s State) Event() Event {
	if s.seq == None {
		return Event{Seq: None}
	}
	return s.t.events[s.seq]
}

// Events lists the process's own events so far, across its execs.
func (s State) Events() List { return s.t.list(upTo(s.proc.events, s.seq)) }

// Failures lists the failures so far, in every process.
func (s State) Failures() List { return s.t.Failures().Until(s.seq) }

// CountFailures counts them, with those for which [IsMiss] holds apart.
func (s State) CountFailures() (failed, missed int) {
	missed = s.t.list(s.t.misses).Until(s.seq).Len()
	return s.Failures().Len() - missed, missed
}

// OfKind lists the program's events of one kind so far.
func (s State) OfKind(k Kind) List { return s.list(topic{ofKind, uint32(k)}) }

// Own yields the program's events of one type so far, without those that it inherited
// or that a vfork child added. Over all programs, each event is yielded once.
func Own[T Data](s State) iter.Seq2[Event, T] {
	return func(yield func(Event, T) bool) {
		var kind T
		events := s.t.list(upTo(s.space.topics[topic{ofKind, uint32(kind.Kind())}], s.limit))
		for e, data := range Each[T](events) {
			if e.PID == s.proc.pid && (s.t.excerpt == nil || !s.t.excerpt.later[s.t.Number(e.Seq)]) && !yield(e, data) {
				return
			}
		}
	}
}

// Loader gives the program's loader, or nil before it is known.
func (s State) Loader() *Loader { return dataAt[*Loader](s.t, s.OfKind(KindLoader).Last()) }

// addressSpace lasts from an exec or a fork to the next exec. A forked
// one holds only what happened since, and reads the rest from its parent.
type addressSpace struct {
	parent *addressSpace
	forked int // the last seq at which the parent's events count
	depth  int

	topics map[topic][]int32
	loaded journal[presence]
	memory journal[span]
	ends   map[int32]int // the seq that ended a call, by index in Trace.frames
}

// topic names one of an address space's lists of events.
type topic struct {
	about subject
	id    uint32 // a Kind or an ObjectID, where the subject needs one
}

type subject uint32

const (
	ofKind subject = iota
	ofRequests
	ofCalls
	ofLife      // an object's load, relocation, routines and unload
	ofOpenCount // the calls that changed an object's open count
	ofScope
	ofRelocation
	ofEagerBinds
	ofLazyBinds
	ofWrites
	ofProvided
)

func newAddressSpace() *addressSpace {
	return &addressSpace{
		loaded: journal[presence]{settle: settlePresence},
		memory: journal[span]{settle: settleSpans},
	}
}

func (space *addressSpace) fork(seq int) *addressSpace {
	return &addressSpace{
		parent: space, forked: seq, depth: space.depth + 1,
		loaded: space.loaded.fork(seq), memory: space.memory.fork(seq),
	}
}

func (space *addressSpace) add(key topic, seq int) {
	if space.topics == nil {
		space.topics = map[topic][]int32{}
	}
	space.topics[key] = append(space.topics[key], int32(seq))
}

// latest gives the newest event of a topic that is not after seq, or None.
func (space *addressSpace) latest(key topic, seq int) int {
	for ; space != nil; space, seq = space.parent, space.forked {
		if run := upTo(space.topics[key], seq); len(run) > 0 {
			return int(run[len(run)-1])
		}
	}
	return None
}

func (space *addressSpace) runs(key topic, seq int) (runs [][]int32) {
	for ; space != nil; space, seq = space.parent, space.forked {
		if run := upTo(space.topics[key], seq); len(run) > 0 {
			runs = append(runs, run)
		}
	}
	slices.Reverse(runs)
	return runs
}

func (s State) list(key topic) List  { return s.t.list(s.space.runs(key, s.limit)...) }
func (s State) latest(key topic) int { return s.space.latest(key, s.limit) }

// reached gives seq if the cursor has come to it, and otherwise None.
func (s State) reached(seq int) int {
	if seq > s.limit {
		return None
	}
	return seq
}
