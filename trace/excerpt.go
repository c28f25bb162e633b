package trace

import (
	"cmp"
	"slices"
)

// excerpt is what a [Trace] knows of the longer run that it is a part of. Its seqs
// still count from 0 without holes, so they differ from the numbers that users see.
type excerpt struct {
	skipped timeline[int]       // how many of the run's events came before, and are not in it
	whole   map[int]int         // what each process stands for, by the number at which it started; nil if all are whole
	later   map[int]bool        // by number, the events of those processes that a later part answers for
	paths   map[ObjectID]string // of objects whose events were left out
}

// Extent measures a run.
type Extent struct {
	Events   int
	Threads  bool // it has more than one
	PID, TID int  // the largest of each; TID leaves out processes' first threads
}

func (x *Extent) add(events, pid, tid int) {
	x.Threads = x.Threads || tid != pid || x.Events > 0 && pid != x.PID
	x.Events, x.PID = x.Events+events, max(x.PID, pid)
	if tid != pid {
		x.TID = max(x.TID, tid)
	}
}

// Extent measures the whole run, of which the trace may be an excerpt.
func (t *Trace) Extent() Extent { return t.extent }

// IsExcerpt reports whether the trace holds only a part of its run.
func (t *Trace) IsExcerpt() bool { return t.excerpt != nil }

// Number gives an event's place in the whole run, by which users know it. That is its
// seq, except in an excerpt.
func (t *Trace) Number(seq int) int {
	if t.excerpt == nil {
		return seq
	}
	skipped, _ := t.excerpt.skipped.at(seq)
	return seq + skipped.value
}

// SeqOf gives the seq of the last event whose number is at most the given one, or None.
func (t *Trace) SeqOf(number int) int {
	return countUpTo(t.events, number, func(e Event) int { return t.Number(e.Seq) }) - 1
}

// Whole reports whether the trace is meant to answer for the state's process. An
// excerpt also has parts of others, as their context.
func (s State) Whole() bool { return s.StandsFor() > 0 }

// Owns reports whether the trace is the part that answers for an event.
func (t *Trace) Owns(seq int) bool {
	return t.excerpt == nil || t.At(seq).Whole() && !t.excerpt.later[t.Number(seq)]
}

// StandsFor counts the processes that the state's answers for: itself, and any that did
// just the same and were passed over.
func (s State) StandsFor() int {
	if x := s.t.excerpt; x != nil && x.whole != nil {
		return x.whole[s.t.Number(s.proc.started)]
	}
	return 1
}

// excerptOf indexes some of the file's events, which may be out of order and repeat.
func (f *File) excerptOf(entries []entry, x excerpt) *Trace {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.Seq, b.Seq) })
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return a.Seq == b.Seq })
	t := &Trace{Header: f.Header, Incomplete: f.Incomplete, extent: f.extent, excerpt: &x}
	t.events, t.notes = make([]Event, 0, len(entries)), make([]note, 0, len(entries))
	for _, e := range entries {
		t.appendNumbered(e.Event)
	}
	return t
}

// appendNumbered adds to an excerpt an event whose Seq is its number.
func (t *Trace) appendNumbered(e Event) {
	if seq := t.Len(); t.Number(seq) != e.Seq {
		t.excerpt.skipped.set(seq, e.Seq-seq)
	}
	t.Append(e)
}
