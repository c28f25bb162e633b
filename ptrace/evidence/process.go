package evidence

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/trace"
)

// process is what the gatherer remembers of a traced process.
type process struct {
	*linkMap
	disk       *disk
	threads    map[int]*thread
	lastExec   *trace.ExecFailed
	deferred   []func()
	misses     []miss
	unreadable []string // the last few files that it loaded and ldtui could not read
}

const maxUnreadable = 8

// linkMap is a process's current program and its libraries.
type linkMap struct {
	exec     *trace.Exec
	search   search.Process
	program  *object
	objects  []*object // in the order of loading
	byID     map[trace.ObjectID]*object
	byFile   map[*file][]*object // more than one with dlmopen
	global   []trace.ObjectID    // the global scope, once the loader has made it
	prefixes []string            // the installations that are in the trace
}

// object is a loaded file. Forked processes share it.
type object struct {
	*trace.Load
	file    *file
	search  *search.Object
	rule    trace.Rule  // that found it
	own     bool        // the user's, as opposed to installed
	opened  bool        // a dlopen has returned it
	checked fs.FileInfo // its path, when a later dlopen last compared that
	needs   []*object
	told    map[*export]bool // its duplicate definitions that are in the trace
}

// file is what holds for an ELF file in every process.
type file struct {
	*elf.File
	stat        fs.FileInfo // when it was last loaded; nil for the system's
	shared      []*export   // its names that other files may have
	openAsked   int         // how many of the open groups it has been searched for
	usesChecked bool
	scanned     bool // for its variables
	variables   []variable
}

// thread is the loading that a thread is in the middle of.
type thread struct {
	request  *trace.Request
	attempts []*trace.Search // those of request that met a file
	lastPath string          // the last that it tried
	undone   []*object       // what a failing dlopen has unloaded again
	outer    *thread         // what a dl* call interrupted, as one from an interposed malloc can
}

func (g *Gatherer) process(pid int) *process {
	p := g.processes[pid]
	if p == nil {
		p = &process{linkMap: newLinkMap(&trace.Exec{}), disk: g.host}
		g.processes[pid] = p
	}
	return p
}

func newLinkMap(exec *trace.Exec) *linkMap {
	return &linkMap{
		exec: exec, search: search.Process{Loader: search.AbsentLoader(elf.Target{}, false), Secure: exec.Secure},
		byID: map[trace.ObjectID]*object{}, byFile: map[*file][]*object{},
	}
}

func (p *process) fork(sharesMemory bool) *process {
	child := &process{linkMap: p.linkMap, disk: p.disk}
	if !sharesMemory {
		lm := *p.linkMap
		lm.objects, lm.byID, lm.byFile = slices.Clone(lm.objects), maps.Clone(lm.byID), maps.Clone(lm.byFile)
		child.linkMap = &lm
	}
	return child
}

func (p *process) thread(tid int) *thread {
	if p.threads == nil {
		p.threads = map[int]*thread{}
	}
	if p.threads[tid] == nil {
		p.threads[tid] = &thread{}
	}
	return p.threads[tid]
}

func (p *process) enterCall(tid int) {
	th := p.thread(tid)
	*th = thread{outer: new(*th)}
}

func (p *process) leaveCall(tid int) {
	if outer := p.thread(tid).outer; outer != nil && (outer.request != nil || outer.outer != nil) {
		p.threads[tid] = outer
	} else {
		delete(p.threads, tid)
	}
}

func (th *thread) tried(try *trace.Search) {
	th.lastPath = try.Path
	if try.Result != trace.ResultMissing {
		th.attempts = append(th.attempts, try)
	}
}

// finish ends the thread's request, and gives the rule that met it.
func (th *thread) finish() (rule trace.Rule) {
	if n := len(th.attempts); n > 0 {
		rule = th.attempts[n-1].Rule
	}
	th.request, th.attempts, th.lastPath = nil, nil, ""
	return rule
}

func (g *Gatherer) chooseLoader(p *process, o *object) {
	if p.disk.loaders[o.file] == nil {
		p.disk.loaders[o.file] = search.NewLoader(p.disk.root, o.Path, o.file.File)
	}
	p.search.Loader = p.disk.loaders[o.file]
	p.search.Env = p.search.ReadEnv(p.exec.Env, p.exec.Options...)
	g.noteLibraryPath(p.search.LibraryPath)
	g.noteLibraryPath(p.search.ReadEnv(p.exec.Env).LibraryPath) // which an option may have replaced
}

