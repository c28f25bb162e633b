package rtld

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ldtui/elf/search"
	"ldtui/ptrace"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
)

// announce reports an object, and hooks it if it is part of the C library or a sanitizer.
func (t *thread) announce(o *object) {
	sources := &Sources{File: o.file.File}
	if !trace.IsSystemFile(o.Path) && t.isFile(o.Path, o.file.id) {
		sources.Stat, _ = os.Stat(t.root.Path(o.Path))
	}
	t.enqueue(o.Load, sources)
	t.mapping = true
	if !o.Found {
		t.planter.hookLibrary(o)
	}
}

// planter puts hooks in the loader and the C library.
type planter struct{ *thread }

func (pl *planter) hookLibrary(o *object) {
	if o.Role == trace.RoleLibrary && pl.flavor == trace.Glibc && isLibc(o.Soname) {
		pl.plant(o)
	} else {
		pl.hookSanitizer(o)
	}
}

// hookSanitizer hooks the leak check of a program or library that has one.
func (pl *planter) hookSanitizer(o *object) {
	if !pl.hooked || o == nil || o.Role != trace.RoleProgram && o.Role != trace.RoleLibrary || !sites.MayBeSanitizer(o.file.File) {
		return
	}
	if o.file.hooks == nil {
		o.file.hooks = ptrace.NewHookSet(pl.space.Arch, sites.Sanitizer(pl.space.Arch, o.file.File).Hooks)
	}
	if err := pl.Process.Plant(o.file.hooks, o.Base, pl.Attached); err != nil {
		pl.gap("the leak check in "+o.Path+", which fails while it is traced", err.Error())
	}
	pl.reportRegions()
}

func isLibc(soname string) bool {
	return strings.HasPrefix(soname, "libc.so.") || strings.HasPrefix(soname, "libdl.so.") || isPthread(soname)
}

func isPthread(soname string) bool { return strings.HasPrefix(soname, "libpthread.so.") }

// hookLoader readies the process for hooks, plants the loader's, and reports
// what kind of loader it is.
func (pl *planter) hookLoader(stopped ptrace.Stopped) {
	loader := pl.byID[pl.loader]
	if loader == nil {
		event := &trace.Loader{Flavor: trace.Unknown, Hooks: "none"}
		if pl.byID[pl.program].file.Interpreter() == "" {
			event.Flavor = trace.Static
		}
		pl.emit(event)
		return
	}
	event := &trace.Loader{
		Flavor: pl.flavor, Version: loader.version(), Object: pl.loader, Hooks: "probes", DefaultDirs: pl.search.Defaults(),
	}
	if pl.Snapshot {
		event.Hooks = "none"
		pl.emit(event)
		return
	}
	err := stopped.Equip(pl.scratch())
	pl.reportRegions()
	switch {
	case err != nil && pl.Attached:
		event.Hooks = "none"
		pl.emit(event)
		pl.gap("new events", "only traps could watch this process, and they would kill it if ldtui died: "+err.Error())
		return
	case err != nil:
		event.Hooks = "traps"
	}
	pl.emit(event)
	pl.hooked = true
	pl.plant(loader)
	pl.starting = pl.flavor == trace.Musl && !loader.Found
	if pl.starting {
		pl.setGate()
	}
}

// reportRegions reports what ldtui itself has mapped into the process.
func (pl *planter) reportRegions() {
	for _, r := range pl.space.NewRegions() {
		m := &trace.Mmap{Addr: r.Addr, Size: r.Size, Prot: trace.ProtRead | trace.ProtWrite, Label: "ldtui's ring", By: trace.ByLdtui}
		if r.Code {
			m.Prot, m.Label = trace.ProtRead|trace.ProtExec, "ldtui's probes"
		}
		pl.emit(m)
	}
}

// version is what the loader's file says or, before glibc 2.33, its real name.
func (o *object) version() string {
	if o.file.release == "" {
		o.file.release = strings.Clone(search.Version(o.file.File))
	}
	for _, path := range append([]string{o.Path}, o.Links...) {
		if release, ok := strings.CutPrefix(filepath.Base(path), "ld-2."); ok && o.file.release == "" {
			return "2." + strings.TrimSuffix(release, ".so")
		}
	}
	return o.file.release
}

// plant hooks an object, finding the sites if it is the first of its file.
func (pl *planter) plant(o *object) {
	if !pl.hooked {
		return
	}
	hooks := pl.hooksIn(pl.space.Arch, o.file)
	for _, what := range o.file.sites.Missing {
		pl.gap(what, "ldtui does not recognise that code in "+o.Path)
	}
	if err := pl.Process.Plant(hooks, o.Base, pl.Attached); err != nil {
		pl.gap("what happens in "+o.Path, err.Error())
	} else if pl.Attached && len(hooks.Unprobed()) > 0 {
		pl.gap("some of what happens in "+o.Path, "only traps fit there, and they would kill the process if ldtui died")
	}
	pl.reportRegions()
}

// scratch finds executable bytes that the program does not use: those between
// the end of a segment and the end of its page. The loader's come first, being
// nearest to the hooks.
func (im *image) scratch() uint64 {
	const align = 16
	for _, o := range slices.Concat([]*object{im.byID[im.loader]}, im.byAddr) {
		for _, s := range o.Segments {
			start := (s.Addr + s.Size + align - 1) &^ (align - 1)
			if s.Prot&trace.ProtExec != 0 && o.Role != trace.RoleVDSO && start+ptrace.ScratchSize <= pageUp(s.Addr+s.Size) {
				return start
			}
		}
	}
	return 0
}
