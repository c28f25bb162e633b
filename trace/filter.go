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
	// Distinct lets a long file [SkipRepeats].
	Distinct bool
}

// Select yields the events that pass a filter, each with a trace that holds it. In a
// long file that is an excerpt, which lasts until the next event is asked for. It has
// the processes that are alive then, without their earlier eager bindings.
func (f *File) Select(filter Filter) iter.Seq2[*Trace, Event] {
	return func(yield func(*Trace, Event) bool) {
		objects := f.objectsNamed(filter)
		chosen := func(id ObjectID) bool { return objects[id] }
		for t, e := range f.stream(filter) {
			passes := filter.allowsKind(e.Data.Kind()) && filter.allowsPID(e.PID) &&
				(len(filter.Objects) == 0 || Concerns(WithoutStack(e.Data), chosen) || filter.names(askedFor(e.Data)))
			if passes && !yield(t, e) {
				return
			}
		}
	}
}

func (f Filter) allowsKind(k Kind) bool { return len(f.Kinds) == 0 || slices.Contains(f.Kinds, k) }
func (f Filter) allowsPID(pid int) bool { return len(f.PIDs) == 0 || slices.Contains(f.PIDs, pid) }

// objectsNamed finds the objects that a filter names. It takes a pass of its own, since
// an object can get another name long after its first event.
func (f *File) objectsNamed(filter Filter) map[ObjectID]bool {
	objects := map[ObjectID]bool{}
	if len(filter.Objects) == 0 {
		return objects
	}
	note := func(id ObjectID, names ...string) {
		if id != 0 && !objects[id] && slices.ContainsFunc(names, filter.names) {
			objects[id] = true
		}
	}
	for e := range f.entries(func(_ *lifetime, c class) bool { return c == classOrdinary }) {
		switch d := e.Data.(type) {
		case *Mmap:
			note(d.Object, d.Path)
		case *Load:
			note(d.Object, d.name(), d.Soname, d.Name)
			note(d.Object, d.Links...)
		case *Reuse:
			note(d.Object, d.Name)
		}
	}
	return objects
}

func (f Filter) names(file string) bool {
	return file != "" && slices.ContainsFunc(f.Objects, func(pattern string) bool {
		return slices.ContainsFunc(NamesOf(file), func(name string) bool {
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
