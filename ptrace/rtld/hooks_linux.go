package rtld

import (
	"path/filepath"
	"slices"
	"strings"

	"ldtui/elf/search"
	"ldtui/ptrace"
	"ldtui/trace"
)

// announce reports an object, and hooks it if it is part of the C library.
func (w *watcher) announce(t *thread, o *object) {
	w.enqueue(o.Load, queued{file: o.file.File})
	w.mapping = true
	w.noteLeakCheck(t, o)
	if o.Role == trace.RoleLibrary && !o.Found {
		w.hookLibrary(t, o)
	}
}

func (w *watcher) hookLibrary(t *thread, o *object) {
	if t.flavor == trace.Glibc && isLibc(o.Soname) {
		w.plant(t, o)
	}
}

func isLibc(soname string) bool {
	return strings.HasPrefix(soname, "libc.so.") || strings.HasPrefix(soname, "libdl.so.")
}

// hookLoader readies the process for hooks, plants the loader's, and reports
// what kind of loader it is.
func (w *watcher) hookLoader(t *thread, stopped ptrace.Stopped) {
	loader := t.byID[t.loader]
	if loader == nil {
		event := &trace.Loader{Flavor: trace.Unknown, Hooks: "none"}
		if t.byID[t.program].file.Interpreter() == "" {
			event.Flavor = trace.Static
		}
		w.emit(event)
		return
	}
	event := &trace.Loader{Flavor: t.flavor, Version: loader.version(), Object: t.loader, Hooks: "probes", DefaultDirs: t.search.Defaults()}
	regions, err := stopped.Equip(t.scratch())
	for _, r := range regions {
		m := &trace.Mmap{Addr: r.Addr, Size: r.Size, Prot: trace.ProtRead | trace.ProtWrite, Label: "ldtui's ring", By: trace.ByLdtui}
		if r.Code {
			m.Prot, m.Label = trace.ProtRead|trace.ProtExec, "ldtui's probes"
		}
		w.emit(m)
	}
	switch {
	case err != nil && w.attached:
		event.Hooks = "none"
		w.emit(event)
		w.gap("new events", "only traps could watch this process, and they would kill it if ldtui died: "+err.Error())
		return
	case err != nil:
		event.Hooks = "traps"
	}
	w.emit(event)
	t.hooked = true
	w.plant(t, loader)
	if t.starting = t.flavor == trace.Musl && !loader.Found; t.starting {
		t.setGate()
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
func (w *watcher) plant(t *thread, o *object) {
	if !t.hooked {
		return
	}
	found, hooks := w.hookFinder(t.space.Arch, o.file)()
	o.file.sites = found
	for _, what := range found.Missing {
		w.gap(what, "ldtui does not recognise that code in "+o.Path)
	}
	if err := t.Process.Plant(hooks, o.Base, w.attached); err != nil {
		w.gap("what happens in "+o.Path, err.Error())
	} else if w.attached && len(hooks.Unprobed()) > 0 {
		w.gap("some of what happens in "+o.Path, "only traps fit there, and they would kill the process if ldtui died")
	}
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
