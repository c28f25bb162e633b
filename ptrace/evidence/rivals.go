package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
)

// comparison is a request whose other candidates have been looked at.
type comparison struct {
	winner, by  *file
	libraryPath string
}

// compareCopies looks along the rest of the search path for the copies that o beat.
func (g *Gatherer) compareCopies(p *process, o *object, request trace.Request, reused bool) {
	by := p.byID[request.By]
	ordinary := o.rule == trace.RuleCache || o.rule == trace.RuleDefault
	if by == nil || request.Name == "" || strings.Contains(request.Name, "/") || trace.IsCLibrary(o.Path) && (ordinary || reused) {
		return
	}
	key := comparison{o.file, by.file, p.search.LibraryPath}
	if g.compared[key] || o.rule == trace.RuleOverride { // the user chose that one
		return
	}
	g.compared[key] = true

	var places []trace.Place
	for _, step := range p.steps(request, by) {
		at := p.place(step)
		switch {
		case reused && at.Owner != by.Object && !o.byPath():
		case at.Rule == trace.RuleDefault && !p.search.Musl: // the cache lists what is there
		case step.Dir != "":
			at.Path = path.Join(at.Path, request.Name)
			places = append(places, at)
		case step.File != "":
			places = append(places, at)
		}
	}
	for _, rival := range p.rivals(p.disk, o, request, places) {
		rival.Reused = reused
		g.emit(rival)
	}
}

// maxRivals is the most copies of one library that are recorded.
const maxRivals = 8

// rivals describes the files among places that o's process could have loaded instead.
func (lm *linkMap) rivals(d *disk, o *object, request trace.Request, places []trace.Place) []*trace.Rival {
	var found []*trace.Rival
	var known fileSet
	for _, at := range places {
		if at.Path == o.Path || len(found) == maxRivals {
			continue
		}
		info := d.stat(at.Path)
		if info != nil && known == nil {
			known.add(d.stat(o.Path))
		}
		if !known.add(info) {
			continue
		}
		if f := d.library(at.Path, lm.search.Loader); f != nil {
			at.Path = strings.Clone(at.Path)
			found = append(found, &trace.Rival{
				Name: request.Name, By: request.By, Object: o.Object, Place: at,
				Same: o.file.SameBuild(f), BuildID: f.BuildID(), Defines: cloneAll(f.DefinedVersions()),
			})
		}
	}
	return found
}

// cloneAll copies strings out of a file's mapping.
func cloneAll(names []string) []string {
	var clones []string
	for _, name := range names {
		clones = append(clones, strings.Clone(name))
	}
	return clones
}

// otherCopies looks everywhere for the differing copies of a library that by needs.
func (s *scene) otherCopies(library, by *object, how effort) []*trace.Rival {
	request := trace.Request{Name: cmp.Or(library.Soname, path.Base(library.Path)), By: by.Object, Reason: trace.ReasonNeeded}
	places := s.filesAround(request, by, how, func(name string) bool { return name == request.Name })
	found := slices.DeleteFunc(s.rivals(s.disk, library, request, places), func(r *trace.Rival) bool { return r.Same })
	for _, rival := range found {
		rival.Reused = library.By != by.Object
	}
	return found
}

// missingVersions gathers the symbols that need the versions a library lacks, and
// its other copies.
func (g *Gatherer) missingVersions(p *process, th *thread, c trace.Complaint) {
	g.dig(p, th, failure{what: "versions of " + c.File, by: c.Other}, thorough, func(s *scene, how effort) (found []trace.Data) {
		library, by := s.called(c.File), s.called(c.Other)
		lacking := &trace.Undefined{Object: by.Object}
		for symbol := range by.file.Imports() {
			required := slices.ContainsFunc(by.Requires, func(need trace.VersionNeed) bool {
				return library.AnswersTo(need.Library) && slices.Contains(need.Versions, symbol.Version)
			})
			if required && !slices.Contains(library.Defines, symbol.Version) {
				addMissing(lacking, symbol)
			}
		}
		if len(lacking.Symbols) > 0 {
			found = append(found, lacking)
		}
		for _, rival := range s.otherCopies(library, by, how) {
			found = append(found, rival)
		}
		return found
	})
}
