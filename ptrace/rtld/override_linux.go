package rtld

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/trace"
	"ldtui/trace/override"
	"ldtui/trace/words"
)

// overrider changes the arguments of the loader's own calls, for --use, --hide and --dlopen.
// The loader does the rest, so its names, $ORIGIN and errors are those of the file that it got.
type overrider struct {
	*thread
	requested string // the name that the loader is to know the next file by
	hidden    string // the path that the loader is being told does not exist
	hiddenBy  *rule  // why
}

// exec reports --no-aslr once, and finds room in each new program for the paths of --use.
func (ov *overrider) exec(e ptrace.Exec) {
	for _, r := range ov.rules[override.NoASLR] {
		if !r.applied && !ov.search.Secure { // the kernel makes that exception
			ov.tookEffect(r, trace.Override{})
		}
	}
	if ov.rules[override.Use] == nil || ov.loader == 0 {
		return
	}
	var err error
	if ov.pathBuffer, err = e.ReserveStack(unix.PathMax); err != nil {
		ov.gap("the effect of --use", err.Error())
	}
}

// requesting makes the loader ask for a file by its path, in place of a name.
func (ov *overrider) requesting(h *ptrace.Hit) {
	name := string(h.Text)
	use, id := ov.useFor(name)
	if use == nil || ov.pathBuffer == 0 || len(name) >= unix.PathMax {
		return
	}
	if ov.namespace == newNamespace {
		ov.namespace = ov.emptyNamespace()
	}
	loaded := ov.named(ov.namespace, name)
	switch {
	case loaded != nil && loaded.file.id == id && ov.flavor == trace.Musl: // it knows the file only by its path
		delete(ov.byName, objectName{ov.namespace, name})
	case loaded != nil:
		return
	}
	file := use.file
	if slices.ContainsFunc(ov.byAddr, func(o *object) bool { return o.file.id == id }) {
		file = "/." + file // glibc has to open it, or it would not learn its second name
	}
	if ov.writePath(file) != nil || h.SetArg(0, ov.pathBuffer) != nil {
		return
	}
	if r := ov.mapper.requestFor(name); r != nil {
		r.file = file
	}
	ov.requested = name
	ov.tookEffect(use, trace.Override{Name: name, Path: use.file})
}

// useFor finds the --use for a request. Its file has to be there for this process, and for its machine.
func (ov *overrider) useFor(name string) (*rule, fileID) {
	for _, use := range slices.Backward(ov.rules[override.Use]) {
		if !use.library.match(ov.namesOf(name)...) {
			continue
		}
		if file, err := ov.readFile(ov.open(use.file)); err == nil && file.Target == ov.byID[ov.loader].file.Target {
			return use, file.id
		}
	}
	return nil, fileID{}
}

func (ov *overrider) writePath(path string) error {
	return ov.space.Write(ov.pathBuffer, append([]byte(path), 0))
}

// opening comes before the loader opens a file.
func (ov *overrider) opening(h *ptrace.Hit, path string) {
	if name := ov.requested; name != "" {
		// glibc has copied the path by now, and is yet to copy the name that version needs refer to.
		if ov.flavor == trace.Glibc {
			_ = ov.writePath(name) // the same write has just worked
		}
		ov.requested = ""
		return
	}
	hides := ov.rules[override.Hide]
	if hides == nil || path == "" {
		return
	}
	paths := ov.pathsOf(ov.resolve("cwd", path))
	i := slices.IndexFunc(hides, func(hide *rule) bool { return hide.library.match(paths...) })
	// The path's own end is an empty string, which no file has for its name.
	if i >= 0 && h.SetArg(0, h.Args[0]+uint64(len(path))) == nil {
		ov.hidden, ov.hiddenBy = path, hides[i]
	}
}

// reportHidden comes after an open, once its request is known. It gives the flag that hid the file, if one did.
func (ov *overrider) reportHidden() (flag string) {
	if ov.hiddenBy != nil {
		ov.tookEffect(ov.hiddenBy, trace.Override{Path: ov.resolve("cwd", ov.hidden)})
		flag = words.Command(override.Words(ov.hiddenBy.Override)...)
	}
	ov.hidden, ov.hiddenBy = "", nil
	return flag
}

// pathsOf gives a file's path as it is, with its folder's links followed, and with all of them
// followed. It gives none for a file that does not exist.
func (fs fileSystem) pathsOf(path string) []string {
	switch {
	case processRelative(path):
		return []string{path}
	case unix.Access(fs.root.Path(path), unix.F_OK) != nil:
		return nil
	case fs.root != "":
		return []string{path}
	}
	final, _ := filepath.EvalSymlinks(path)
	dir, name := filepath.Split(path)
	dir, _ = filepath.EvalSymlinks(dir)
	return []string{path, filepath.Join(dir, name), final}
}

// dlopenFlags gives the flags that a call is to have, and reports each change.
func (ov *overrider) dlopenFlags(h *ptrace.Hit, name string, flags trace.OpenFlags) trace.OpenFlags {
	for _, o := range ov.rules[override.Dlopen] {
		changed := o.Apply(flags)
		if ov.flavor == trace.Musl { // it never unloads, and has one order of look-up
			const ignored = trace.OpenDeepBind | trace.OpenNoDelete
			changed = changed&^ignored | flags&ignored
		}
		if changed != flags && o.library.match(ov.namesOf(name)...) && setOpenFlags(h, changed) == nil {
			ov.tookEffect(o, trace.Override{Name: name, Was: flags, Now: changed})
			flags = changed
		}
	}
	return flags
}

// namesOf gives what a user could call the library that a request's name stands for.
func (ov *overrider) namesOf(name string) []string {
	if strings.Contains(name, "/") {
		path := ov.resolve("cwd", name)
		return append(ov.pathsOf(path), path, name)
	}
	return []string{name}
}
