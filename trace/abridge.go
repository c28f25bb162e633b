package trace

import (
	"iter"
	"slices"
)

// A service can reload a plugin, or look up a symbol, for as long as it runs. Abridging
// keeps its history in bounds. What describes the process as it is now stays, with its
// latest events, and examples of everything else.

// action is a dl* call that has returned, with all that happened in it, or an event
// outside any such call. Evidence is part of the action that called for it.
type action struct {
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
	actions, actionOf := divide(entries)
	actionOf[0].mustStay = true
	for i, cost := len(entries)-1, 0; i >= 0 && cost < room; i-- {
		actionOf[i].mustStay, cost = true, cost+entries[i].cost
	}
	left := room
	for _, a := range actions {
		if a.evidence && left > 0 { // a plugin that is ever a new file has some each time
			a.mustStay, left = true, left-a.cost
		}
	}
	gone := dropReloads(entries, actionOf, room, named)
	isGone := func(id ObjectID) bool { return gone[id] }
	for i, e := range entries {
		if a := actionOf[i]; a.moved == nil && !a.mustStay && Concerns(e.Data, isGone) {
			a.dropped = true
		}
	}
	dropRepeats(actions, room)

	var kept []entry
	for i, e := range entries {
		// The action may have been the first to call through a slot that outlives it.
		bind, _ := e.Data.(*Bind)
		if a := actionOf[i]; !a.dropped || bind != nil && !a.repeats && !gone[bind.From] && !gone[bind.To] {
			kept = append(kept, e)
		} else if load, ok := e.Data.(*Load); ok {
			paths[load.Object] = load.name()
		}
	}
	return kept
}

// divide gives the actions in order, and each event's.
func divide(entries []entry) (actions, actionOf []*action) {
	type progress struct {
		*action
		until int
	}
	ends, threads := callEnds(entries), map[int]progress{}
	actionOf = make([]*action, len(entries))
	for i, e := range entries {
		th := threads[e.TID]
		if th.action == nil || i > th.until && !IsEvidence(e.Data) {
			th = progress{&action{repeats: canRepeat(e.Data) && (ends[i] > i || e.Data.Kind() != KindEnter)}, ends[i]}
			threads[e.TID], actions = th, append(actions, th.action)
		}
		actionOf[i] = th.action
		th.add(e)
	}
	return actions, actionOf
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

func (a *action) add(e entry) {
	a.digest, a.cost = mix(a.digest, digestOfTexts(e.Data)), a.cost+e.cost
	eachName(e.Data, nil, func(id ObjectID) { a.digest = mix(a.digest, uint64(id)) })
	a.evidence = a.evidence || gatheredOnce(e.Data) || e.Data.Kind() == KindUnused
	switch e.Data.(type) {
	case *Load, *Unload:
		a.moved, a.repeats = append(a.moved, Subject(e.Data)), false
	case *Bind:
		a.binds = true
	}
}

// reload is the objects that came or went together, and the actions that moved them.
type reload struct {
	joined  *reload // the one that it has become part of
	actions []*action
	digest  uint64 // of its libraries and failures
	loaded  int    // how many are still there
	stays   bool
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
	if len(r.actions) < len(other.actions) {
		r, other = other, r
	}
	other.joined, r.actions = r, append(r.actions, other.actions...)
	return r
}

// dropReloads drops the actions that loaded and unloaded objects which are all gone, but
// for an example of each sort, and gives those objects.
func dropReloads(entries []entry, actionOf []*action, room int, named map[ObjectID]bool) (gone map[ObjectID]bool) {
	byObject, byAction := map[ObjectID]*reload{}, map[*action]*reload{}
	var reloads []*reload
	for _, a := range actionOf {
		if a.moved == nil || byAction[a] != nil {
			continue
		}
		r := &reload{actions: []*action{a}}
		byAction[a], reloads = r, append(reloads, r)
		for _, id := range a.moved {
			if earlier := byObject[id]; earlier != nil {
				r = earlier.root().absorb(r)
			}
			byObject[id] = r
		}
	}
	for i, e := range entries {
		if r := byAction[actionOf[i]]; r != nil {
			r.root().add(e.Data, actionOf[i].mustStay || named[Subject(e.Data)])
		}
	}
	gone, examples := map[ObjectID]bool{}, map[uint64]bool{}
	for _, r := range reloads {
		if r.joined != nil || r.stays || r.loaded != 0 {
			continue
		}
		isExample := !examples[r.digest] && room > 0
		examples[r.digest] = true
		for _, a := range r.actions {
			if isExample {
				room -= a.cost
				continue
			}
			a.dropped = true
			for _, id := range a.moved {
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

// dropRepeats drops all but the first and the last of equal actions. When even those
// take too much room, the oldest and the newest stay.
func dropRepeats(actions []*action, room int) {
	actions = slices.DeleteFunc(actions, func(a *action) bool { return !a.repeats || a.dropped || a.mustStay })
	for _, a := range actions {
		a.dropped = true
	}
	for _, order := range []iter.Seq2[int, *action]{slices.All(actions), slices.Backward(actions)} {
		seen, left := map[uint64]bool{}, room/2
		for _, a := range order {
			if !seen[a.digest] && (left > 0 || a.binds) {
				seen[a.digest], a.dropped, left = true, false, left-a.cost
			}
		}
	}
}
