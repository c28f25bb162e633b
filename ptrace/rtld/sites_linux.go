package rtld

import (
	"sync"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
)

// hookFinder gives the hooks of a loader or a C library, on any goroutine. Only its
// first call has to search.
type hookFinder func() (sites.Set, *ptrace.HookSet)

func (o *Options) hookFinder(arch *machine.Arch, file *binary) hookFinder {
	if file.findHooks == nil {
		file.findHooks = sync.OnceValues(func() (sites.Set, *ptrace.HookSet) {
			found := o.sitesIn(arch, file)
			return found, ptrace.NewHookSet(arch, found.Hooks)
		})
	}
	return file.findHooks
}

func (o *Options) sitesIn(arch *machine.Arch, file *binary) (set sites.Set) {
	switch flavorOf(file) {
	case trace.Glibc:
		set = sites.GlibcLoader(arch, file.File)
	case trace.Musl:
		set = sites.Musl(arch, file.File, o.GuardExec)
	default:
		if isLibc(file.facts.Soname) {
			return sites.Libc(arch, file.File, o.GuardExec, o.Bind == "lazy")
		}
	}
	if !set.FollowsLoads() {
		return sites.AnyLoader(arch, file.File)
	}
	return set
}

// Prefetch works ahead while a program is being started: it reads the files that are
// likely to need hooks, and goes on to find those.
func (w *Watcher) Prefetch(program string) {
	files, read := w.run.files, make(chan struct{})
	files.prefetched = read
	go func() {
		var finders []hookFinder
		_ = elf.Guard(func() {
			for _, file := range files.likelyHooked(program) {
				finders = append(finders, w.run.hookFinder(machine.AMD64, file))
			}
		})
		close(read)
		for _, find := range finders {
			_ = elf.Guard(func() { find() })
		}
	}()
}

func (c *fileCache) awaitPrefetch() {
	if c.prefetched != nil {
		<-c.prefetched
	}
}

// likelyHooked reads an x86-64 program's loader and the system's C library.
func (c *fileCache) likelyHooked(path string) []*binary {
	program, err := c.readPath(path)
	if err != nil || program.Target.Machine != elf.AMD64 {
		return nil
	}
	loader, err := c.readPath(program.Interpreter())
	if err != nil || loader.Target != program.Target {
		return nil
	}
	files := []*binary{loader}
	for _, entry := range loader.searchModel("", program.Interpreter()).Cached("libc.so.6") {
		if libc, err := c.readPath(entry.Path); err == nil && libc.Target == program.Target {
			files = append(files, libc)
		}
	}
	return files
}
