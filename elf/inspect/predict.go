package inspect

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/elf/scope"
	"ldtui/elf/search"
)

// prediction plays the loader's part for one file.
type prediction struct {
	*Inspector
	search.Process

	root, loader *object
	scope        []*object
	byName       map[string]*object
	byFile       map[*elf.File]*object
	failures     []Problem
}

// object is a file that would be loaded.
type object struct {
	*search.Object
	file         *elf.File
	ofSystem     bool // found where the loader looks unasked
	requested    bool
	requests     []request
	dependencies []*elf.File
}

// request is a [Dependency] while the tree is still growing.
type request struct {
	Dependency
	loads *object // if this request is the first for it
}

// carried is the ID of an object of this machine that is to run under another root.
// What it finds through $ORIGIN goes there with it.
const carried = 1

func (in *Inspector) predict(r *Report, f *elf.File, from *disk) *prediction {
	p := &prediction{Inspector: in, byName: map[string]*object{}, byFile: map[*elf.File]*object{}}
	p.findLoader(r, f)
	p.Env = p.ReadEnv(in.Environ)
	origin := r.Path
	if r.Kind == KindProgram {
		origin = from.real(origin)
	}
	p.root = p.add("", origin, from, f, nil)
	p.root.requested, p.Program = true, p.root.Object
	roots := []*object{p.root}
	if r.Kind == KindProgram {
		p.Secure = search.GainsPrivilege(from.stat(r.Path).host)
		roots = append(roots, p.loadAll(p.root, slices.Concat(p.Preloads(), p.PreloadFile()), Dependency{Preload: true})...)
	}
	p.scope = scope.Order(roots, func(o *object) (needed, filtees []*object) {
		return p.loadAll(o, o.file.Needed(), Dependency{}), p.loadAll(o, p.Filtees(o.file), Dependency{Filtee: true})
	})
	return p
}

// findLoader opens the file's interpreter, or else the usual one for its machine.
func (p *prediction) findLoader(r *Report, f *elf.File) {
	musl := strings.Contains(r.Interpreter, "ld-musl") || slices.ContainsFunc(f.Needed(), func(name string) bool {
		return name == "libc.so" || strings.HasPrefix(name, "libc.musl-")
	})
	paths := []string{r.Interpreter, search.UsualLoader(f.Target, musl)}
	if r.Interpreter == "" && !slices.Contains(f.Needed(), "libc.so.6") { // either would do
		paths = append(paths, search.UsualLoader(f.Target, true))
	}
	for _, path := range slices.Compact(paths) {
		file, err := p.system.open(path)
		if err == nil {
			err = file.Fits(f.Target)
		}
		if err == nil {
			p.Loader = p.system.loaders.get(path, func() *search.Loader { return search.NewLoader(p.system.root, path, file) })
			p.loader = p.add(path, path, p.system, file, nil)
			p.loader.ofSystem = true
			return
		}
		if path != "" && path == r.Interpreter {
			r.warn("it cannot start here, since its interpreter is unusable: %v", err)
			if r.Kind == KindProgram {
				p.failures = append(p.failures, Problem{Kind: MissingInterpreter, Name: path, NeededBy: r.Path, Detail: reason(err)})
			}
		}
	}
	r.warn("no loader for %s is installed, so the system's own folders were not searched", f.Target)
	p.Loader = search.AbsentLoader(f.Target, musl)
}

const notFound = "not found"

func reason(err error) string {
	if os.IsNotExist(err) {
		return notFound
	}
	return err.Error()
}

// add loads a file for a request, unless it is loaded under another name.
func (p *prediction) add(name, path string, from *disk, f *elf.File, neededBy *search.Object) *object {
	o := p.byFile[f]
	if o == nil {
		o = &object{Object: search.NewObject(0, from.absolute(path), f, neededBy), file: f}
		if from != p.system {
			o.ID = carried
		}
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
		switch o := p.load(&r, by); {
		case o != nil:
			loaded, by.dependencies = append(loaded, o), append(by.dependencies, o.file)
		case like.Filtee && slices.Contains(by.file.Auxiliaries(), name):
			continue
		case !like.Preload: // the program starts without that
			p.failures = append(p.failures, Problem{Kind: MissingLibrary, Name: name, NeededBy: by.Path, Path: r.Path, Detail: r.Problem})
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
		o = p.search(&r.Dependency, by)
	}
	if o == nil {
		return nil
	}
	r.Path = &o.Path
	if !o.requested {
		o.requested, r.loads = true, o
		if o == p.loader {
			r.Rule = RuleLoader
		}
	}
	missing := p.Rules().MissingVersions(by.file, r.Name, o.file)
	if missing != nil {
		r.Problem = "it lacks version " + strings.Join(missing, ", ")
	}
	for _, version := range missing {
		p.failures = append(p.failures, Problem{Kind: MissingVersion, Name: version, NeededBy: by.Path, Path: r.Path, Detail: "it lacks that version"})
	}
	return o
}

// search fills in how a search ends, and gives what it loads.
func (p *prediction) search(d *Dependency, by *object) *object {
	found := p.Find(search.Request{Name: d.Name, By: by.Object, Preload: d.Preload}, p)
	from := p.diskOf(found.Step)
	switch {
	case found.PassedOver:
		d.Rule, d.Problem = "", fmt.Sprintf("%s; %s was passed over, since %v", notFound, from.absolute(found.Path), found.Err)
		return nil
	case found.Path == "":
		d.Rule, d.Problem = "", notFound
		return nil
	}
	d.Rule = found.Rule
	if found.Owner != nil {
		d.Owner = found.Owner.Path
	}
	if found.Err != nil {
		d.Path, d.Problem = new(from.absolute(found.Path)), found.Err.Error()
		return nil
	}
	o := p.add(d.Name, found.Path, from, found.File, by.Object)
	o.ofSystem = o.ofSystem || ofSystem(found.Rule) || by.ofSystem && found.Owner != nil
	return o
}

func (p *prediction) diskOf(step search.Step) *disk {
	if step.Owner != nil && step.Owner.ID == carried && strings.Contains(step.Entry, "ORIGIN") {
		return p.host
	}
	return p.system
}

// Open and Mode make a prediction a [search.Disk].
func (p *prediction) Open(step search.Step, path string) (*elf.File, error) {
	return p.diskOf(step).open(path)
}
func (p *prediction) Mode(step search.Step, path string) os.FileMode {
	return p.diskOf(step).stat(path).mode
}

func (p *prediction) scopeOf(o *object) scope.Scope[*object] {
	return scope.Scope[*object]{From: o, Lists: [][]*object{p.scope}, File: func(o *object) *elf.File { return o.file }}
}

// needs is the tree below an object.
func (o *object) needs() []Dependency {
	needs := make([]Dependency, len(o.requests))
	for i, r := range o.requests {
		if r.loads != nil {
			r.Needs = r.loads.needs()
		}
		needs[i] = r.Dependency
	}
	return needs
}
