package timeline

import (
	"slices"

	"ldtui/trace"
)

// Walk gives the look-up behind the binding at seq, if the run has it.
func (tl *Timeline) Walk(seq int) *trace.Walk {
	if events := tl.trace.Events(); seq < tl.Head() {
		// An abridged trace may have left out the binding that a look-up followed.
		b, _ := events[seq].Data.(*trace.Bind)
		if w, ok := events[seq+1].Data.(*trace.Walk); ok && b != nil && b.Symbol == w.Symbol {
			return w
		}
	}
	return tl.walks[seq]
}

// KeepWalk adds the look-up behind the binding at seq to what is saved.
func (tl *Timeline) KeepWalk(seq int, w *trace.Walk) {
	if tl.walks == nil {
		tl.walks = map[int]*trace.Walk{}
	}
	tl.walks[seq] = w
}

// insertion is an event that only a saved trace has.
type insertion struct {
	at   int // the seq that it comes before
	data trace.Data
}

// Snapshot gives the events to save: all so far, with the look-ups that were kept, and
// the program's output only if the target asked for that. Another goroutine may read the result.
func (tl *Timeline) Snapshot() []trace.Event {
	events := slices.Clip(tl.trace.Events())
	var insertions []insertion
	for seq, w := range tl.walks {
		insertions = append(insertions, insertion{seq + 1, w})
	}
	if tl.Console() != nil && tl.target.KeepOutput {
		for _, chunk := range tl.Console().Chunks() {
			insertions = append(insertions, insertion{min(max(chunk.Seq, 1), len(events)), &trace.Output{FD: 1, Text: chunk.Text}})
		}
	}
	if insertions == nil {
		return events
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return a.at - b.at })
	var merged []trace.Event
	from := 0
	for _, extra := range insertions {
		before := events[extra.at-1]
		merged = append(merged, events[from:extra.at]...)
		merged = append(merged, trace.Event{Time: before.Time, PID: before.PID, TID: before.TID, Data: extra.data})
		from = extra.at
	}
	return append(merged, events[from:]...)
}
