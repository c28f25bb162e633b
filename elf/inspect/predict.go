package inspect

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ldtui/elf"
	"ldtui/elf/search"
)

// prediction plays the loader's part: it loads libraries breadth first, and
// then looks symbols up in that order.
type prediction struct {
	process  *search.Process
	preloads []string
	levels   func() []string // see [processorLevels]

	root, loader *object
	scope        []*object
	byName       map[string]*object
	byFile       map[fileID]*object
}

// object is a file that would be loaded.
type object struct {
	*search.Object
	file     *elf.File
	path     string
	inScope  bool
	requests []request
	filtees  []*object // searched just before it
}

// request is a [Dependency] while the tree is still growing.
type request struct {
	Dependency
	loads *object // if this request is the first for it
}

type fileID struct{ device, inode uint64 }

func identify(path string) fileID {
	info, err := os.Stat(path)
	if err != nil {
		return fileID{}
	}
	stat := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // narrower on macOS
}

func newPrediction(r *Report, f *elf.File, env Env) *prediction {
	p := &prediction{
		process: &search.Process{LibraryPath: env.LibraryPath},
		levels:  processorLevels(f.Target),
		byName:  map[string]*object{}, byFile: map[fileID]*object{},
	}
	origin := r.Path
	if resolved, err := filepath.EvalSymlinks(origin); err == nil && r.Kind == KindProgram {
		origin = resolved
	}
	p.root = p.add(origin, f, nil)
	p.process.Program = p.root.Object
	p.enter(p.root)
	p.findLoader(r.Linked)
	if r.Kind == KindProgram {
		p.preloads = append(p.process.SplitPreload(env.Preload), p.process.PreloadFile()...)
		p.process.Secure = gainsPrivilege(origin)
	}
	if p.process.Secure {
		p.preloads = p.process.PreloadFile()
	}
	return p
}

// gainsPrivilege reports whether running a program changes the user or group.
func gainsPrivilege(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	stat := info.Sys().(*syscall.Stat_t)
	return info.Mode()&os.ModeSetuid != 0 && int(stat.Uid) != os.Getuid() ||
		info.Mode()&os.ModeSetgid != 0 && int(stat.Gid) != os.Getgid()
}

// findLoader opens the file's interpreter, or else the usual one for its machine.
func (p *prediction) findLoader(l *Linked) {
	f := p.root.file
	musl := strings.Contains(l.Interpreter, "ld-musl") || slices.ContainsFunc(f.Needed(), func(name string) bool {
		return name == "libc.so" || strings.HasPrefix(name, "libc.musl-")
	})
	for _, path := range slices.Compact([]string{l.Interpreter, search.UsualLoader(f.Target, musl)}) {
		file, err := elf.Open(path)
		if err == nil && file.Target == f.Target {
			p.process.Loader = search.NewLoader("", path, file)
			p.loader = p.add(path, file, nil)
			return
		}
		if err == nil {
			err = file.Loadable(f.Target)
		}
		if path != "" && path == l.Interpreter {
			l.warn("it cannot start here, since its interpreter is unusable: %v", err)
		}
	}
	l.warn("no loader for %s is installed, so the system's own folders were not searched", f.Target)
	p.process.Loader = search.AbsentLoader(f.Target, musl)
}

func (p *prediction) add(path string, f *elf.File, neededBy *search.Object) *object {
	o := &object{file: f, path: absolute(path)}
	o.Object = search.NewObject(0, o.path, f, neededBy)
	p.byFile[identify(path)] = o
	if soname := f.Soname(); soname != "" && p.byName[soname] == nil {
		p.byName[soname] = o
	}
	return o
}

// enter puts an object in the scope, and reports whether it is new there.
func (p *prediction) enter(o *object) bool {
	if o.inScope {
		return false
	}
	o.inScope, p.scope = true, append(p.scope, o)
	return true
}

func (p *prediction) loadAll() {
	for _, name := range p.preloads {
		r := p.load(name, p.root)
		r.Preload = true
		p.root.requests = append(p.root.requests, r)
	}
	for i := 0; i < len(p.scope); i++ { //nolint:intrange // the scope grows meanwhile
		o := p.scope[i]
		for _, name := range o.file.Needed() {
			o.requests = append(o.requests, p.load(name, o))
		}
		if !p.process.Musl {
			p.loadFiltees(o)
		}
	}
}

