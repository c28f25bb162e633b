package explain

import (
	"iter"
	"slices"

	"ldtui/trace"
)

// events yields events, each with its data.
type events[T trace.Data] iter.Seq2[trace.Event, T]

// seen is an event with its data. Where one was looked for in vain, its seq is None and its data nil.
type seen[T trace.Data] struct {
	trace.Event
	data T
}

func unseen[T trace.Data]() seen[T] { return seen[T]{Event: trace.Event{Seq: trace.None}} }

// find gives the first event whose data matches.
func (list events[T]) find(match func(T) bool) seen[T] {
	for e, data := range list {
		if match(data) {
			return seen[T]{e, data}
		}
	}
	return unseen[T]()
}

func (list events[T]) first() seen[T] { return list.find(func(T) bool { return true }) }

func (list events[T]) contains(match func(T) bool) bool { return list.find(match).Seq != trace.None }

// kindOf gives the kind of the events whose data has type T.
func kindOf[T trace.Data]() trace.Kind {
	var none T
	return none.Kind()
}

// all yields every event whose data has type T.
func all[T trace.Data](t *trace.Trace) events[T] { return oldestFirst[T](t.OfKind(kindOf[T]())) }

// sofar yields those of a program, up to its cursor.
func sofar[T trace.Data](s trace.State) events[T] { return oldestFirst[T](s.OfKind(kindOf[T]())) }

// latest is sofar, backwards.
func latest[T trace.Data](s trace.State) events[T] { return newestFirst[T](s.OfKind(kindOf[T]())) }

func oldestFirst[T trace.Data](l trace.List) events[T] { return events[T](trace.Each[T](l)) }

func newestFirst[T trace.Data](l trace.List) events[T] { return since[T](l, 0) }

// since yields a list's events from the newest back to seq.
func since[T trace.Data](l trace.List, seq int) events[T] {
	return func(yield func(trace.Event, T) bool) {
		for i := l.Len() - 1; l.Seq(i) >= max(seq, 0); i-- {
			if data, ok := l.At(i).Data.(T); ok && !yield(l.At(i), data) {
				return
			}
		}
	}
}

// evidenceAfter yields the evidence that an event called for.
func evidenceAfter[T trace.Data](t *trace.Trace, cause trace.Event) events[T] {
	return func(yield func(trace.Event, T) bool) {
		for _, e := range t.Events()[cause.Seq+1:] {
			if data, ok := e.Data.(T); !trace.IsEvidence(e.Data) || ok && !yield(e, data) {
				return
			}
		}
	}
}

// closest picks the last evidence from a process, or else the last from any.
func closest[T trace.Data](list []seen[T], pid int) seen[T] {
	for _, s := range slices.Backward(list) {
		if s.PID == pid {
			return s
		}
	}
	if len(list) == 0 {
		return unseen[T]()
	}
	return list[len(list)-1]
}

// groups collects values by key, and keeps the keys in the order in which they came. The zero value is empty.
type groups[K comparable, V any] struct {
	keys []K
	of   map[K][]V
}

func (g *groups[K, V]) add(key K, value V) {
	if g.of == nil {
		g.of = map[K][]V{}
	}
	if g.of[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.of[key] = append(g.of[key], value)
}
