package explain

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"ldtui/trace"
)

// objects knows what a trace's objects are, and how each came to be loaded and looked up in.
type objects struct {
	t       *trace.Trace
	defs    Definitions
	needs   map[trace.ObjectID][]trace.ObjectID // what met each object's DT_NEEDED
	wrapped map[trace.ObjectID][]string         // what each object looked up with RTLD_NEXT
	scopes  map[trace.ObjectID]scopeAt          // worked out on demand
}

type scopeAt struct {
	changed int // seq of the last Scope event that members reflects
	members []trace.ObjectID
}

func newObjects(t *trace.Trace) *objects {
	x := &objects{
		t: t, needs: map[trace.ObjectID][]trace.ObjectID{}, wrapped: map[trace.ObjectID][]string{}, scopes: map[trace.ObjectID]scopeAt{},
	}
	for _, dup := range all[*trace.Duplicates](t) {
		x.defs.Add(dup)
	}
	for _, load := range all[*trace.Load](t) {
		if load.Reason == trace.ReasonNeeded {
			x.needs[load.By] = append(x.needs[load.By], load.Object)
		}
	}
	for _, reuse := range all[*trace.Reuse](t) {
		if reuse.Reason == trace.ReasonNeeded {
			x.needs[reuse.By] = append(x.needs[reuse.By], reuse.Object)
		}
	}
	for _, call := range all[*trace.Dlsym](t) {
		if call.Pseudo == "RTLD_NEXT" && !x.wraps(call.Caller.Object, call.Symbol) {
			x.wrapped[call.Caller.Object] = append(x.wrapped[call.Caller.Object], call.Symbol)
		}
	}
	return x
}

// load gives an object's Load event, or an empty one.
func (x *objects) load(id trace.ObjectID) *trace.Load {
	if load := x.t.LoadOf(id); load != nil {
		return load
	}
	return &trace.Load{Object: id, Path: x.t.Path(id)}
}

func (x *objects) path(id trace.ObjectID) string {
	if file := x.t.Path(id); file != "" {
		return path.Clean(file)
	}
	return "an unknown object"
}

func (x *objects) name(id trace.ObjectID) string { return path.Base(x.path(id)) }

func (x *objects) folder(id trace.ObjectID) string { return path.Dir(x.path(id)) }

func (x *objects) soname(id trace.ObjectID) string { return cmp.Or(x.load(id).Soname, x.name(id)) }

func (x *objects) isSystem(id trace.ObjectID) bool { return trace.IsSystemFile(x.t.Path(id)) }

func (x *objects) isLibc(id trace.ObjectID) bool { return trace.IsCLibrary(x.path(id)) }

// called finds the object that a loader's complaint names. The loader names the
// program by argv[0], which may be anything.
func (x *objects) called(s trace.State, name string) trace.ObjectID {
	if named := latest[*trace.Load](s).find(func(load *trace.Load) bool { return load.Called(name) }); named.data != nil {
		return named.data.Object
	}
	return s.Program()
}

// scope gives the look-up order of an object at an event.
func (x *objects) scope(seq int, id trace.ObjectID) []trace.ObjectID {
	s := x.t.At(seq)
	changed := s.OfKind(trace.KindScope).Last()
	cached, ok := x.scopes[id]
	if !ok || cached.changed != changed {
		cached = scopeAt{changed, s.Scope(id)}
		x.scopes[id] = cached
	}
	return cached.members
}

// winner gives the attempt that found an object, or nil.
func (x *objects) winner(id trace.ObjectID) *trace.Search {
	seq := x.t.LoadSeq(id)
	lookup, _ := x.t.At(seq).Lookup(seq)
	return lookup.Winner
}

// loadingCall gives the dlopen during which an object was loaded, or an empty one.
func (x *objects) loadingCall(id trace.ObjectID) *trace.Enter {
	var enter *trace.Enter
	if seq := x.t.LoadSeq(id); seq != trace.None {
		_, enter = enclosingCall(x.t.At(seq), seq)
	}
	return cmp.Or(enter, &trace.Enter{})
}

// opener gives the object that dlopen or the kernel loaded, and that led to id.
func (x *objects) opener(id trace.ObjectID) *trace.Load {
	load := x.load(id)
	for load.Reason == trace.ReasonNeeded && load.By != 0 && load.By < load.Object {
		load = x.load(load.By)
	}
	return load
}

// fromStart reports whether an object was loaded before the program ran.
func (x *objects) fromStart(id trace.ObjectID) bool { return x.opener(id).Reason != trace.ReasonDlopen }

// isAncestor reports whether an object is among those that led to the loading of another.
func (x *objects) isAncestor(ancestor, id trace.ObjectID) bool {
	for load := x.load(id); load.By != 0 && load.By < load.Object; load = x.load(load.By) {
		if load.By == ancestor {
			return true
		}
	}
	return false
}

func (x *objects) isPreloaded(id trace.ObjectID) bool {
	return x.load(id).Reason == trace.ReasonPreload || x.load(id).Reason == trace.ReasonPreloadFile
}

// deepBound reports whether an object looks in its own libraries before the global scope.
func (x *objects) deepBound(id trace.ObjectID) bool {
	return x.loadingCall(id).Flags&trace.OpenDeepBind != 0
}

// wraps reports whether an object looked up the definition that its own hides.
func (x *objects) wraps(id trace.ObjectID, symbol string) bool {
	return slices.Contains(x.wrapped[id], symbol)
}

// isInterposer reports whether an object is there to wrap functions, as a sanitizer's
// runtime is, which may be linked into the program.
func (x *objects) isInterposer(id trace.ObjectID) bool {
	const many = 100
	return isSanitizer(x.path(id)) || len(x.wrapped[id]) > many
}

// twoMajors reports whether two objects are different versions of one library.
func (x *objects) twoMajors(a, b trace.ObjectID) bool {
	stemA, versionA := trace.SplitLibraryName(x.soname(a))
	stemB, versionB := trace.SplitLibraryName(x.soname(b))
	if stemA == stemB || versionA == versionB {
		return versionA != versionB
	}
	// Some have the number in their names too, as libpng16.so.16 and libQt5Core.so.5 do.
	bareA, bareB := withoutDigits(stemA), withoutDigits(stemB)
	numbered := versionA != "" && strings.Contains(stemA, versionA) || versionB != "" && strings.Contains(stemB, versionB)
	return numbered && bareA == bareB && bareA != stemA && bareB != stemB
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// enclosingCall gives the innermost dlopen or dlclose that an event happened in, or nil.
func enclosingCall(s trace.State, seq int) (trace.Call, *trace.Enter) {
	for seq = s.Trace().Inside(seq); seq != trace.None; seq = s.Trace().Inside(seq) {
		if enter, ok := s.Call(seq).Entry.(*trace.Enter); ok {
			return s.Call(seq), enter
		}
	}
	return trace.Call{}, nil
}