func (p *prediction) loadFiltees(o *object) {
	for _, name := range o.file.Filtees() {
		r := p.load(name, o)
		r.Filtee = true
		if filtee := p.byName[name]; filtee != nil {
			o.filtees = append(o.filtees, filtee)
		} else if slices.Contains(o.file.Auxiliaries(), name) {
			continue
		}
		o.requests = append(o.requests, r)
	}
}

func (p *prediction) load(name string, by *object) request {
	r := request{Dependency: Dependency{Name: name, Rule: RuleLoaded}}
	o := p.byName[name]
	if p.process.Provides(name) && p.loader != nil {
		o = p.loader
	}
	if o == nil {
		if o, r.Dependency = p.search(name, by); o == nil {
			return r
		}
		p.byName[name] = o
	}
	r.Path = &o.path
	if p.enter(o) {
		r.loads = o
		if o == p.loader {
			r.Rule = RuleLoader
		}
	}
	if missing := missingVersions(by.file, name, o.file); missing != nil && !p.process.Musl {
		r.Problem = "it lacks version " + strings.Join(missing, ", ")
	}
	return r
}

// search finds a library that is not loaded under that name.
func (p *prediction) search(name string, by *object) (*object, Dependency) {
	const notFound = "not found"
	problem := notFound
	for step, path := range p.candidates(name, by) {
		f, err := elf.Open(path)
		if err == nil && p.byFile[identify(path)] == nil {
			err = f.Loadable(p.root.file.Target)
		}
		d := Dependency{Name: name, Rule: step.Rule}
		if step.Owner != nil {
			d.Owner = step.Owner.Path
		}
		switch kind := kindOf(err); {
		case err == nil:
			if loaded := p.byFile[identify(path)]; loaded != nil {
				return loaded, d
			}
			return p.add(path, f, by.Object), d
		case kind == elf.KindForeign && !p.process.Musl:
			problem = fmt.Sprintf("%s; %s was passed over, since %v", notFound, absolute(path), err)
		case kind != "":
			d.Path, d.Problem = new(absolute(path)), err.Error()
			return nil, d
		}
	}
	return nil, Dependency{Name: name, Problem: problem}
}

// missingVersions lists what f requires of a library that lacks it. One with no
// versions at all earns only a warning from the loader.
func missingVersions(f *elf.File, name string, library *elf.File) []string {
	var missing []string
	defined := library.DefinedVersions()
	for _, need := range f.RequiredVersions() {
		if need.Library != name || len(defined) == 0 {
			continue
		}
		for _, version := range need.Versions {
			if !slices.Contains(defined, version) && !slices.Contains(need.Weak, version) && version != library.Soname() {
				missing = append(missing, version)
			}
		}
	}
	return missing
}

// needs is the tree below an object.
func (o *object) needs() []Dependency {
	var needs []Dependency
	for _, r := range o.requests {
		if r.loads != nil {
			r.Needs = r.loads.needs()
		}
		needs = append(needs, r.Dependency)
	}
	return needs
}

func (p *prediction) imports() []Import {
	f := p.root.file
	imports := []Import{}
	for s := range f.Imports() {
		imports = append(imports, p.resolve(s))
	}
	for r := range f.Relocs() {
		if r.Class == elf.ClassCopy {
			imports = append(imports, p.resolve(f.Symbol(r.Symbol)))
		}
	}
	slices.SortStableFunc(imports, func(a, b Import) int { return cmp.Compare(a.Name, b.Name) })
	return imports
}

func (p *prediction) resolve(s elf.Symbol) Import {
	q := elf.NewQuery(s.Name, s.Version)
	if p.process.Musl {
		q = elf.NewQuery(s.Name, "")
	}
	q.Dlsym, q.Definition = p.process.Musl, true
	found := Import{Name: s.Name, Version: s.Version, Weak: s.Weak() && !s.Defined(), Copied: s.Defined()}
	for _, o := range p.scope[1:] {
		for _, provider := range append(slices.Clip(o.filtees), o) {
			if _, ok := provider.file.Lookup(q); ok {
				found.Provider = &provider.path
				return found
			}
		}
	}
	return found
}
