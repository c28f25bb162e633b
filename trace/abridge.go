package trace

import (
	"iter"
	"slices"
)

// A service can reload a plugin, or look up a symbol, for as long as it runs. Abridging
// keeps its history in bounds. What describes the process as it is now stays, with its
// latest events, and examples of everything else.

// step is a dl* call that has returned, with all that happened in it, or an event
// outside any such call. Evidence is part of the step that called for it.
type step struct {
	digest   uint64 // of its texts and objects
	cost     int
	moved    []ObjectID // what it loaded or unloaded
	repeats  bool       // it is of a kind that a program can do again and again
	evidence bool       // it has some that the recorder gathers only once
	mustStay bool
	binds    bool // it fills a slot
	dropped  bool
}

// abridge leaves repeats out of one process's events, and notes the paths of the objects
// that go with them. The latest events, the evidence and each sort of example may take room bytes.
// Objects that are named later stay.
func abridge(entries []entry, room int, named map[ObjectID]bool, paths map[ObjectID]string) []entry {
	steps, stepOf := divide(entries)
	stepOf[0].mustStay = true
	for i, cost := len(entries)-1, 0; i >= 0 && cost < room; i-- {
		stepOf[i].mustStay, cost = true, cost+entries[i].cost
	}
	left := room
	for _, s := range steps {
		if s.evidence && left > 0 { // a plugin that is ever a new file has some each time
			s.mustStay, left = true, left-s.cost
		}
	}
	gone := dropReloads(entries, stepOf, room, named)
	isGone := func(id ObjectID) bool { return gone[id] }
	for i, e := range entries {
		if s := stepOf[i]; s.moved == nil && !s.mustStay && Concerns(e.Data, isGone) {
			s.dropped = true
		}
	}
	dropRepeats(steps, room)

	var kept []entry
	for i, e := range entries {
		// The step may have been the first to call through a slot that outlives it.
		bind, _ := e.Data.(*Bind)
		if s := stepOf[i]; !s.dropped || bind != nil && !s.repeats && !gone[bind.From] && !gone[bind.To] {
			kept = append(kept, e)
		} else if load, ok := e.Data.(*Load); ok {
			paths[load.Object] = load.name()
		}
	}
	return kept
}

// divide gives the steps in order, and each event's.
func divide(entries []entry) (steps, stepOf []*step) {
	type progress struct {
		*step
		until int
	}
	ends, threads := callEnds(entries), map[int]progress{}
	stepOf = make([]*step, len(entries))
	for i, e := range entries {
		th := threads[e.TID]
		if th.step == nil || i > th.until && !IsEvidence(e.Data) {
			th = progress{&step{repeats: canRepeat(e.Data) && (ends[i] > i || e.Data.Kind() != KindEnter)}, ends[i]}
			threads[e.TID], steps = th, append(steps, th.step)
		}
		stepOf[i] = th.step
		th.add(e)
	}
	return steps, stepOf
}

// callEnds gives, for each Enter that has returned, the index of its return.
func callEnds(entries []entry) map[int]int {
	ends, open := map[int]int{}, map[int][]int{}
	for i, e := range entries {
		var function string
		switch d := e.Data.(type) {
		case *Enter:
			open[e.TID] = append(open[e.TID], i)
		case *Dlopen:
			function = d.Func
		case *Dlclose:
			function = "dlclose"
		case *Exec:
			clear(open)
		}
		calls := open[e.TID]
		if last := len(calls) - 1; function != "" && last >= 0 && entries[calls[last]].Data.(*Enter).Func == function {
			ends[calls[last]], open[e.TID] = i, calls[:last]
		}
	}
	return ends
}

func canRepeat(data Data) bool {
	switch d := data.(type) {
	case *Enter, *Dlopen, *Dlsym, *Dlclose, *Dlerror, *Message, *ThreadDestructor, *ExecFailed, *Gap, *Output:
		return true
	case *Bind:
		return d.FirstCall() // under LD_BIND_NOT
	}
	return false
}

func (s *step) add(e entry) {
	s.digest, s.cost = mix(s.digest, digestOfTexts(e.Data)), s.cost+e.cost
	walk(e.Data, nil, func(id ObjectID) { s.digest = mix(s.digest, uint64(id)) })
	s.evidence = s.evidence || gatheredOnce(e.Data) || e.Data.Kind() == KindUnused
	switch e.Data.(type) {
	case *Load, *Unload:
		s.moved, s.repeats = append(s.moved, Subject(e.Data)), false
	case *Bind:
		s.binds = true
	}
}

// reload is the objects that came or went together, and the steps that moved them.
type reload struct {
	joined *reload // the one that it has become part of
	steps  []*step
	digest uint64 // of its libraries and failures
	loaded int    // how many are still there
	stays  bool
}

func (r *reload) root() *reload {
	for r.joined != nil {
		r = r.joined
	}
	return r
}

// absorb makes two reloads one, and gives that.
func (r *reload) absorb(other *reload) *reload {
	if r == other {
		return r
	}
	if len(r.steps) < len(other.steps) {
		r, other = other, r
	}
	other.joined, r.steps = r, append(r.steps, other.steps...)
	return r
}

// dropReloads drops the steps that loaded and unloaded objects which are all gone, but
// for an example of each sort, and gives those objects.
func dropReloads(entries []entry, stepOf []*step, room int, named map[ObjectID]bool) (gone map[ObjectID]bool) {
	byObject, byStep := map[ObjectID]*reload{}, map[*step]*reload{}
	var reloads []*reload
	for _, s := range stepOf {
		if s.moved == nil || byStep[s] != nil {
			continue
		}
		r := &reload{steps: []*step{s}}
		byStep[s], reloads = r, append(reloads, r)
		for _, id := range s.moved {
			if earlier := byObject[id]; earlier != nil {
				r = earlier.root().absorb(r)
			}
			byObject[id] = r
		}
	}
	for i, e := range entries {
		if r := byStep[stepOf[i]]; r != nil {
			r.root().add(e.Data, stepOf[i].mustStay || named[Subject(e.Data)])
		}
	}
	gone, examples := map[ObjectID]bool{}, map[uint64]bool{}
	for _, r := range reloads {
		if r.joined != nil || r.stays || r.loaded != 0 {
			continue
		}
		isExample := !examples[r.digest] && room > 0
		examples[r.digest] = true
		for _, s := range r.steps {
			if isExample {
				room -= s.cost
				continue
			}
			s.dropped = true
			for _, id := range s.moved {
				gone[id] = true
			}
		}
	}
	return gone
}

func (r *reload) add(data Data, stays bool) {
	switch d := data.(type) {
	case *Load:
		r.loaded, r.digest = r.loaded+1, mix(r.digest, digestOfTexts(d))
		r.stays = r.stays || stays
	case *Unload:
		r.loaded, r.stays = r.loaded-1, r.stays || stays
	default:
		if IsFailure(d) {
			r.digest = mix(r.digest, digestOfTexts(d))
		}
	}
}

// dropRepeats drops all but the first and the last of equal steps. When even those
// take too much room, the oldest and the newest stay.
func dropRepeats(steps []*step, room int) {
	steps = slices.DeleteFunc(steps, func(s *step) bool { return !s.repeats || s.dropped || s.mustStay })
	for _, s := range steps {
		s.dropped = true
	}
	for _, order := range []iter.Seq2[int, *step]{slices.All(steps), slices.Backward(steps)} {
		seen, left := map[uint64]bool{}, room/2
		for _, s := range order {
			if !seen[s.digest] && (left > 0 || s.binds) {
				seen[s.digest], s.dropped, left = true, false, left-s.cost
			}
		}
	}
}
