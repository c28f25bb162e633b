// Package evidence gathers from the disk, while a run is recorded, whatever an
// explanation of it will need. What it finds becomes events, so that the trace
// is enough when the files are gone.
//
// A healthy run pays only for an index of exported symbols and a few stat calls.
// The digging starts at a failure, is bounded, and is not repeated.
package evidence

import (
	"io/fs"
	"reflect"
	"slices"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/trace"
)

// Gatherer follows the events of one run. It is not safe for concurrent use.
type Gatherer struct {
	processes  map[int]*process
	files      map[*elf.File]*file
	filesInUse int // when the idle ones were last dropped
	exports    exports
	host       *disk // the files as ldtui sees them
	compared   map[comparison]bool
	dug        map[failure]bool
	// libraryPaths are the values that LD_LIBRARY_PATH has had in the run.
	libraryPaths []string
	variables    variables

	// What the run has spent of its budgets.
	thoroughDigs, literalSearches, digests int
	codeScanned                            uint64

	installations []trace.Data // for the event in hand, to follow the rest
	found         []trace.Data // for the event in hand
}

// New returns a Gatherer for a run that is about to start.
func New() *Gatherer {
	return &Gatherer{
		processes: map[int]*process{},
		files:     map[*elf.File]*file{},
		exports:   exports{groups: map[string]*group{}},
		variables: variables{holders: map[variable][]*file{}, vague: map[string]bool{}, pairs: map[[2]*file][]string{}},
		host:      newDisk(""),
		compared:  map[comparison]bool{},
		dug:       map[failure]bool{},
	}
}

// Event is a trace event, with what it takes to see the files as its process does.
type Event struct {
	trace.Event
	Stat fs.FileInfo // of a Load: its file, as the loader opened it
	File *elf.File   // of a Load; nil if it is unreadable
	Root search.Root // of an Exec in a chroot or another mount namespace
}

// Pass takes the run's next event, and hands on that event and then its evidence.
func (g *Gatherer) Pass(e Event, next func(trace.Event)) {
	next(e.Event)
	switch e.Data.(type) {
	case *trace.Bind, *trace.Batch, *trace.Repeat, *trace.Mmap, *trace.Mprotect, *trace.Munmap, *trace.Routine, *trace.Return:
		return
	}
	g.found, g.installations = nil, nil
	// A file that shrinks under its mapping costs only the rest of this event's evidence.
	p := g.process(e.PID)
	_ = elf.Guard(func() { g.observe(p, e) })
	p.disk.closeFiles()
	g.placeFiles(p)
	for _, e.Data = range append(g.found, g.installations...) {
		next(e.Event)
	}
}

func (g *Gatherer) observe(p *process, e Event) {
	switch d := e.Data.(type) {
	case *trace.Exec:
		*p = process{linkMap: newLinkMap(d), disk: g.host}
		if e.Root != "" {
			p.disk = newDisk(e.Root)
		}
	case *trace.Fork:
		g.processes[d.Child] = p.fork(d.SharesMemory)
	case *trace.Request:
		g.endRequest(p, p.thread(e.TID))
		p.thread(e.TID).request = d
	case *trace.Search:
		p.thread(e.TID).tried(d)
	case *trace.Load:
		g.load(p, p.thread(e.TID), d, e.File, e.Stat)
	case *trace.Reuse:
		g.reuse(p, p.thread(e.TID), d)
	case *trace.Scope:
		p.setScope(d)
	case *trace.Relocate:
		g.endRequest(p, p.thread(e.TID))
		g.unusedLibraries(p, p.byID[d.Object])
	case *trace.Unload:
		p.unload(p.thread(e.TID), d.Object)
	case *trace.Message:
		g.complaint(p, p.thread(e.TID), d.Text, thorough)
	case *trace.Enter:
		p.enterCall(e.TID)
	case *trace.Dlopen:
		if d.Error != "" {
			g.noteLibraryPath(d.LibraryPath)
			g.complaint(p, p.thread(e.TID), d.Error, p.effortFor(d))
			p.noteMiss(d.Name, d.Caller, d.Stack)
		}
		g.replacedFile(p, d)
		p.leaveCall(e.TID)
	case *trace.Dlclose:
		p.leaveCall(e.TID)
	case *trace.Dlsym:
		if d.Error != "" {
			g.failedDlsym(p, d)
			p.noteMiss(d.Symbol, d.Caller, d.Stack)
		}
	case *trace.ExecFailed:
		g.failedExec(p, d)
	case *trace.Crash:
		g.damagedFiles(p, p.thread(e.TID))
	case *trace.Exit:
		g.endRequest(p, p.thread(e.TID))
		g.exit(p, d)
		delete(g.processes, e.PID)
	case *trace.Detach:
		g.untraced(p)
		delete(g.processes, e.PID)
	}
}

func (g *Gatherer) emit(found ...trace.Data) { g.found = append(g.found, found...) }

// effort is how far to dig.
type effort int

const (
	glance   effort = iota // at the folders that the loader knows: a probe by a system library
	nearby                 // and at those around the program and its libraries
	thorough               // and at the whole system: the process has failed
)

// The bounds on digging.
const (
	maxDigs     = 256 // distinct failures in a run, short of fatal ones
	maxThorough = 64  // thorough digs in a run
	maxDeferred = 4   // failures that get a second look when their process fails
)

// failure identifies a fault that may repeat.
type failure struct{ what, by, libraryPath string }

// dig gathers a failure's evidence, unless that has been done. If the process
// goes on to fail, it digs again thoroughly.
func (g *Gatherer) dig(p *process, th *thread, key failure, now effort, gather func(*scene, effort) []trace.Data) {
	key.libraryPath = p.search.LibraryPath
	if g.dug[key] || p.program == nil {
		return
	}
	s := g.scene(p, th.undone)
	var first []trace.Data
	if len(g.dug) < maxDigs || now == thorough && len(g.dug) < 2*maxDigs {
		g.dug[key], first = true, gather(s, g.afford(now))
		g.emit(first...)
	}
	if now < thorough {
		p.deferred = appendLatest(p.deferred, maxDeferred, func() {
			if g.afford(thorough) < thorough {
				return
			}
			s.revisit(func() {
				g.emit(slices.DeleteFunc(gather(s, thorough), func(again trace.Data) bool {
					return slices.ContainsFunc(first, func(told trace.Data) bool { return reflect.DeepEqual(told, again) })
				})...)
			})
		})
	}
}

// afford gives the effort that the run's budget still allows.
func (g *Gatherer) afford(wanted effort) effort {
	if wanted == thorough {
		g.thoroughDigs++
		if g.thoroughDigs > maxThorough {
			return nearby
		}
	}
	return wanted
}

func (g *Gatherer) exit(p *process, exit *trace.Exit) {
	if exit.Status == 0 {
		return
	}
	g.failedEnv(p)
	for _, again := range p.deferred {
		again()
	}
	g.literals(p)
	g.splitAddresses(p)
}

// complaint digs into an error that the loader printed or dlopen returned.
func (g *Gatherer) complaint(p *process, th *thread, text string, now effort) {
	if th.request != nil {
		g.failedRequest(p, th, now)
		return
	}
	switch c := trace.ParseComplaint(text); c.Topic {
	case trace.AboutSymbol:
		g.undefinedSymbols(p, th, c, max(now, nearby))
	case trace.AboutVersion, trace.AboutNoVersions:
		g.missingVersions(p, th, c)
	default:
	}
}

// appendLatest appends to a list that keeps only its last few items.
func appendLatest[T any](list []T, limit int, item T) []T {
	return append(list[max(0, len(list)+1-limit):], item)
}
