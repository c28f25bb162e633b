package evidence

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/trace"
)

// The bounds on the evidence for one failed request.
const (
	maxNear      = 4
	maxOpened    = 32   // files opened to see whether they are near misses
	maxPredicted = 1024 // libraries followed past the one that was missing
	maxAlsoUnmet = 24
)

// endRequest deals with a request that the loader gave up on without a word.
func (g *Gatherer) endRequest(p *process, th *thread) {
	if th.request != nil {
		g.failedRequest(p, th, nearby)
	}
}

func (g *Gatherer) failedRequest(p *process, th *thread, now effort) {
	request, attempts := *th.request, th.attempts
	// The working directory may have changed, so a path is taken as the loader tried it.
	resolved := request
	if strings.Contains(request.Name, "/") {
		resolved.Name = cmp.Or(th.lastPath, request.Name)
	}
	th.finish()
	if request.Reason == trace.ReasonPreload {
		now = nearby // the process goes on without it
	}
	key := failure{what: "request for " + request.Name}
	for _, try := range attempts {
		key.what += " " + try.Path + try.Detail
	}
	for _, o := range slices.Concat(th.undone, p.objects) {
		if o.Object == request.By {
			key.by = o.Path
		}
	}
	g.dig(p, th, key, now, func(s *scene, how effort) (found []trace.Data) {
		for _, try := range attempts {
			if bad := s.disk.flaw(try.Path, s.search.Loader); bad != nil {
				found = append(found, bad)
			}
		}
		unmet := s.unmet(resolved, s.byID[request.By], attempts, how)
		unmet.Name = request.Name
		if request.Reason == trace.ReasonPreload {
			if whole := s.unsplit(request.Name); whole != nil {
				unmet.Near = whole
			}
		}
		found = append(found, unmet)
		if request.Reason == trace.ReasonNeeded && !s.search.Musl {
			found = append(found, s.alsoUnmet(request.Name, min(how, nearby))...)
		}
		return found
	})
}

// unmet finds the files that came close to a request, less those that the loader opened.
func (s *scene) unmet(request trace.Request, by *object, opened []*trace.Search, how effort) *trace.Unmet {
	wanted := path.Base(request.Name)
	var near []trace.NearMiss
	for _, at := range s.filesAround(request, by, how, func(name string) bool { return likeness(wanted, name) != "" }) {
		near = append(near, trace.NearMiss{Place: at, Likeness: likeness(wanted, path.Base(at.Path))})
	}
	slices.SortStableFunc(near, closerFirst)

	unmet := &trace.Unmet{Name: request.Name, By: request.By}
	var known fileSet
	for _, miss := range near[:min(len(near), maxOpened)] {
		miss.Place.Path = strings.Clone(miss.Place.Path)
		info := s.disk.stat(miss.Place.Path)
		if info == nil && miss.Likeness == trace.SameName {
			miss.Target = s.disk.linkTarget(miss.Place.Path)
			if miss.Target != "" {
				miss.Likeness = trace.DanglingLink
				unmet.Near = append(unmet.Near, miss)
			}
			continue
		}
		f := s.disk.library(miss.Place.Path, s.search.Loader)
		tried := slices.ContainsFunc(opened, func(try *trace.Search) bool { return path.Clean(try.Path) == miss.Place.Path })
		if f == nil || !known.add(info) || tried {
			continue
		}
		if !s.search.Musl && trace.IsCLibrary(miss.Place.Path) && len(f.DefinedVersions()) == 0 {
			continue // musl's, which must not join glibc in a process
		}
		if miss.Likeness == trace.OtherName && likeness(wanted, f.Soname()) == trace.OtherVersion {
			miss.Likeness, miss.Place.Path = trace.OtherVersion, s.disk.bySoname(miss.Place.Path, f)
		}
		unmet.Near = append(unmet.Near, miss)
	}
	slices.SortStableFunc(unmet.Near, closerFirst)
	unmet.Near = unmet.Near[:min(len(unmet.Near), maxNear)]
	return unmet
}

