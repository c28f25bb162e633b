package inspect

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/elf/scope"
	"ldtui/elf/search"
)

// prediction plays the loader's part for one file.
type prediction struct {
	search.Process
	disk disk

	root, loader *object
	scope        []*object
	byName       map[string]*object
	byFile       map[*elf.File]*object
}

// object is a file that would be loaded.
type object struct {
	*search.Object
	file      *elf.File
	requested bool
	requests  []request
}

// request is a [Dependency] while the tree is still growing.
type request struct {
	Dependency
	loads *object // if this request is the first for it
}

func predict(r *Report, f *elf.File, d disk, environ []string) *prediction {
	p := &prediction{disk: d, byName: map[string]*object{}, byFile: map[*elf.File]*object{}}
	p.findLoader(r.Linked, f)
	p.Env = p.ReadEnv(environ)
	origin := r.Path
	if resolved, err := filepath.EvalSymlinks(origin); err == nil && r.Kind == KindProgram {
		origin = resolved
	}
	p.root = p.add("", origin, f, nil)
	p.root.requested, p.Program = true, p.root.Object
	roots := []*object{p.root}
	if r.Kind == KindProgram {
		p.Secure = search.GainsPrivilege(origin)
		roots = append(roots, p.loadAll(p.root, slices.Concat(p.Preloads(), p.PreloadFile()), Dependency{Preload: true})...)
	}
	p.scope = scope.Order(roots, func(o *object) (needed, filtees []*object) {
		return p.loadAll(o, o.file.Needed(), Dependency{}), p.loadAll(o, p.Filtees(o.file), Dependency{Filtee: true})
	})
	return p
}

// findLoader opens the file's interpreter, or else the usual one for its machine.
func (p *prediction) findLoader(l *Linked, f *elf.File) {
	musl := strings.Contains(l.Interpreter, "ld-musl") || slices.ContainsFunc(f.Needed(), func(name string) bool {
		return name == "libc.so" || strings.HasPrefix(name, "libc.musl-")
	})
	for _, path := range slices.Compact([]string{l.Interpreter, search.UsualLoader(f.Target, musl)}) {
		file, err := p.disk.Open(search.Step{}, path)
		if err == nil {
			err = file.Fits(f.Target)
		}
		if err == nil {
			p.Loader = search.NewLoader("", path, file)
			p.loader = p.add(path, path, file, nil)
			return
		}
		if path != "" && path == l.Interpreter {
			l.warn("it cannot start here, since its interpreter is unusable: %v", err)
		}
	}
	l.warn("no loader for %s is installed, so the system's own folders were not searched", f.Target)
	p.Loader = search.AbsentLoader(f.Target, musl)
}

// add loads a file for a request, unless it is loaded under another name.
func (p *prediction) add(name, path string, f *elf.File, neededBy *search.Object) *object {
	o := p.byFile[f]
	if o == nil {
		o = &object{Object: search.NewObject(0, absolute(path), f, neededBy), file: f}
		p.byFile[f] = o
	}
	for _, alias := range p.Aliases(name, f.Soname()) {
		p.byName[alias] = cmp.Or(p.byName[alias], o)
	}
	return o
}

// loadAll makes a request like the given one for each name, and returns what they load.
func (p *prediction) loadAll(by *object, names []string, like Dependency) (loaded []*object) {
	for _, name := range names {
		r := request{Dependency: like}
		r.Name, r.Rule = name, RuleLoaded
		if o := p.load(&r, by); o != nil {
			loaded = append(loaded, o)
		} else if like.Filtee && slices.Contains(by.file.Auxiliaries(), name) {
			continue
		}
		by.requests = append(by.requests, r)
	}
	return loaded
}

func (p *prediction) load(r *request, by *object) *object {
	o := p.byName[r.Name]
	if p.Provides(r.Name) && p.loader != nil {
		o = p.loader
	}
	if o == nil {
		if o = p.search(&r.Dependency, by); o == nil {
			return nil
		}
	}
	r.Path = &o.Path
	if !o.requested {
		o.requested, r.loads = true, o
		if o == p.loader {
			r.Rule = RuleLoader
		}
	}
	if missing := p.Rules().MissingVersions(by.file, r.Name, o.file); missing != nil {
		r.Problem = "it lacks version " + strings.Join(missing, ", ")
	}
	return o
}

// search fills in how a search ends, and gives what it loads.
func (p *prediction) search(d *Dependency, by *object) *object {
	found := p.Find(search.Request{Name: d.Name, By: by.Object, Preload: d.Preload}, p.disk)
	switch {
	case found.PassedOver:
		d.Rule, d.Problem = "", fmt.Sprintf("not found; %s was passed over, since %v", absolute(found.Path), found.Err)
		return nil
	case found.Path == "":
		d.Rule, d.Problem = "", "not found"
		return nil
	}
	d.Rule = found.Rule
	if found.Owner != nil {
		d.Owner = found.Owner.Path
	}
	if found.Err != nil {
		d.Path, d.Problem = new(absolute(found.Path)), found.Err.Error()
		return nil
	}
	return p.add(d.Name, found.Path, found.File, by.Object)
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

// imports gives the symbols that an object takes from others, by name.
func (p *prediction) imports(o *object) []Import {
	imports := []Import{}
	global := scope.Scope[*object]{From: o, Lists: [][]*object{p.scope}, File: func(o *object) *elf.File { return o.file }}
	add := func(s elf.Symbol, class elf.RelocClass) {
		found := Import{Name: s.Name, Version: s.Version, Weak: s.Weak() && !s.Defined(), Copied: s.Defined()}
		if provider, _ := global.Find(p.Rules().Reference(s, class)); provider != nil {
			found.Provider = &provider.Path
		}
		imports = append(imports, found)
	}
	for s := range o.file.Imports() {
		add(s, elf.ClassJumpSlot)
	}
	for r := range o.file.Relocs() {
		if r.Class == elf.ClassCopy {
			add(o.file.Symbol(r.Symbol), r.Class)
		}
	}
	slices.SortStableFunc(imports, func(a, b Import) int { return cmp.Compare(a.Name, b.Name) })
	return imports
}