func (g *Gatherer) noteLibraryPath(value string) {
	if value != "" && len(g.libraryPaths) < maxFolders && !slices.Contains(g.libraryPaths, value) {
		g.libraryPaths = append(g.libraryPaths, value)
	}
}

func (g *Gatherer) load(p *process, th *thread, d *trace.Load, loaded *elf.File, stat fs.FileInfo) {
	rule := th.finish()
	if d.Role == trace.RoleVDSO {
		return
	} else if loaded == nil {
		p.unreadable = appendLatest(p.unreadable, maxUnreadable, d.Path)
		return
	}
	o := &object{Load: d, file: g.files[loaded], rule: rule}
	known := o.file != nil
	if !known {
		g.dropIdleFiles()
		o.file = &file{File: loaded}
		g.files[loaded] = o.file
	}
	if !trace.IsSystemFile(d.Path) {
		o.file.stat = stat // a look at the path would come too late, as the program has run on
	}
	by, origin := p.byID[d.By], d.Path
	var neededBy *search.Object
	if by != nil && d.Reason == trace.ReasonNeeded {
		neededBy = by.search
		by.need(o)
	}
	if d.Role == trace.RoleProgram {
		origin = d.RealPath()
	}
	o.search = search.NewObject(int(d.Object), origin, loaded, neededBy)
	if d.Role == trace.RoleProgram {
		p.program, p.search.Program = o, o.search
	}
	if d.Role == trace.RoleLoader {
		g.chooseLoader(p, o)
	} else if len(p.objects) == 0 {
		p.search.Target = loaded.Target
	}
	earlier := p.objects
	p.objects, p.byID[d.Object] = append(p.objects, o), o
	p.byFile[o.file] = append(slices.Clip(p.byFile[o.file]), o)

	if !known {
		g.exports.add(o.file, earlier)
	}
	o.own = g.isOwn(p, d.Path) && g.isOwn(p, d.RealPath())
	g.duplicates(p, o)
	if o.own {
		g.twins(p, o)
	}
	g.compareCopies(p, o, trace.Request{Name: d.Name, By: d.By, Reason: d.Reason}, false)
}

func (g *Gatherer) reuse(p *process, th *thread, d *trace.Reuse) {
	if th.request != nil && th.request.Name != d.Name {
		g.endRequest(p, th)
	}
	th.finish()
	o, by := p.byID[d.Object], p.byID[d.By]
	if o == nil || by == nil {
		return
	}
	if d.Reason == trace.ReasonNeeded {
		by.need(o)
	}
	if by.RPath != "" || by.RunPath != "" || o.byPath() {
		g.compareCopies(p, o, trace.Request{Name: d.Name, By: d.By, Reason: d.Reason}, true)
	}
}

// byPath reports whether o was loaded without a search that other copies could have won.
func (o *object) byPath() bool { return strings.Contains(o.Name, "/") }

func (o *object) need(library *object) {
	if !slices.Contains(o.needs, library) {
		o.needs = append(o.needs, library)
	}
}

func (p *process) setScope(scope *trace.Scope) {
	if p.program != nil && scope.Owner == p.program.Object {
		p.global = scope.Members
	}
}

func (p *process) unload(th *thread, id trace.ObjectID) {
	o := p.byID[id]
	if o == nil {
		return
	}
	same := func(other *object) bool { return other == o }
	th.undone, p.objects = append(th.undone, o), slices.DeleteFunc(p.objects, same)
	delete(p.byID, id)
	p.byFile[o.file] = slices.DeleteFunc(slices.Clone(p.byFile[o.file]), same)
	if len(p.byFile[o.file]) == 0 {
		delete(p.byFile, o.file)
	}
}

// effortFor is how far to dig at once into a dlopen that failed.
func (p *process) effortFor(call *trace.Dlopen) effort {
	if caller := p.byID[call.Caller.Object]; call.Func == trace.InternalOpen || caller != nil && trace.IsSystemFile(caller.Path) {
		return glance
	}
	return nearby
}
