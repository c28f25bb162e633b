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
		set = sites.Musl(arch, file.File, !privileged())
	default:
		if isLibc(file.facts.Soname) {
			return sites.Libc(arch, file.File, !privileged(), o.Bind == "lazy")
		}
	}
	if !set.FollowsLoads() {
		return sites.AnyLoader(arch, file.File)
	}
	return set
}

// foresee works ahead while a program is being started. It hands over a cache of the
// files that the program is likely to need, and goes on to find their hooks.
func (o *Options) foresee(path string, foreseen chan<- *fileCache) {
	files := newFileCache()
	var finders []hookFinder
	_ = elf.Guard(func() {
		for _, file := range files.likelyHooked(path) {
			finders = append(finders, o.hookFinder(machine.AMD64, file))
		}
	})
	foreseen <- files
	for _, find := range finders {
		_ = elf.Guard(func() { find() })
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
