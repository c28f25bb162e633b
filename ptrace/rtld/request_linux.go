package rtld

import (
	"path/filepath"
	"slices"
	"strings"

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
	request     *request
	file        *openFile
	unrelocated []trace.ObjectID
}

// request is the search that is under way.
type request struct {
	trace.Request
	matcher *search.Matcher
}

// openFile is a file that the loader has open.
type openFile struct {
	fd   int32
	path string

	// These are set for a library.
	request trace.Request
	binary  *binary
	links   []string
	linker  string
	object  *object // from its first mapping on
	failed  bool
}

// expectStartup queues the requests of a new program.
func (w *watcher) expectStartup(t *thread) {
	if t.loader == 0 {
		return
	}
	t.unrelocated = append(t.unrelocated, t.loader)
	program := t.byID[t.program]
	if program == nil {
		t.readLoaderOptions()
		return
	}
	t.expectPreloads()
	t.expectNeeded(program)
}

// readLoaderOptions takes in what steers the search when ld.so is run as a command.
func (t *thread) readLoaderOptions() {
	args := t.readList("cmdline")
	for i := 1; i+1 < len(args) && strings.HasPrefix(args[i], "--"); i++ {
		if option, value, joined := strings.Cut(args[i], "="); joined { // only musl takes this form
			args = slices.Replace(args, i, i+1, option, value)
		}
		switch args[i] {
		case "--library-path":
			t.search.LibraryPath = args[i+1]
		case "--preload":
			t.env = append(slices.Clip(t.env), "LD_PRELOAD="+lookupEnv(t.env, "LD_PRELOAD")+":"+args[i+1])
		case "--audit", "--argv0", "--inhibit-rpath", "--glibc-hwcaps-prepend", "--glibc-hwcaps-mask":
		default:
			continue // it takes no value
		}
		i++
	}
}

func (t *thread) expectPreloads() {
	for _, name := range t.search.SplitPreload(lookupEnv(t.env, "LD_PRELOAD")) {
		t.wanted = append(t.wanted, trace.Request{Name: name, By: t.program, Reason: trace.ReasonPreload})
	}
	for _, name := range t.search.PreloadFile() {
		t.wanted = append(t.wanted, trace.Request{Name: name, By: t.program, Reason: trace.ReasonPreloadFile})
	}
}

func (t *thread) expectNeeded(o *object) {
	t.unrelocated = append(t.unrelocated, o.Object)
	for _, name := range slices.Concat(o.Needed, cloneAll(o.file.Filtees())) {
		t.wanted = append(t.wanted, trace.Request{Name: name, By: o.Object, Reason: trace.ReasonNeeded})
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
func (w *watcher) takeRequest(t *thread, path string) (trace.Request, bool) {
	var passed []trace.Request
	for i, wanted := range t.wanted {
		o := t.named(t.namespace, wanted.Name)
		switch {
		case o != nil:
			w.emit(&trace.Reuse{Name: wanted.Name, By: wanted.By, Reason: wanted.Reason, Object: o.Object, Inferred: true})
		case path != "" && leadsTo(wanted.Name, path):
			t.wanted = t.wanted[i+1-len(passed):]
			copy(t.wanted, passed)
			return wanted, true
		case path != "":
			passed = append(passed, wanted)
		}
	}
	t.wanted = passed
	return trace.Request{}, false
}

// requestFor finds or begins the request that made the loader try a file. It
// returns nil for one of the loader's own files, such as its cache.
func (w *watcher) requestFor(t *thread, path string) *request {
	if t.request != nil && leadsTo(t.request.Name, path) {
		return t.request
	}
	base := filepath.Base(path)
	if path == "" || base == "ld.so.cache" || base == "ld.so.preload" || strings.HasPrefix(base, "ld-musl-") && strings.HasSuffix(base, ".path") {
		return nil
	}
	wanted, ok := w.takeRequest(t, path)
	switch {
	case ok:
	case t.program == 0:
		wanted = trace.Request{Name: path, Reason: trace.ReasonProgram}
	case strings.Contains(base, ".so"):
		wanted = trace.Request{Name: base, By: t.program, Reason: trace.ReasonNeeded, Inferred: true}
	default:
		return nil
	}
	query := search.Request{Name: wanted.Name, Dlopen: wanted.Reason == trace.ReasonDlopen}
	if by := t.byID[wanted.By]; by != nil {
		query.By = by.searcher
	}
	t.request = &request{wanted, t.search.Match(query)}
	w.emit(&wanted)
	return t.request
}
