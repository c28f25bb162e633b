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
	places  []placedObject
	free    []int
	byID    map[ObjectID]int
	byStart []int // places
}

type placedObject struct {
	id         ObjectID
	start, end uint64
}

func (o placedObject) holds(addr uint64) bool { return o.start <= addr && addr < o.end }

// objectTables holds the table of each process. A writer and a reader keep theirs
// in step by showing them each event once it is done.
type objectTables map[int]*objectTable

func (all objectTables) follow(pid int, data Data) {
	switch d := data.(type) {
	case *Load:
		if all[pid] == nil {
			all[pid] = &objectTable{byID: map[ObjectID]int{}}
		}
		all[pid].add(placedObject{d.Object, d.Start, d.End})
	case *Unload:
		all[pid].remove(d.Object)
	case *Fork:
		delete(all, d.Child)
	case *Exec, *Exit, *Detach:
		delete(all, pid)
	}
}

func (t *objectTable) add(o placedObject) {
	if _, known := t.byID[o.id]; known || len(t.byID) == maxPlaces {
		return
	}
	place := len(t.places)
	if n := len(t.free); n > 0 {
		place, t.free = t.free[n-1], t.free[:n-1]
		t.places[place] = o
	} else {
		t.places = append(t.places, o)
	}
	t.byID[o.id], t.byStart = place, slices.Insert(t.byStart, t.countFrom(o.start), place)
}

func (t *objectTable) remove(id ObjectID) {
	if place, known := t.placeOf(id, 0); known {
		i := slices.Index(t.byStart, place)
		t.places[place], t.free, t.byStart = placedObject{}, append(t.free, place), slices.Delete(t.byStart, i, i+1)
		delete(t.byID, id)
	}
}

// countFrom counts the objects that start at or below an address.
func (t *objectTable) countFrom(addr uint64) int {
	return sort.Search(len(t.byStart), func(i int) bool { return t.places[t.byStart[i]].start > addr })
}

// placeOf finds an object, trying a guess first.
func (t *objectTable) placeOf(id ObjectID, guess int) (place int, known bool) {
	if t == nil || id == 0 {
		return 0, false
	}
	if guess < len(t.places) && t.places[guess].id == id {
		return guess, true
	}
	place, known = t.byID[id]
	return place, known
}

// placeAt finds an object that holds an address, trying a guess first.
func (t *objectTable) placeAt(addr uint64, guess int) (place int, known bool) {
	if t == nil {
		return 0, false
	}
	if guess < len(t.places) && t.places[guess].holds(addr) {
		return guess, true
	}
	if n := t.countFrom(addr); n > 0 {
		place = t.byStart[n-1]
		return place, t.places[place].holds(addr)
	}
	return 0, false
}
