package rtld

import (
	"sync"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/ptrace/machine"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
)

// sitesIn finds the sites of a loader or a C library, once for each file. It is safe
// from any goroutine.
func (w *watcher) sitesIn(arch *machine.Arch, file *binary) sites.Set {
	find, _ := w.siteFinders.LoadOrStore(file.id, sync.OnceValue(func() sites.Set {
		var set sites.Set
		switch flavorOf(file) {
		case trace.Glibc:
			set = sites.GlibcLoader(arch, file.File)
		case trace.Musl:
			set = sites.Musl(arch, file.File, !privileged())
		default:
			if isLibc(file.facts.Soname) {
				return sites.Libc(arch, file.File, !privileged(), w.Bind == "lazy")
			}
		}
		if !set.FollowsLoads() {
			return sites.AnyLoader(arch, file.File)
		}
		return set
	}))
	return find.(func() sites.Set)()
}

// foresee finds the sites that a program is likely to need, while it is being started.
func (w *watcher) foresee(path string) {
	_ = elf.Guard(func() {
		program, err := elf.Open(path)
		if err != nil || program.Target.Machine != elf.AMD64 {
			return
		}
		files := newFileCache()
		loader, err := files.read(fileSystem{}.open(program.Interpreter()))
		if err != nil {
			return
		}
		w.sitesIn(machine.AMD64, loader)
		for _, entry := range search.NewLoader("", program.Interpreter(), loader.File).Cached("libc.so.6") {
			if libc, err := files.read(fileSystem{}.open(entry.Path)); err == nil {
				w.sitesIn(machine.AMD64, libc)
			}
		}
	})
}
