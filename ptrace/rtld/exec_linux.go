package rtld

import (
	"os"
	"slices"
	"strings"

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

// census lists what a process holds that no hook saw arrive: what the kernel mapped
// at an exec, and what was there before ldtui attached.
type census struct{ *thread }

func (cs *census) exec(stopped ptrace.Stopped) {
	mappings, ok := cs.beginImage(stopped, false)
	if !ok {
		return
	}
	for _, m := range mappings {
		cs.emit(cs.describe(m, trace.ByKernel))
	}
	for _, id := range cs.namespaces[0] {
		cs.announce(cs.byID[id])
	}
	cs.planter.hookLoader(stopped)
	cs.planter.hookSanitizer(cs.byID[cs.program])
	cs.mapper.expectStartup()
}

// beginImage reports the program, and registers the objects that the kernel
// mapped for it without reporting them yet.
func (cs *census) beginImage(stopped ptrace.Stopped, found bool) (ptrace.Mappings, bool) {
	if stopped.Identify() != nil {
		return nil, false
	}
	cs.image = newImage(cs.Process.Space, cs.fileSystem(), cs.files)
	cs.pinRoot()
	aux, mappings := cs.auxVector(), cs.mappings()
	exec := &trace.Exec{
		Path: formerName(cs.readLink("exe")), Dir: cs.readLink("cwd"), Machine: cs.space.Arch.Name,
		Secure: aux[atSecure] != 0, Found: found,
	}
	exec.Env = slices.DeleteFunc(cs.readList("environ"), func(entry string) bool { return !search.IsVariable(entry) })
	if cs.KeepArgs {
		exec.Args = cs.readList("cmdline")
	}
	program, err := cs.readFile(unix.Open(cs.Proc("exe"), readFlags, 0))
	cs.exe, cs.execName = exec.Path, Absolute(exec.Dir, cs.space.Text(aux[atExecFn]))
	if err == nil && !found && cs.isScript(cs.execName, program) {
		exec.Script = cs.execName
	}
	// A loader that is run as a command takes options.
	isLoader := err == nil && program.Interpreter() == "" && flavorOf(program) != trace.Unknown
	if isLoader {
		exec.Options = search.Options(cs.readList("cmdline"))
	}
	cs.enqueue(exec, &Sources{Root: cs.root})
	if err != nil || program.Target.String() != exec.Machine {
		cs.gap("the loader", "the program's file cannot be read, or is for a machine that ldtui does not know")
		cs.releaseImage(cs.image)
		cs.image = nil
		return nil, false
	}
	cs.search = search.Process{
		Loader: search.AbsentLoader(program.Target, false), Secure: exec.Secure, Platform: cs.space.Text(aux[atPlatform]),
	}

	cs.register(program, aux[atEntry]-program.Entry, func(l *trace.Load) {
		l.Role, l.Path, l.Found = trace.RoleProgram, exec.Path, found
		if !isLoader {
			return
		}
		// musl finds its settings from the name it was given.
		l.Role = trace.RoleLoader
		if !found && exec.Script == "" {
			l.Path = cs.execName
			l.Links = cs.links(l.Path, exec.Path)
		}
	})
	if program.Interpreter() != "" {
		cs.registerLoader(strings.Clone(program.Interpreter()), aux[atBase], mappings, found)
	}
	cs.search.Env = cs.search.ReadEnv(exec.Env, exec.Options...)
	if vdso := cs.vdso(aux[atVDSO], mappings); vdso != nil {
		o := cs.register(vdso, aux[atVDSO]-vdso.facts.Start, func(l *trace.Load) {
			l.Role, l.Path, l.Found = trace.RoleVDSO, "[vdso]", found
		})
		o.relocated = true
	}
	return mappings, true
}

func (cs *census) registerLoader(name string, base uint64, mappings ptrace.Mappings, found bool) {
	path := cs.resolve("cwd", name)
	m := mappings.At(base)
	loader, err := cs.readMapped(m)
	if err != nil {
		cs.gap("the loader", "its file cannot be read")
		return
	}
	o := cs.register(loader, base, func(l *trace.Load) {
		l.Role, l.Path, l.Links, l.Found = trace.RoleLoader, path, cs.links(path, formerName(m.Path)), found
	})
	cs.addNames(o, name)
}

// register adds an object to the image. describe fills in what its file does
// not say.
func (t *thread) register(file *binary, base uint64, describe func(*trace.Load)) *object {
	t.lastObject++
	o := &object{Load: file.loadedAt(base), file: file}
	o.Object, o.Role, o.Filtees = t.lastObject, trace.RoleLibrary, cloneAll(t.search.Filtees(file.File))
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
	file.use()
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
	case search.IsMusl(file.File):
		return trace.Musl
	}
	return trace.Unknown
}

// isScript reports whether the name given to exec is a #! file that led to program.
func (cs *census) isScript(named string, program *binary) bool {
	if processRelative(named) || cs.isFile(named, program.id) {
		return false
	}
	fd, err := cs.open(named)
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
func (cs *census) vdso(addr uint64, mappings ptrace.Mappings) *binary {
	if addr == 0 {
		return nil
	}
	machine := cs.space.Arch.Name
	if cs.files.vdsos[machine] == nil {
		m := mappings.At(addr)
		data := make([]byte, m.End-m.Start)
		if file, err := elf.Parse(data[:cs.space.ReadSome(addr, data)]); err == nil {
			cs.files.vdsos[machine] = newBinary(file)
		}
	}
	return cs.files.vdsos[machine]
}

func (cs *census) auxVector() map[uint64]uint64 {
	raw, _ := cs.ReadProc("auxv")
	aux := map[uint64]uint64{}
	for words := cs.space.DecodeWords(raw); len(words) >= 2; words = words[2:] {
		aux[words[0]] = words[1]
	}
	return aux
}

// readList reads a file of /proc that holds strings, each ended by a NUL.
func (t *thread) readList(name string) []string {
	raw, _ := t.ReadProc(name)
	if len(raw) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(raw), "\x00"), "\x00")
}
