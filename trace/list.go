package trace

import (
	"iter"
	"sort"
)

// List is a selection of a trace's events, oldest first. It is a window on the
// index: making one copies nothing, and any element is reached at once.
type List struct {
	t    *Trace
	runs [][]int32 // one per generation of forks
	n    int
}

func (t *Trace) list(runs ...[]int32) List {
	l := List{t: t, runs: runs}
	for _, run := range runs {
		l.n += len(run)
	}
	return l
}

// Len is the number of events.
func (l List) Len() int { return l.n }

// Seq gives the seq of the i-th event, or None when there is no such event.
func (l List) Seq(i int) int {
	for _, run := range l.runs {
		if uint(i) < uint(len(run)) {
			return int(run[i])
		}
		i -= len(run)
	}
	return None
}

// At gives the i-th event, for 0 <= i < Len().
func (l List) At(i int) Event { return l.t.events[l.Seq(i)] }

// Index counts the events before seq, which is the place of seq if it is listed.
func (l List) Index(seq int) int {
	n := 0
	for _, run := range l.runs {
		n += len(upTo(run, seq-1))
	}
	return n
}

// Last gives the newest seq, or None.
func (l List) Last() int { return l.Seq(l.n - 1) }

// Until drops the events after seq.
func (l List) Until(seq int) List {
	runs := make([][]int32, len(l.runs))
	for i, run := range l.runs {
		runs[i] = upTo(run, seq)
	}
	return l.t.list(runs...)
}

// All yields the events in order.
func (l List) All() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for _, run := range l.runs {
			for _, seq := range run {
				if !yield(l.t.events[seq]) {
					return
				}
			}
		}
	}
}

// Each yields the events of a list whose data has type T, with that data.
func Each[T Data](l List) iter.Seq2[Event, T] {
	return func(yield func(Event, T) bool) {
		for e := range l.All() {
			if data, ok := e.Data.(T); ok && !yield(e, data) {
				return
			}
		}
	}
}

// upTo cuts ascending seqs off after seq.
func upTo(seqs []int32, seq int) []int32 {
	return seqs[:countUpTo(seqs, seq, func(s int32) int { return int(s) })]
}

// countUpTo counts the items, ascending by seqOf, that are not after seq.
func countUpTo[T any](items []T, seq int, seqOf func(T) int) int {
	if n := len(items); n == 0 || seqOf(items[n-1]) <= seq {
		return n
	}
	return sort.Search(len(items), func(i int) bool { return seqOf(items[i]) > seq })
}

// timeline is a value that changes from event to event.
type timeline[T any] []change[T]

type change[T any] struct {
	seq   int
	value T
}

func (l *timeline[T]) set(seq int, value T) { *l = append(*l, change[T]{seq, value}) }

// at gives the last change that is not after seq.
func (l timeline[T]) at(seq int) (change[T], bool) {
	n := countUpTo(l, seq, func(c change[T]) int { return c.seq })
	if n == 0 {
		return change[T]{}, false
	}
	return l[n-1], true
}
