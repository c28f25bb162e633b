package explain

import (
	"cmp"
	"path"
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
)

// index files a trace's evidence. The recorder gathers it once for a fault that
// repeats, so it is filed by name and not by process.
type index struct {
	t         *trace.Trace
	defs      Definitions
	needs     map[trace.ObjectID][]trace.ObjectID // what met each object's DT_NEEDED
	rivals    map[string][]seen[*trace.Rival]     // by the winner's path
	unmet     map[[2]string][]seen[*trace.Unmet]  // by name and requester's path
	badFiles  map[string]seen[*trace.BadFile]
	undefined map[lack][]seen[*trace.Undefined]
	scopes    map[trace.ObjectID]scopeAt
	literals  map[string][]seen[*trace.Literal] // by text
	prefixes  words.Set                         // of the installations
	wrapped   map[trace.ObjectID][]string       // what each object looked up with RTLD_NEXT
	endings   map[int][]trace.Event             // each pid's execs and exits

	// These are worked out on demand.
	own    map[trace.ObjectID]bool
	deaths map[int]death // by the last event of the program
	ends   []trace.State
}

// lack is the path of an object that lacks symbols, or the symbol that a dlsym did not find.
type lack struct{ object, dlsym string }

type scopeAt struct {
	changed int // seq of the last Scope event that members reflects
	members []trace.ObjectID
}

func newIndex(t *trace.Trace) *index {
	x := &index{
		t: t, needs: map[trace.ObjectID][]trace.ObjectID{}, badFiles: map[string]seen[*trace.BadFile]{},
		scopes: map[trace.ObjectID]scopeAt{}, wrapped: map[trace.ObjectID][]string{}, endings: map[int][]trace.Event{},
		own: map[trace.ObjectID]bool{}, deaths: map[int]death{},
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
	for e, bad := range all[*trace.BadFile](t) {
		x.badFiles[bad.Path] = seen[*trace.BadFile]{e, bad}
	}
	x.rivals = fileBy(t, func(r *trace.Rival) string { return x.path(r.Object) })
	x.unmet = fileBy(t, func(u *trace.Unmet) [2]string { return [2]string{u.Name, x.path(u.By)} })
	x.undefined = fileBy(t, func(u *trace.Undefined) lack {
		if u.Dlsym && len(u.Symbols) > 0 {
			return lack{dlsym: u.Symbols[0].Symbol}
		}
		return lack{object: x.path(u.Object)}
	})
	x.literals = fileBy(t, func(l *trace.Literal) string { return l.Text })
	x.findInstallations()
	for _, call := range all[*trace.Dlsym](t) {
		if call.Pseudo == "RTLD_NEXT" && !x.wraps(call.Caller.Object, call.Symbol) {
			x.wrapped[call.Caller.Object] = append(x.wrapped[call.Caller.Object], call.Symbol)
		}
	}
	endings := slices.AppendSeq(slices.Collect(t.OfKind(trace.KindExec).All()), t.OfKind(trace.KindExit).All())
	slices.SortFunc(endings, func(a, b trace.Event) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, e := range endings {
		x.endings[e.PID] = append(x.endings[e.PID], e)
	}
	return x
}

func fileBy[K comparable, T trace.Data](t *trace.Trace, key func(T) K) map[K][]seen[T] {
	var filed groups[K, seen[T]]
	for e, data := range all[T](t) {
		filed.add(key(data), seen[T]{e, data})
	}
	return filed.of
}

// load gives an object's Load event, or an empty one.
func (x *index) load(id trace.ObjectID) *trace.Load {
	if load := x.t.LoadOf(id); load != nil {
		return load
	}
	return &trace.Load{Object: id, Path: x.t.Path(id)}
}

func (x *index) path(id trace.ObjectID) string {
	if file := x.t.Path(id); file != "" {
		return path.Clean(file)
	}
	return "an unknown object"
}

func (x *index) name(id trace.ObjectID) string { return path.Base(x.path(id)) }

func (x *index) folder(id trace.ObjectID) string { return path.Dir(x.path(id)) }

// called finds the object that a loader's complaint names. The loader names the
// program by argv[0], which may be anything.
func (x *index) called(s trace.State, name string) trace.ObjectID {
	if named := latest[*trace.Load](s).find(func(load *trace.Load) bool { return load.Called(name) }); named.data != nil {
		return named.data.Object
	}
	return s.Program()
}

// scope gives the look-up order of an object at an event.
func (x *index) scope(seq int, id trace.ObjectID) []trace.ObjectID {
	s := x.t.At(seq)
	changed := s.OfKind(trace.KindScope).Last()
	cached, ok := x.scopes[id]
	if !ok || cached.changed != changed {
		cached = scopeAt{changed, s.Scope(id)}
		x.scopes[id] = cached
	}
	return cached.members
}

// ending gives the exec or the exit that ends the program in which an event happened.
func (x *index) ending(e trace.Event) (trace.Event, bool) {
	if ended := x.t.At(e.Seq).Process().Ended; ended != trace.None {
		return x.t.Events()[ended], true
	}
	endings := x.endings[e.PID]
	i, _ := slices.BinarySearchFunc(endings, e.Seq+1, func(ending trace.Event, seq int) int { return cmp.Compare(ending.Seq, seq) })
	if i < len(endings) {
		return endings[i], true
	}
	return e, false
}

// end gives the last state of the program that an event belongs to.
func (x *index) end(e trace.Event) trace.State {
	switch ending, ends := x.ending(e); {
	case !ends:
		return x.t.At(x.t.Len()).For(e.PID)
	case ending.Data.Kind() == trace.KindExec:
		return x.t.At(ending.Seq - 1).For(e.PID)
	default:
		return x.t.At(ending.Seq)
	}
}

// replaced reports whether a process went on to another program after an event.
func (x *index) replaced(e trace.Event) bool {
	ending, ends := x.ending(e)
	return ends && ending.Data.Kind() == trace.KindExec
}

// programs gives the last state of each program, less the forks that neither loaded anything nor crashed.
func (x *index) programs() []trace.State {
	if x.ends == nil {
		x.ends = slices.DeleteFunc(x.t.Programs(), func(s trace.State) bool {
			return max(s.OfKind(trace.KindLoad).Last(), s.OfKind(trace.KindCrash).Last()) < s.Process().Started
		})
	}
	return x.ends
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

// loadingCall gives the dlopen during which an object was loaded, or an empty one.
func (x *index) loadingCall(id trace.ObjectID) *trace.Enter {
	var enter *trace.Enter
	if seq := x.t.LoadSeq(id); seq != trace.None {
		_, enter = enclosingCall(x.t.At(seq), seq)
	}
	return cmp.Or(enter, &trace.Enter{})
}
