package trace

import (
	"cmp"
	"slices"
)

// Object is one loaded file, as of the cursor.
type Object struct {
	ID ObjectID
	*Load
	Relocation *Relocate // nil until it is relocated

	// The seqs of its Load, Relocate, Init, Fini and Unload events, or None.
	Loaded, Relocated, Initialized, Finalized, Unloaded int

	OpenCount int // after its last dlopen or dlclose; -1 when the loader hides it
	Times     Times
}

// origin is what is known of an object in every process that has it.
type origin struct {
	path string
	load int // None for an object that was mapped and never loaded
}

// presence is an edit of the set of loaded objects.
type presence struct {
	id     ObjectID
	loaded bool
}

func settlePresence(edits []presence) []presence {
	last := make(map[ObjectID]int, len(edits))
	for i, p := range edits {
		last[p.id] = i
	}
	set := edits[:0]
	for i, p := range edits {
		if p.loaded && last[p.id] == i {
			set = append(set, p)
		}
	}
	return set
}

func (t *Trace) indexObject(e Event, space *addressSpace) {
	about := ofLife
	switch d := e.Data.(type) {
	case *Mmap:
		if _, known := t.objects[d.Object]; !known && d.Object != 0 && d.Path != "" {
			t.objects[d.Object] = origin{d.Path, None}
		}
		return
	case *Load:
		if d.Object != 0 && t.LoadSeq(d.Object) == None {
			t.objects[d.Object] = origin{d.name(), e.Seq}
		}
		space.loaded.add(e.Seq, presence{d.Object, true})
	case *Unload:
		space.loaded.add(e.Seq, presence{d.Object, false})
	case *Init, *Fini, *Return:
	case *Relocate:
		about = ofRelocation
	case *Scope:
		about = ofScope
	case *Dlopen, *Dlclose:
		about = ofOpenCount
	default:
		return
	}
	space.add(topic{about, uint32(Subject(e.Data))}, e.Seq)
}

// VDSOPath stands for the vDSO's file, which it does not have.
const VDSOPath = "[vdso]"

func (l *Load) name() string {
	if l.Role == RoleVDSO {
		return VDSOPath
	}
	return l.Path
}

// Path gives an object's file, from its first mapping on; empty for an unknown ID.
func (t *Trace) Path(id ObjectID) string {
	o, known := t.objects[id]
	if !known && t.excerpt != nil {
		return t.excerpt.paths[id]
	}
	return o.path
}

// LoadSeq gives the seq of an object's Load event, or None.
func (t *Trace) LoadSeq(id ObjectID) int {
	if o, known := t.objects[id]; known {
		return o.load
	}
	return None
}

// LoadOf gives an object's Load event, in whichever process; nil if it has none.
func (t *Trace) LoadOf(id ObjectID) *Load { return dataAt[*Load](t, t.LoadSeq(id)) }

// Object describes an object that the program has loaded, even if it has been
// unloaded since. For any other it reports false, and Load holds only a path.
func (s State) Object(id ObjectID) (Object, bool) {
	o := Object{ID: id, Loaded: None, Initialized: None, Finalized: None, Unloaded: None}
	for e := range s.list(topic{ofLife, uint32(id)}).All() {
		o.apply(s, e)
	}
	o.Relocated = s.latest(topic{ofRelocation, uint32(id)})
	o.Relocation = dataAt[*Relocate](s.t, o.Relocated)
	if o.Relocation != nil {
		o.Times.Relocate = o.Relocation.Duration
	}
	switch d := dataAt[Data](s.t, s.latest(topic{ofOpenCount, uint32(id)})).(type) {
	case *Dlopen:
		o.OpenCount = d.OpenCount
	case *Dlclose:
		o.OpenCount = d.OpenCount
	}
	if o.Load == nil {
		o.Load = &Load{Object: id, Path: s.t.Path(id)}
		return o, false
	}
	if i := s.t.notes[o.Loaded].link; i != None {
		r := s.t.requests[i]
		found := max(r.begin, r.found)
		o.Times.Search, o.Times.Map = cmp.Or(o.SearchTime, s.t.between(r.begin, found)), cmp.Or(o.MapTime, s.t.between(found, o.Loaded))
	}
	return o, true
}

func (o *Object) apply(s State, e Event) {
	switch d := e.Data.(type) {
	case *Load:
		o.Load, o.Loaded, o.Unloaded = d, e.Seq, None
	case *Init:
		o.Initialized = e.Seq
	case *Fini:
		o.Finalized = e.Seq
	case *Unload:
		o.Unloaded = e.Seq
	case *Return:
		if !d.Fini {
			o.Times.Init += s.RoutineTime(e.Seq)
		}
	}
}

// Objects gives the objects that are loaded now, in the order of loading.
// OfKind(KindLoad) also lists those that have gone.
func (s State) Objects() []Object {
	set := s.space.loaded.at(s.limit)
	objects := make([]Object, len(set))
	for i, p := range set {
		objects[i], _ = s.Object(p.id)
	}
	return objects
}

// Tree gives the loaded objects, each below the one that asked for it. One whose
// requester has been unloaded is a root.
func (s State) Tree() []Node[Object] {
	objects := s.Objects()
	place := make(map[ObjectID]int, len(objects))
	return tree(len(objects), func(i int) (Object, int) {
		parent, ok := place[objects[i].By]
		if !ok {
			parent = None
		}
		place[objects[i].ID] = i
		return objects[i], parent
	})
}

// Program gives the main executable, or zero before it is known.
func (s State) Program() ObjectID {
	// It is the first object, except that ld.so run as a command loads it.
	for _, load := range Each[*Load](s.OfKind(KindLoad)) {
		if load.Role == RoleProgram {
			return load.Object
		}
	}
	return 0
}

// Stale gives the event that says that an object's file has been replaced or deleted, if there is one.
func (s State) Stale(id ObjectID) (seq int, stale *Stale) {
	for e, stale := range Each[*Stale](s.OfKind(KindStale)) {
		if stale.Object == id {
			return e.Seq, stale
		}
	}
	return None, nil
}

// SearchList gives the list that an object owns, or nil. The program's is the
// global scope.
func (s State) SearchList(owner ObjectID) *Scope {
	return dataAt[*Scope](s.t, s.latest(topic{ofScope, uint32(owner)}))
}

// Scope gives the objects in which an object's symbols are looked up, in order
// and each once. Until it is relocated that is taken to be the global scope.
func (s State) Scope(id ObjectID) []ObjectID {
	var owners, members []ObjectID
	if r := s.relocation(id); r != nil {
		owners = r.Scopes
	}
	if len(owners) == 0 {
		owners = []ObjectID{s.Program()}
	}
	for _, owner := range distinct(slices.Clone(owners)) {
		if list := s.SearchList(owner); list != nil {
			members = append(members, list.Members...)
		}
	}
	return slices.DeleteFunc(distinct(members), func(member ObjectID) bool {
		return dataAt[*Unload](s.t, s.latest(topic{ofLife, uint32(member)})) != nil
	})
}

func (s State) relocation(id ObjectID) *Relocate {
	return dataAt[*Relocate](s.t, s.latest(topic{ofRelocation, uint32(id)}))
}

// distinct drops repeats, in place.
func distinct(ids []ObjectID) []ObjectID {
	seen := make(map[ObjectID]bool, len(ids))
	return slices.DeleteFunc(ids, func(id ObjectID) bool {
		repeat := seen[id]
		seen[id] = true
		return repeat
	})
}
