package trace

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// Filter selects the events that meet all of its parts. An empty part allows all.
type Filter struct {
	Kinds []Kind
	PIDs  []int
	// Objects are paths, file names, sonames or names without ".so…", or globs of
	// them. They select whatever names such an object, and the searches for one.
	Objects []string
}

// Select yields the events that pass a filter.
func (t *Trace) Select(f Filter) iter.Seq[Event] {
	objects := map[ObjectID]bool{}
	for id, o := range t.objects {
		load := t.LoadOf(id)
		objects[id] = f.names(o.path) || load != nil && (f.names(load.Soname) || f.names(load.Name) || slices.ContainsFunc(load.Links, f.names))
	}
	chosen := func(id ObjectID) bool { return objects[id] }
	return func(yield func(Event) bool) {
		for _, e := range t.events {
			passes := (len(f.Kinds) == 0 || slices.Contains(f.Kinds, e.Data.Kind())) &&
				(len(f.PIDs) == 0 || slices.Contains(f.PIDs, e.PID)) &&
				(len(f.Objects) == 0 || Concerns(e.Data, chosen) || f.names(askedFor(e.Data)))
			if passes && !yield(e) {
				return
			}
		}
	}
}

func (f Filter) names(file string) bool {
	return file != "" && slices.ContainsFunc(f.Objects, func(pattern string) bool {
		base := path.Base(file)
		stem, _, _ := strings.Cut(base, ".so")
		return slices.ContainsFunc([]string{file, base, stem, stem + ".so"}, func(name string) bool {
			// A name such as "[vdso]" is also a glob, and a bad glob is still a name.
			matched, _ := path.Match(pattern, name)
			return matched || name == strings.TrimPrefix(pattern, "./")
		})
	})
}

// askedFor gives the library that an event names before it is, or ever becomes, an object.
func askedFor(data Data) string {
	switch d := data.(type) {
	case *Request:
		return d.Name
	case *Search:
		return d.Name
	case *Enter:
		return d.Name
	case *Dlopen:
		return d.Name
	case *Unmet:
		return d.Name
	}
	return ""
}
