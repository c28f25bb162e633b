package trace

import (
	"context"
	"iter"
	"slices"
)

// Outline gives a trace that says how the run went. Of a long file it holds only how
// some processes began and ended: the first, the notable failures, and their ancestors.
func (f *File) Outline() *Trace {
	if f.short() {
		return f.Whole()
	}
	return f.excerptOf(slices.Clone(f.outlineEntries()), excerpt{whole: map[int]int{}})
}

func (f *File) outlineEntries() []entry {
	if f.outline != nil {
		return f.outline
	}
	chosen := f.survey.withAncestors(func(p *lifetime) bool { return p.notable })
	cost := 0
	for e, p := range f.entries(func(p *lifetime, c class) bool { return c == classOutline && chosen[p.index] }) {
		if child := f.survey.childOf(e, p); child == nil || chosen[child.index] || e.Seq == 0 {
			f.outline, cost = append(f.outline, e), cost+e.cost
		}
		if cost > f.budget() {
			f.endAt(e.Seq+1, errMemory)
		}
	}
	return f.outline
}

// Shortcuts are what a reader of a long file can do without.
type Shortcuts uint8

const (
	// SkipRepeats passes over the processes that did just what an earlier one did, unless
	// the run may have failed for their failure. That is most of a build.
	SkipRepeats Shortcuts = 1 << iota
	// Abridge leaves out of a long process the dl* calls that repeat others. Without it they
	// come in parts of their own, before the part with the rest of the process.
	Abridge
)

// Parts yields traces that between them answer for each event once. See [Trace.Owns].
// A short file is one part. The parts of a long one come as their processes end, and each
// also has their ancestors, the [File.Outline], and the evidence so far.
func (f *File) Parts(shortcuts Shortcuts) iter.Seq[*Trace] {
	return func(yield func(*Trace) bool) {
		if f.short() {
			yield(f.Whole())
			return
		}
		w := f.newWindow(f.survey.withAncestors(func(p *lifetime) bool { return shortcuts&SkipRepeats == 0 || p.distinct() }), f.Window)
		p := newPart(w)
		var early *Trace
		w.onAbridge = func(h *history, kept []entry) {
			if shortcuts&Abridge == 0 {
				early = p.cutFrom(h, kept)
			} else {
				p.countAbridged(h, kept)
			}
		}
		for e, process := range f.entries(w.selects) {
			if h := w.add(e, process); h != nil {
				p.add(h)
			}
			if early != nil && !yield(early) || p.cost > f.Window && !yield(p.finish()) {
				return
			}
			early = nil
		}
		for _, h := range w.histories() {
			p.add(h)
		}
		if len(p.histories) > 0 {
			yield(p.finish())
		}
	}
}

// part gathers processes that have ended.
type part struct {
	window    *window
	histories []*history
	cost      int
	abridged  int
	shared    []entry           // with every later part
	repeats   map[*lifetime]int // how many of a process's were passed over
}

func newPart(w *window) *part {
	p := &part{window: w, shared: slices.Clone(w.file.outlineEntries()), repeats: map[*lifetime]int{}}
	for _, process := range w.file.survey.processes {
		if !w.chosen[process.index] {
			p.repeats[process.like]++
		}
	}
	return p
}

// cutFrom gives a trace that answers for the events which a history is about to lose.
func (p *part) cutFrom(h *history, kept []entry) *Trace {
	if len(kept) == len(h.entries) {
		return nil
	}
	x := excerpt{paths: p.window.paths, whole: map[int]int{h.Started: 1 + p.repeats[h.lifetime]}, later: map[int]bool{}}
	for _, e := range slices.Concat(kept, h.lastFork) {
		x.later[e.Seq] = true
	}
	return p.window.file.excerptOf(lineage([]*history{h}), x)
}

func (p *part) countAbridged(h *history, kept []entry) {
	p.abridged += len(h.entries) - len(kept)
	p.window.file.Abridged = max(p.window.file.Abridged, p.abridged)
}

func (p *part) add(h *history) {
	p.histories, p.cost, p.shared = append(p.histories, h), p.cost+h.cost, append(p.shared, h.evidence()...)
}

func (p *part) finish() *Trace {
	x := excerpt{paths: p.window.paths, whole: map[int]int{}}
	for _, h := range p.histories {
		x.whole[h.Started] = 1 + p.repeats[h.lifetime]
	}
	entries := append(lineage(p.histories), p.shared...)
	for _, h := range p.window.alive {
		entries = append(entries, h.evidence()...)
	}
	p.histories, p.cost = nil, 0
	return p.window.file.excerptOf(entries, x)
}

// Programs yields the last state of every program in every part, for [Own] to read.
func (f *File) Programs(shortcuts Shortcuts) iter.Seq[State] {
	return func(yield func(State) bool) {
		for t := range f.Parts(shortcuts) {
			for _, s := range t.Programs() {
				if s.Whole() && !yield(s) {
					return
				}
			}
		}
	}
}

// Process gives a part that holds the process which appeared last at or before an event,
// with the Fork of each child. Memory is the bytes from which its repeats are left out.
// If ctx ends, the part is not whole.
func (f *File) Process(ctx context.Context, started, memory int) *Trace {
	if f.short() {
		return f.Whole()
	}
	chosen := f.survey.startedAt(max(0, started))
	inherited := f.survey.withAncestors(func(p *lifetime) bool { return p == chosen })
	// Others are read for their evidence alone.
	read := f.survey.withAncestors(func(p *lifetime) bool { return p.distinct() || p == chosen })
	w := f.newWindow(read, min(memory, f.budget()/2))
	p := newPart(w)
	w.onAbridge = func(h *history, kept []entry) {
		if h.lifetime == chosen {
			p.countAbridged(h, kept)
		}
	}
	selected := func(p *lifetime, c class) bool {
		return ctx.Err() == nil && (inherited[p.index] || w.selects(p, c) && c != classEager)
	}
	for e, process := range f.entries(selected) {
		w.allForks = process == chosen
		h := w.add(e, process)
		if h != nil && process == chosen {
			p.add(h)
			break
		}
		if h != nil {
			p.shared = append(p.shared, h.evidence()...)
		}
	}
	if h := w.alive[chosen]; h != nil {
		p.add(h)
	}
	return p.finish()
}

// ProcessOf gives the process that an event happened in, or else the first.
func (f *File) ProcessOf(seq int) Summary {
	for r, p := range f.runs() {
		if seq < r.run.end {
			return p.Summary
		}
	}
	return f.survey.processes[0].Summary
}
