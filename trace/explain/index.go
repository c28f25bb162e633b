package explain

import (
	"cmp"
	"path"
	"slices"

	"ldtui/trace"
)

// index is all that findings and answers ask of a trace. Its own part is the evidence. The
// recorder gathers that once for a fault that repeats, so it is filed by name and not by process.
type index struct {
	*objects
	*ownership
	*lifetimes
	*phrases

	rivals    map[string][]seen[*trace.Rival]    // by the winner's path
	unmet     map[[2]string][]seen[*trace.Unmet] // by name and requester's path
	badFiles  map[string][]seen[*trace.BadFile]  // by path
	undefined map[lack][]seen[*trace.Undefined]
	literals  map[string][]seen[*trace.Literal] // by text
}

// lack is the path of an object that lacks symbols, or the symbol that a dlsym did not find.
type lack struct{ object, dlsym string }

func newIndex(t *trace.Trace) *index {
	o := newObjects(t)
	owners := newOwnership(o)
	return &index{
		objects: o, ownership: owners, lifetimes: newLifetimes(o), phrases: &phrases{owners},
		rivals:   fileBy(t, func(r *trace.Rival) string { return o.path(r.Object) }),
		unmet:    fileBy(t, func(u *trace.Unmet) [2]string { return [2]string{u.Name, o.path(u.By)} }),
		badFiles: fileBy(t, func(b *trace.BadFile) string { return b.Path }),
		literals: fileBy(t, func(l *trace.Literal) string { return l.Text }),
		undefined: fileBy(t, func(u *trace.Undefined) lack {
			if u.Dlsym && len(u.Symbols) > 0 {
				return lack{dlsym: u.Symbols[0].Symbol}
			}
			return lack{object: o.path(u.Object)}
		}),
	}
}

func fileBy[K comparable, T trace.Data](t *trace.Trace, key func(T) K) map[K][]seen[T] {
	var filed groups[K, seen[T]]
	for e, data := range all[T](t) {
		filed.add(key(data), seen[T]{e, data})
	}
	return filed.of
}

// nearMisses gives the files that came close to a request, and a fact for each.
func (x *index) nearMisses(request trace.Request, pid int) ([]trace.NearMiss, []Evidence) {
	if unmet := closest(x.unmet[[2]string{request.Name, x.path(request.By)}], pid); unmet.data != nil {
		return unmet.data.Near, describeMisses(unmet.Seq, unmet.data.Near)
	}
	return nil, nil
}

// unfitFile gives the last file of a request that the loader opened in vain.
func (x *index) unfitFile(lookup trace.Lookup) seen[*trace.BadFile] {
	for e, try := range newestFirst[*trace.Search](lookup.Attempts) {
		bad := x.badFiles[try.Path]
		switch {
		case path.Base(try.Path) == "ld.so.cache": // an earlier recorder took it for a candidate
		case bad != nil && try.Result != trace.ResultMissing:
			return bad[len(bad)-1]
		case try.Result == trace.ResultRejected:
			detail := cmp.Or(try.Detail, "no library for this process")
			return seen[*trace.BadFile]{e, &trace.BadFile{Path: try.Path, Flaw: trace.FlawFormat, Detail: detail}}
		case try.Result == trace.ResultFound:
			return unseen[*trace.BadFile]()
		}
	}
	return unseen[*trace.BadFile]()
}

// rivalsOf gives the copies that an object's file has beaten, with those of the object's own search first.
// Another program may have got the same file in another way, or on purpose.
func (x *index) rivalsOf(id trace.ObjectID) []seen[*trace.Rival] {
	rivals := x.rivals[x.path(id)]
	return append(slices.DeleteFunc(slices.Clone(rivals), func(r seen[*trace.Rival]) bool { return r.data.Object != id }), rivals...)
}