func closerFirst(a, b trace.NearMiss) int {
	order := func(miss trace.NearMiss) int {
		if miss.Likeness == trace.DanglingLink && miss.Place.Searched {
			return -1
		}
		likenesses := []trace.Likeness{trace.SameName, trace.OtherName, trace.OtherSpelling, trace.DanglingLink, trace.OtherVersion}
		return slices.Index(likenesses, miss.Likeness)
	}
	// Of one file's names, the soname is the best to show.
	linkerName := func(miss trace.NearMiss) int {
		return len(miss.Place.Path) - len(strings.TrimSuffix(miss.Place.Path, ".so"))
	}
	return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(linkerName(a), linkerName(b)))
}

// likeness is empty for a name that is nothing like the one wanted.
func likeness(wanted, name string) trace.Likeness {
	if name == wanted {
		return trace.SameName
	}
	if !isLibraryName(name) {
		return ""
	}
	wantedStem, wantedVersion := trace.SplitLibraryName(strings.TrimSpace(wanted))
	stem, version := trace.SplitLibraryName(name)
	if !strings.EqualFold(strings.TrimPrefix(stem, "lib"), strings.TrimPrefix(wantedStem, "lib")) {
		return ""
	}
	extends := func(long, short string) bool { return short == "" || strings.HasPrefix(long+".", short+".") }
	switch {
	case !extends(version, wantedVersion) && !extends(wantedVersion, version):
		return trace.OtherVersion
	case stem != wantedStem || version == wantedVersion || wanted != strings.TrimSpace(wanted):
		return trace.OtherSpelling
	}
	return trace.OtherName
}

// unsplit finds the file whose path LD_PRELOAD cut in pieces, one of them being entry.
func (s *scene) unsplit(entry string) []trace.NearMiss {
	const maxPieces = 64
	value := s.search.Preload
	edges := []int{-1}
	for i := range len(value) {
		if (value[i] == ' ' || value[i] == ':') && len(edges) < maxPieces {
			edges = append(edges, i)
		}
	}
	edges = append(edges, len(value))
	for i, from := range edges {
		for _, to := range edges[min(i+2, len(edges)):] {
			whole := value[from+1 : to]
			unquoted := s.exec.Abs(strings.NewReplacer(`\ `, " ", `"`, "", "'", "").Replace(whole))
			if info := s.disk.stat(unquoted); strings.Contains(whole, entry) && info != nil && !info.IsDir() {
				return []trace.NearMiss{{Place: trace.Place{Path: unquoted}, Likeness: trace.Unsplit}}
			}
		}
	}
	return nil
}

// alsoUnmet carries on the search where the loader stopped, to find what else is missing.
func (s *scene) alsoUnmet(first string, how effort) (found []trace.Data) {
	settled := map[string]bool{first: true}
	for _, o := range s.objects {
		settled[o.Soname], settled[o.Name] = true, true
	}
	queue := slices.Clone(s.objects)
	for i := 0; i < min(len(queue), maxPredicted) && len(found) < maxAlsoUnmet; i++ {
		by := queue[i]
		for _, name := range by.Needed {
			if settled[name] {
				continue
			}
			settled[name] = true
			request := trace.Request{Name: name, By: by.Object, Reason: trace.ReasonNeeded}
			if library := s.predict(name, by); library != nil {
				queue = append(queue, library)
			} else {
				unmet := s.unmet(request, by, nil, how)
				unmet.Inferred = true
				found = append(found, unmet)
			}
		}
	}
	return found
}

// predict gives the library that a request would get, or nil. Never having been
// loaded, it goes by the ID of the object that led to it.
func (s *scene) predict(name string, by *object) *object {
	found := s.search.Find(search.Request{Name: name, By: by.search}, s)
	if found.File == nil {
		return nil
	}
	at := s.exec.Abs(found.Path)
	return &object{
		Load:   &trace.Load{Object: by.Object, Path: at, Needed: cloneAll(found.File.Needed())},
		search: search.NewObject(int(by.Object), at, found.File, by.search),
	}
}

// Open and Mode make a scene a [search.Disk].
func (s *scene) Open(_ search.Step, name string) (*elf.File, error) {
	return s.disk.open(s.exec.Abs(name))
}

func (s *scene) Mode(_ search.Step, name string) fs.FileMode {
	if info := s.disk.stat(s.exec.Abs(name)); info != nil {
		return info.Mode()
	}
	return 0
}
