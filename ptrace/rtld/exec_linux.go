package rtld

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/ptrace"
	"ldtui/trace"
)

// The entries of the auxiliary vector that ldtui reads.
const (
	atBase     = 7
	atEntry    = 9
	atPlatform = 15
	atSecure   = 23
	atExecFn   = 31
	atVDSO     = 33
)

// loaderVariables are all that a trace keeps of the environment. A prefix would
// not do: other software has secrets that start with LD_.
var loaderVariables = []string{
	"GLIBC_TUNABLES", "LD_ASSUME_KERNEL", "LD_AUDIT", "LD_BIND_NOT", "LD_BIND_NOW", "LD_DEBUG", "LD_DEBUG_OUTPUT",
	"LD_DYNAMIC_WEAK", "LD_HWCAP_MASK", "LD_LIBRARY_PATH", "LD_ORIGIN_PATH", "LD_POINTER_GUARD", "LD_PREFER_MAP_32BIT_EXEC",
	"LD_PRELOAD", "LD_PROFILE", "LD_PROFILE_OUTPUT", "LD_SHOW_AUXV", "LD_TRACE_LOADED_OBJECTS", "LD_USE_LOAD_BIAS",
	"LD_VERBOSE", "LD_WARN",
}

func (w *watcher) exec(now time.Time, stopped ptrace.Stopped) {
	if w.images[stopped.Process] != nil {
		w.forgetThreads(stopped.Process)
		delete(w.images, stopped.Process)
	}
	t := w.enter(now, stopped.Thread)
	w.rootPath = ""
	if w.step != nil && w.step.thread != nil && w.step.thread.Process == t.Process {
		w.step.thread = t
	}
	mappings, ok := w.beginImage(t, stopped, false)
	if !ok {
		return
	}
	for _, m := range mappings {
		w.emit(t.describe(m, trace.ByKernel))
	}
	for _, id := range t.namespaces[0] {
		w.announce(t, t.byID[id])
	}
	w.hookLoader(t, stopped)
	w.expectStartup(t)
	if !t.hooked || t.flavor != trace.Glibc { // or else the loader's start overlaps that
		w.relay.await()
	}
}

// beginImage reports the program, and registers the objects that the kernel
// mapped for it without reporting them yet.
func (w *watcher) beginImage(t *thread, stopped ptrace.Stopped, found bool) ([]mapping, bool) {
	if stopped.Identify() != nil {
		return nil, false
	}
	if w.foreseen != nil {
		w.files, w.foreseen = <-w.foreseen, nil
	}
	t.image = newImage(t.Process.Space, t.fileSystem(), w.files)
	root := t.pinRoot(&t.image.fileSystem)
	aux, mappings := t.auxVector(), t.mappings()
	exec := &trace.Exec{
		Path: t.readLink("exe"), Dir: t.readLink("cwd"), Machine: t.space.Arch.Name,
		Secure: aux[atSecure] != 0, Found: found,
	}
	exec.Env = slices.DeleteFunc(t.readList("environ"), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(loaderVariables, key)
	})
	if w.KeepArgs {
		exec.Args = t.readList("cmdline")
	}
	program, err := w.files.read(unix.Open(t.Proc("exe"), readFlags, 0))
	t.exe, t.started = exec.Path, absolute(exec.Dir, t.space.Text(aux[atExecFn]))
	if err == nil && !found && t.isScript(t.started, program) {
		exec.Script = t.started
	}
	w.enqueue(exec, queued{root: root})
	if err != nil || program.Target.String() != exec.Machine {
		w.gap("the loader", "the program's file cannot be read, or is for a machine that ldtui does not know")
		t.image = nil
		return nil, false
	}
	w.images[t.Process], t.env = t.image, exec.Env
	t.search = search.Process{LibraryPath: lookupEnv(t.env, "LD_LIBRARY_PATH"), Secure: exec.Secure, Platform: t.space.Text(aux[atPlatform])}

	w.register(t, program, aux[atEntry]-program.Entry, func(l *trace.Load) {
		l.Role, l.Path, l.Found = trace.RoleProgram, exec.Path, found
		if program.Interpreter() != "" || flavorOf(program) == trace.Unknown {
			return
		}
		// A loader run as a command. musl finds its settings from the name it was given.
		if l.Role = trace.RoleLoader; !found && exec.Script == "" {
			l.Path = t.started
			l.Links = t.links(l.Path, exec.Path)
		}
	})
	if program.Interpreter() != "" {
		w.registerLoader(t, strings.Clone(program.Interpreter()), aux[atBase], mappings, found)
	}
	if vdso := w.vdso(t, aux[atVDSO], mappings); vdso != nil {
		o := w.register(t, vdso, aux[atVDSO]-vdso.facts.Start, func(l *trace.Load) { l.Role, l.Path, l.Found = trace.RoleVDSO, "[vdso]", found })
		o.relocated = true
	}
	return mappings, true
}

