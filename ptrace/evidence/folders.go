package evidence

import (
	"path"
	"slices"
	"strings"

	"ldtui/trace"
)

// The bounds on the search for a file that the loader did not find.
const (
	maxFolders = 400
	maxDepth   = 3
)

// filesAround gives the files with a matching name that a request might have meant,
// with those that the loader could reach first.
func (s *scene) filesAround(request trace.Request, by *object, how effort, match func(name string) bool) (found []trace.Place) {
	for _, at := range s.folders(request, by, how) {
		dir := at.Path
		for _, name := range s.disk.list(dir).files {
			if match(name) {
				at.Path = path.Join(dir, name)
				found = append(found, at)
			}
		}
	}
	var cached []trace.Place
	for entry := range s.search.Cache().All() {
		if entry.Suits(s.program.file.Target) && match(path.Base(entry.Path)) {
			searched := !strings.Contains(request.Name, "/") && !s.search.InhibitCache
			cached = append(cached, trace.Place{Path: entry.Path, Rule: trace.RuleCache, Searched: searched})
		}
	}
	if s.search.InhibitCache { // which explains more than a folder that was only guessed
		return append(cached, found...)
	}
	return append(found, cached...)
}

// folderList is a bounded list of distinct folders.
type folderList struct {
	places []trace.Place
	listed map[string]bool
}

func (l *folderList) add(at trace.Place) {
	if len(l.places) < maxFolders && !l.listed[at.Path] {
		l.listed[at.Path], l.places = true, append(l.places, at)
	}
}

// folders lists where to look for a library. The system's own folders are large,
// so the cache stands in for them unless the process has failed.
func (s *scene) folders(request trace.Request, by *object, how effort) []trace.Place {
	l := folderList{listed: map[string]bool{}}
	bare := request
	bare.Name = path.Base(request.Name)
	byPath := bare.Name != request.Name
	if byPath {
		for _, step := range s.steps(request, by) {
			l.add(trace.Place{Path: path.Dir(s.exec.Abs(step.File)), Searched: true})
		}
	}
	steps := s.steps(bare, by)
	for _, searched := range []bool{true, false} {
		for _, step := range steps {
			at := s.place(step)
			if step.Dir != "" && at.Searched == searched && (at.Rule != trace.RuleDefault || how == thorough || s.search.Musl) {
				at.Searched = searched && !byPath
				l.add(at)
			}
		}
	}
	for _, value := range s.libraryPaths {
		for _, dir := range s.search.SplitLibraryPath(value) {
			l.add(trace.Place{Path: s.exec.Abs(dir), Rule: trace.RuleLibraryPath})
		}
	}
	if how >= nearby {
		s.addNeighbours(&l, by)
	}
	if how == thorough {
		s.addInstalled(&l)
	}
	return l.places
}

// addNeighbours adds the folders in and below those that the program's own files are in.
func (s *scene) addNeighbours(l *folderList, by *object) {
	var level []string
	walked := map[string]bool{"/": true, "/usr": true}
	enter := func(dir string) {
		if !walked[dir] && !trace.IsSystemFile(dir) && len(level) < maxFolders {
			walked[dir], level = true, append(level, dir)
		}
	}
	if by != nil {
		enter(path.Dir(path.Clean(by.Path)))
	}
	for _, o := range s.objects {
		enter(path.Dir(path.Clean(o.Path)))
		for _, link := range o.Links {
			enter(path.Dir(link))
		}
	}
	enter(s.exec.Dir)
	for _, dir := range level {
		// These sit in a prefix, beside the folders that hold its libraries.
		if slices.Contains([]string{"bin", "sbin", "lib", "libs", "lib32", "lib64", "libexec"}, path.Base(dir)) {
			enter(path.Dir(dir))
		}
		enter(path.Join(dir, "../lib"))
	}
	for depth := 0; depth <= maxDepth && len(l.places) < maxFolders/2; depth++ {
		parents := level
		level = nil
		for _, dir := range parents[:min(len(parents), maxFolders/4)] {
			l.add(trace.Place{Path: dir})
			for _, sub := range s.disk.list(dir).folders {
				if sub == ".libs" || !strings.HasPrefix(sub, ".") {
					enter(path.Join(dir, sub))
				}
			}
		}
	}
}

// addInstalled adds the folders where libraries are often installed out of the loader's sight.
func (s *scene) addInstalled(l *folderList) {
	for _, dir := range []string{"/usr/local/lib", "/usr/local/lib64"} {
		at := trace.Place{Path: dir}
		if !s.search.Musl {
			at.Rule = trace.RuleCache
		}
		l.add(at)
	}
	for _, parent := range []string{"/opt", "/usr/local"} {
		for _, prefix := range s.disk.list(parent).folders {
			l.add(trace.Place{Path: path.Join(parent, prefix, "lib")})
			l.add(trace.Place{Path: path.Join(parent, prefix, "lib64")})
		}
	}
	s.addPrivatePrefixes(l, "/usr/lib", 2)
	for _, dir := range s.search.Defaults() {
		for _, sub := range s.disk.list(dir).folders {
			l.add(trace.Place{Path: path.Join(dir, sub)})
		}
	}
}

// addPrivatePrefixes adds the lib folders, and their subfolders, of the packages that keep a whole tree a few levels below dir.
func (s *scene) addPrivatePrefixes(l *folderList, dir string, levels int) {
	const maxAdded = 8 // a folder with more subfolders holds data
	for _, name := range s.disk.list(dir).folders {
		lib := path.Join(dir, name, "lib")
		if s.disk.stat(lib) != nil {
			l.add(trace.Place{Path: lib})
			if subs := s.disk.list(lib).folders; len(subs) <= maxAdded {
				for _, sub := range subs {
					l.add(trace.Place{Path: path.Join(lib, sub)})
				}
			}
		} else if levels > 1 && !slices.Contains(s.search.Defaults(), path.Join(dir, name)) {
			s.addPrivatePrefixes(l, path.Join(dir, name), levels-1)
		}
	}
}
