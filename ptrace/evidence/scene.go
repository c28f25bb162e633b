package evidence

import (
	"slices"

	"ldtui/elf"
	"ldtui/elf/scope"
	"ldtui/elf/search"
	"ldtui/trace"
)

// scene is a process as it stood at a failure, kept for digging into later.
type scene struct {
	*linkMap
	disk         *disk
	libraryPaths []string
}

// scene includes the objects that a failed dlopen has unloaded again.
func (g *Gatherer) scene(p *process, undone []*object) *scene {
	lm := *p.linkMap
	lm.objects, lm.byID = slices.Concat(p.objects, undone), map[trace.ObjectID]*object{}
	for _, o := range lm.objects {
		lm.byID[o.Object] = o
	}
	return &scene{linkMap: &lm, disk: p.disk, libraryPaths: g.libraryPaths}
}

// called finds the object that a complaint names. The loader names the program
// by argv[0], which may be anything.
func (s *scene) called(name string) *object {
	for _, o := range slices.Backward(s.objects) {
		if o.Called(name) {
			return o
		}
	}
	return s.program
}

// opener gives the object whose loading led to o.
func (s *scene) opener(o *object) *object {
	for o.Reason == trace.ReasonNeeded && o.By < o.Object && s.byID[o.By] != nil {
		o = s.byID[o.By]
	}
	return o
}

// scope gives the objects in which o's symbols are looked up.
func (s *scene) scope(o *object) []*object {
	roots := []*object{o, s.opener(o)}
	for _, other := range s.objects {
		if other.Namespace != o.Namespace {
			continue
		}
		if other.Reason != trace.ReasonDlopen && other.Reason != trace.ReasonNeeded || slices.Contains(s.global, other.Object) {
			roots = append(roots, other)
		}
	}
	return withNeeds(roots...)
}

// withNeeds gives some objects and all that they need, breadth first.
func withNeeds(roots ...*object) []*object {
	return scope.Order(roots, func(o *object) (needed, _ []*object) { return o.needs, nil })
}

// exports reports whether a file has the definition that a reference would get.
func (lm *linkMap) exports(f *file, symbol elf.Symbol) bool {
	_, ok := lm.search.Rules().Import(symbol.Name, symbol.Version).In(f.File)
	return ok
}

// provider gives the object of a scope in which a reference of by's finds its symbol, or nil.
func (lm *linkMap) provider(scope []*object, by *object, symbol elf.Symbol) *object {
	for _, o := range scope {
		if o != by && lm.exports(o.file, symbol) {
			return o
		}
	}
	return nil
}

// steps gives the places where the loader looks for a request, and those that it skips.
func (lm *linkMap) steps(request trace.Request, by *object) []search.Step {
	r := search.Request{Name: request.Name, Dlopen: request.Reason == trace.ReasonDlopen}
	if by != nil {
		r.By = by.search
	}
	return lm.search.Steps(r)
}

// place gives the folder of a step, or its file if it has no folder.
func (lm *linkMap) place(step search.Step) trace.Place {
	at := trace.Place{Path: lm.exec.Abs(step.Dir + step.File), Searched: step.Skipped == "", Rule: trace.Rule(step.Rule)}
	if step.Owner != nil {
		at.Owner = trace.ObjectID(step.Owner.ID)
	}
	return at
}