func (w *watcher) registerLoader(t *thread, name string, base uint64, mappings []mapping, found bool) {
	path := t.resolve("cwd", name)
	m := mappingAt(mappings, base)
	loader, err := w.readMapped(t, m)
	if err != nil {
		w.gap("the loader", "its file cannot be read")
		return
	}
	o := w.register(t, loader, base, func(l *trace.Load) {
		l.Role, l.Path, l.Links, l.Found = trace.RoleLoader, path, t.links(path, m.path), found
	})
	t.addName(o, name)
}

// register adds an object to the image. describe fills in what its file does
// not say.
func (w *watcher) register(t *thread, file *binary, base uint64, describe func(*trace.Load)) *object {
	w.lastObject++
	o := &object{Load: file.loadedAt(base), file: file}
	o.Object, o.Role = w.lastObject, trace.RoleLibrary
	describe(o.Load)
	var neededBy *search.Object
	if by := t.byID[o.By]; by != nil && o.Reason == trace.ReasonNeeded {
		neededBy = by.searcher
	}
	o.searcher = search.NewObject(int(o.Object), o.Path, file.File, neededBy)
	switch o.Role {
	case trace.RoleProgram:
		t.program, t.search.Program = o.Object, o.searcher
	case trace.RoleLoader:
		t.loader, t.flavor, t.search.Loader = o.Object, flavorOf(file), file.searchModel(t.root, o.Path)
	}
	t.add(o)
	return o
}

func (b *binary) searchModel(root search.Root, path string) *search.Loader {
	if root != "" || b.search != nil && b.search.Musl {
		return search.NewLoader(root, path, b.File)
	}
	if b.search == nil {
		b.search = search.NewLoader("", path, b.File)
	}
	return b.search
}

func flavorOf(file *binary) trace.Flavor {
	switch {
	case len(file.Definitions("_rtld_global")) > 0:
		return trace.Glibc
	case len(file.Definitions("_dl_debug_addr")) > 0:
		return trace.Musl
	}
	return trace.Unknown
}

// isScript reports whether the name given to exec is a #! file that led to program.
func (t *thread) isScript(named string, program *binary) bool {
	var st unix.Stat_t
	if strings.HasPrefix(named, "/proc/") || strings.HasPrefix(named, "/dev/") || unix.Stat(t.root.Path(named), &st) != nil || identify(&st) == program.id {
		return false
	}
	fd, err := t.open(named)
	if err != nil {
		return false
	}
	file := os.NewFile(uintptr(fd), named)
	defer file.Close()
	var magic [2]byte
	_, err = file.Read(magic[:])
	return err == nil && string(magic[:]) == "#!"
}

// vdso reads the kernel's own library out of the process.
func (w *watcher) vdso(t *thread, addr uint64, mappings []mapping) *binary {
	machine := t.space.Arch.Name
	if w.files.vdsos[machine] == nil && addr != 0 {
		m := mappingAt(mappings, addr)
		data := make([]byte, m.end-m.start)
		if file, err := elf.Parse(data[:t.space.ReadSome(addr, data)]); err == nil {
			w.files.vdsos[machine] = newBinary(file)
		}
	}
	if addr == 0 {
		return nil
	}
	return w.files.vdsos[machine]
}

func (t *thread) auxVector() map[uint64]uint64 {
	raw, _ := t.ReadProc("auxv")
	aux, size := map[uint64]uint64{}, int(t.space.Arch.WordSize)
	for ; len(raw) >= 2*size; raw = raw[2*size:] {
		key := ptrace.Uint(raw[:size])
		aux[key] = cmp.Or(aux[key], ptrace.Uint(raw[size:2*size]))
	}
	return aux
}

// readList reads a file of /proc that holds strings, each ended by a NUL.
func (t *thread) readList(name string) (list []string) {
	raw, _ := t.ReadProc(name)
	for len(raw) > 0 {
		var item []byte
		item, raw, _ = bytes.Cut(raw, []byte{0})
		list = append(list, string(item))
	}
	return list
}
