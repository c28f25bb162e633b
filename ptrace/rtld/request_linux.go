package rtld

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ldtui/elf/scope"
	"ldtui/elf/search"
	"ldtui/trace"
)

// The loader does not say whose request it is serving. But it serves them in a
// fixed order: the preloads or the name given to dlopen, and then each new
// object's DT_NEEDED, breadth first. So every file that it tries is put down to
// the first waiting request that fits, and the requests before that one were
// met by objects already loaded.

// loading is a thread's part in loading libraries.
type loading struct {
	namespace   int
	wanted      []trace.Request
	filters     bool // some of the objects are filters
	request     *request
	file        *openFile
	unrelocated []trace.ObjectID
}

// request is the search that is under way.
type request struct {
	trace.Request
	matcher        *search.Matcher
	file           string // that --use gives it
	began, lastTry mark
}

// openFile is a file that the loader has open.
type openFile struct {
	fd   int32
	path string

	// These are set for a library.
	request  trace.Request
	binary   *binary
	links    []string
	linker   string
	object   *object // from its first mapping on
	failed   bool
	searched time.Duration
	found    mark
}

// expectStartup queues the requests of a new program.
func (mp *mapper) expectStartup() {
	if mp.loader == 0 {
		return
	}
	mp.unrelocated = append(mp.unrelocated, mp.loader)
	program := mp.byID[mp.program]
	if program == nil {
		return
	}
	mp.expectPreloads()
	mp.expectNeeded(program)
}

func (mp *mapper) expectPreloads() {
	for _, name := range mp.search.Preloads() {
		mp.wanted = append(mp.wanted, trace.Request{Name: name, By: mp.program, Reason: trace.ReasonPreload})
	}
	for _, name := range mp.search.PreloadFile() {
		mp.wanted = append(mp.wanted, trace.Request{Name: name, By: mp.program, Reason: trace.ReasonPreloadFile})
	}
}

func (mp *mapper) expectNeeded(o *object) {
	mp.unrelocated = append(mp.unrelocated, o.Object)
	for _, name := range slices.Concat(o.Needed, o.Filtees) {
		mp.wanted = append(mp.wanted, trace.Request{Name: name, By: o.Object, Reason: trace.ReasonNeeded})
	}
	mp.filters = mp.filters || o.Filtees != nil
	if mp.filters { // a filtee's requests jump the queue
		turn := map[trace.ObjectID]int{}
		scope.Order(mp.roots(mp.rootOf(o)), func(id trace.ObjectID) (needed, filtees []trace.ObjectID) {
			turn[id] = len(turn)
			return mp.dependencies(id)
		})
		slices.SortStableFunc(mp.wanted, func(a, b trace.Request) int { return turn[a.By] - turn[b.By] })
	}
}

// leadsTo reports whether a request for name can make the loader try path.
func leadsTo(name, path string) bool {
	if strings.Contains(name, "/") && !strings.Contains(name, "$") {
		return name == path
	}
	base := filepath.Base(name)
	return base == filepath.Base(path) || strings.Contains(base, "$")
}

// takeRequest removes the request that leads to path from the queue, and reports
// those before it that needed no search. An empty path takes them all.
func (mp *mapper) takeRequest(path string) (trace.Request, bool) {
	var passed []trace.Request
	for i, wanted := range mp.wanted {
		o := mp.named(mp.namespace, wanted.Name)
		// Another namespace has to find the loader's file before it shares the loader.
		switch searches := path != "" && leadsTo(wanted.Name, path); {
		case o != nil && (o.Namespace == mp.namespace || !searches):
			mp.emit(&trace.Reuse{Name: wanted.Name, By: wanted.By, Reason: wanted.Reason, Object: o.Object, Inferred: true})
		case searches:
			mp.wanted = mp.wanted[i+1-len(passed):]
			copy(mp.wanted, passed)
			return wanted, true
		case path != "":
			passed = append(passed, wanted)
		}
	}
	mp.wanted = passed
	return trace.Request{}, false
}

// requestFor finds or begins the request that made the loader try a file. It
// returns nil for one of the loader's own files, such as its cache.
func (mp *mapper) requestFor(path string) *request {
	if mp.request != nil && mp.request.Name != path && mp.search.Reads(path) {
		return nil // a name with a $ could lead anywhere else
	}
	if mp.request != nil && (leadsTo(mp.request.Name, path) || path != "" && path == mp.request.file) {
		return mp.request
	}
	base := filepath.Base(path)
	if path == "" || mp.search.Reads(path) {
		return nil
	}
	wanted, ok := mp.takeRequest(path)
	switch {
	case ok:
	case mp.program == 0:
		wanted = trace.Request{Name: path, Reason: trace.ReasonProgram}
	case strings.Contains(base, ".so"):
		wanted = trace.Request{Name: base, By: mp.program, Reason: trace.ReasonNeeded, Inferred: true}
	default:
		return nil
	}
	query := search.Request{Name: wanted.Name, Dlopen: wanted.Reason == trace.ReasonDlopen}
	if by := mp.byID[wanted.By]; by != nil {
		query.By = by.searcher
	}
	mp.request = &request{Request: wanted, matcher: mp.search.Match(query), began: mp.lastHit, lastTry: mp.lastHit}
	mp.emit(&wanted)
	return mp.request
}
