package trace

import (
	"maps"
	"slices"
)

// window holds the events of the processes that are alive at some point of a pass.
type window struct {
	file   *File
	chosen []bool // by index, the processes to hold
	// limit is the memory that one process may take before its repeats are left out.
	limit int
	// allForks keeps a parent's every Fork. Otherwise it has its last, and each child its own.
	allForks bool
	// onAbridge, if set, sees a history just before it is cut down.
	onAbridge func(h *history, kept []entry)

	alive map[*lifetime]*history
	cost  int
	paths map[ObjectID]string // of the objects that were left out
}

// history is a process's events so far. It lasts as long as a descendant is held.
type history struct {
	*lifetime
	parent      *history
	entries     []entry // from the Fork that started it
	lastFork    []entry // of a child; at most one
	cost, limit int
}

func (f *File) newWindow(chosen []bool, limit int) *window {
	return &window{file: f, chosen: chosen, limit: limit, alive: map[*lifetime]*history{}, paths: map[ObjectID]string{}}
}

func (w *window) selects(p *lifetime, _ class) bool { return w.chosen[p.index] }

// add holds an event, and gives its process's history if that is now complete. When
// memory runs out it ends the file, and so the pass.
func (w *window) add(e entry, p *lifetime) (complete *history) {
	h := w.alive[p]
	if h == nil {
		h = w.begin(p, nil)
	}
	child := w.file.survey.childOf(e, p)
	if child != nil && w.chosen[child.index] && child.Events > 0 {
		w.hold(w.begin(child, h), e)
	}
	if child != nil && !w.allForks && len(h.entries) > 0 {
		h.lastFork = append(h.lastFork[:0], e)
	} else {
		w.hold(h, e)
	}
	if w.cost > w.file.budget() {
		w.file.endAt(e.Seq+1, errMemory)
	}
	if e.Seq < p.last {
		return nil
	}
	delete(w.alive, p)
	w.cost -= h.cost
	return h
}

func (w *window) begin(p *lifetime, parent *history) *history {
	h := &history{lifetime: p, parent: parent, limit: w.limit}
	w.alive[p] = h
	return h
}

func (w *window) hold(h *history, e entry) {
	h.entries, h.cost, w.cost = append(h.entries, e), h.cost+e.cost, w.cost+e.cost
	if h.cost <= h.limit {
		return
	}
	kept := abridge(h.entries, w.limit/4, w.file.survey.named, w.paths)
	if w.onAbridge != nil {
		w.onAbridge(h, kept)
	}
	w.cost -= h.cost
	h.entries, h.cost = kept, 0
	for _, e := range kept {
		h.cost += e.cost
	}
	h.limit, w.cost = max(w.limit, 2*h.cost), w.cost+h.cost
}

// histories gives those that are not complete, in the order of their processes.
func (w *window) histories() []*history {
	return slices.SortedFunc(maps.Values(w.alive), func(a, b *history) int { return a.index - b.index })
}

// lineage gathers the events of some processes and of their ancestors.
func lineage(histories []*history) (entries []entry) {
	var parts [][]entry
	seen := map[*history]bool{}
	for _, h := range histories {
		for ; h != nil && !seen[h]; h = h.parent {
			seen[h], parts = true, append(parts, h.entries, h.lastFork)
		}
	}
	return slices.Concat(parts...)
}
