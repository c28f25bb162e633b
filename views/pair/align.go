package pair

import (
	"path"
	"slices"

	"ldtui/trace"
)

// lookAhead is how many landmarks are searched for a partner.
const lookAhead = 512

// stop is a moment of both runs: an index into the landmarks of each.
type stop [2]int

// meaning is what makes a landmark the same one in another run.
type meaning struct {
	kind         trace.Kind
	object, name string
}

func meaningOf(t *trace.Trace, data trace.Data) meaning {
	m := meaning{kind: data.Kind(), object: objectName(t, trace.Subject(data))}
	switch d := data.(type) {
	case *trace.Bind:
		m.name = d.Symbol
	case *trace.Dlsym:
		m.object, m.name = "", d.Symbol
	case *trace.Enter:
		m.name = d.Func + path.Base(d.Name)
	case *trace.Dlopen:
		m.object, m.name = "", path.Base(d.Name)
	}
	return m
}

// objectName is what an object is known by in both runs. Two releases of a
// library play the same part.
func objectName(t *trace.Trace, id trace.ObjectID) string {
	switch load := t.LoadOf(id); {
	case load == nil:
		return ""
	case load.Role == trace.RoleProgram:
		return "/" // two builds of a program are often named apart
	default:
		stem, _ := trace.SplitLibraryName(path.Base(load.Path))
		return stem
	}
}

// lane is one run's landmarks, as far as they are known.
type lane struct {
	trace    *trace.Trace
	complete bool // no more will come

	scanned   int     // how many events have been looked at
	landmarks []int   // the seqs of those among them
	meanings  []int32 // of each landmark, by its number
	// unpaired holds those that were passed beside a different one, since the last pair.
	unpaired map[int32]bool
}

// alignment pairs off the landmarks of two runs. It only grows, so that going
// back retraces the way forwards.
type alignment struct {
	lanes   [2]lane
	stops   []stop
	numbers map[meaning]int32
}

func newAlignment(a, b *trace.Trace) *alignment {
	return &alignment{
		lanes:   [2]lane{{trace: a, unpaired: map[int32]bool{}}, {trace: b, unpaired: map[int32]bool{}}},
		stops:   []stop{{-1, -1}},
		numbers: map[meaning]int32{},
	}
}

// upcoming gives the meanings of a run's landmarks after the last stop.
func (al *alignment) upcoming(side int) []int32 {
	l, next := &al.lanes[side], al.stops[len(al.stops)-1][side]+1
	for ; l.scanned < l.trace.Len() && len(l.landmarks) < next+lookAhead; l.scanned++ {
		data := l.trace.Events()[l.scanned].Data
		if !trace.IsLandmark(data) {
			continue
		}
		m := meaningOf(l.trace, data)
		if _, known := al.numbers[m]; !known {
			al.numbers[m] = int32(len(al.numbers))
		}
		l.landmarks, l.meanings = append(l.landmarks, l.scanned), append(l.meanings, al.numbers[m])
	}
	return l.meanings[next:]
}

// extend adds a stop. If it cannot, it says which runs must go further first:
// neither, when both are over.
func (al *alignment) extend() (added bool, needed [2]bool) {
	next := al.stops[len(al.stops)-1]
	ahead := [2][]int32{al.upcoming(0), al.upcoming(1)}
	var firstCall, moves [2]bool
	for side, l := range al.lanes {
		needed[side] = len(ahead[side]) == 0 && !l.complete
		moves[side] = len(ahead[side]) > 0
		if moves[side] {
			firstCall[side] = l.trace.Events()[l.landmarks[next[side]+1]].Data.Kind() == trace.KindBind
		}
	}
	switch {
	case moves[0] && moves[1]:
		moves = al.choose(ahead, firstCall)
	case firstCall[0], firstCall[1]: // it has no partner to wait for
	case needed[0], needed[1], !moves[0] && !moves[1]:
		return false, needed
	}
	for side := range next {
		if moves[side] {
			next[side]++
		}
	}
	al.stops = append(al.stops, next)
	return true, [2]bool{}
}

// choose says which runs move on, when both could. One waits while the other
// catches up with it.
func (al *alignment) choose(ahead [2][]int32, firstCall [2]bool) (moves [2]bool) {
	if ahead[0][0] == ahead[1][0] {
		if !firstCall[0] {
			clear(al.lanes[0].unpaired)
			clear(al.lanes[1].unpaired)
		}
		return [2]bool{true, true}
	}
	// How far the other run is from each one's next landmark; far when it has none.
	distance := [2]uint{uint(slices.Index(ahead[1], ahead[0][0])), uint(slices.Index(ahead[0], ahead[1][0]))}
	alone := func(side int) [2]bool { return [2]bool{side == 0, side == 1} }
	for side := range ahead {
		if firstCall[side] && (!firstCall[1-side] || distance[side] >= distance[1-side]) || al.lanes[1-side].unpaired[ahead[side][0]] {
			return alone(side)
		}
	}
	switch {
	case distance[0] < distance[1]:
		return alone(1)
	case distance[1] < lookAhead:
		return alone(0)
	}
	al.lanes[0].unpaired[ahead[0][0]], al.lanes[1].unpaired[ahead[1][0]] = true, true
	return [2]bool{true, true}
}

// span gives the events that a run passes in coming to a stop, after from and up to to.
func (al *alignment) span(at, side int) (from, to int) {
	return al.cursor(max(at-1, 0), side), al.cursor(at, side)
}

// landmark gives the seq of a run's landmark at a stop, or None.
func (al *alignment) landmark(at, side int) int {
	if i := al.stops[at][side]; i >= 0 {
		return al.lanes[side].landmarks[i]
	}
	return trace.None
}

// cursor gives the event to show a run at. A relocation is shown with its slots filled,
// and a program that starts with what the kernel has mapped.
func (al *alignment) cursor(at, side int) int {
	seq, events := al.landmark(at, side), al.lanes[side].trace.Events()
	for seq != trace.None && seq+1 < len(events) && completes(events[seq+1].Data) {
		seq++
	}
	return seq
}

// completes reports whether an event belongs with the landmark before it.
func completes(data trace.Data) bool {
	switch d := data.(type) {
	case *trace.Mmap:
		return d.By != trace.ByLoader
	case *trace.Bind, *trace.Load, *trace.Loader:
		return !trace.IsLandmark(data)
	}
	return false
}
