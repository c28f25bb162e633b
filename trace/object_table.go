package trace

import (
	"slices"
	"sort"
)

// maxPlaces bounds an objectTable. Further objects are stored by their IDs and addresses.
const maxPlaces = 1 << 14

// objectTable gives each object that a program has loaded a place. Two runs of a
// program give the same places, whatever their IDs and addresses. Nil is empty.
type objectTable struct {
	places  []Placement
	free    []int
	byID    map[ObjectID]int
	byStart []int // places
}

// objectTables holds the table of each process. A writer and a reader keep theirs
// in step by showing them each event once it is done.
type objectTables map[int]*objectTable

func (all objectTables) follow(pid int, data Data) {
	switch d := data.(type) {
	case *Load:
		if all[pid] == nil {
			all[pid] = &objectTable{byID: map[ObjectID]int{}}
		}
		all[pid].add(Placement{d.Object, d.Start, d.End})
	case *Unload:
		all[pid].remove(d.Object)
	case *Fork:
		delete(all, d.Child)
	case *Exec, *Exit, *Detach:
		delete(all, pid)
	}
}

func (t *objectTable) add(o Placement) {
	if _, known := t.byID[o.Object]; known || len(t.byID) == maxPlaces {
		return
	}
	place := len(t.places)
	if n := len(t.free); n > 0 {
		place, t.free = t.free[n-1], t.free[:n-1]
	} else {
		t.places = append(t.places, Placement{})
	}
	t.put(place, o)
}

func (t *objectTable) put(place int, o Placement) {
	t.places[place] = o
	t.byID[o.Object], t.byStart = place, slices.Insert(t.byStart, t.countFrom(o.Start), place)
}

func (t *objectTable) remove(id ObjectID) {
	if place, known := t.placeOf(id, 0); known {
		i := slices.Index(t.byStart, place)
		t.places[place], t.free, t.byStart = Placement{}, append(t.free, place), slices.Delete(t.byStart, i, i+1)
		delete(t.byID, id)
	}
}

// countFrom counts the objects that start at or below an address.
func (t *objectTable) countFrom(addr uint64) int {
	return sort.Search(len(t.byStart), func(i int) bool { return t.places[t.byStart[i]].Start > addr })
}

// placeOf finds an object, trying a guess first.
func (t *objectTable) placeOf(id ObjectID, guess int) (place int, known bool) {
	if t == nil || id == 0 {
		return 0, false
	}
	if guess < len(t.places) && t.places[guess].Object == id {
		return guess, true
	}
	place, known = t.byID[id]
	return place, known
}

// placeAt finds an object that holds an address, trying some guesses first.
func (t *objectTable) placeAt(addr uint64, guesses ...int) (place int, known bool) {
	if t == nil {
		return 0, false
	}
	for _, guess := range guesses {
		if guess < len(t.places) && t.places[guess].holds(addr) {
			return guess, true
		}
	}
	if n := t.countFrom(addr); n > 0 {
		place = t.byStart[n-1]
		return place, t.places[place].holds(addr)
	}
	return 0, false
}

// placesOf finds some objects, and reports whether all are there, and lie as they say.
func (t *objectTable) placesOf(objects []Placement) (places []int, all bool) {
	for _, o := range objects {
		if place, known := t.placeOf(o.Object, 0); known && t.places[place] == o {
			places = append(places, place)
		}
	}
	return places, len(places) == len(objects)
}

// only gives a table that has just some of the places.
func (t *objectTable) only(places []int) *objectTable {
	if len(places) == 0 {
		return nil
	}
	part := &objectTable{places: make([]Placement, slices.Max(places)+1), byID: map[ObjectID]int{}}
	for _, place := range places {
		part.put(place, t.places[place])
	}
	return part
}
