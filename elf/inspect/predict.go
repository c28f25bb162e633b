package inspect

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/elf/oldest"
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
	objects      []*object    // the first of them are those of byFile
	requests     []Dependency // of the object in hand
	versions     oldest.Set
	failures     []Problem
}

// predict loads the tree of a file. Give the result back to in.predictions.
func (in *Inspector) predict(r *Report, f *elf.File, from *disk) *prediction {
	p, reused := in.predictions.Get().(*prediction)
	if !reused {
		p = &prediction{byName: map[string]*object{}, byFile: map[*elf.File]*object{}}
	}
	clear(p.byName)
	clear(p.byFile)
	*p = prediction{Inspector: in, byName: p.byName, byFile: p.byFile, objects: p.objects, requests: p.requests, versions: p.versions}
	p.findLoader(r, f)
	p.Env = p.ReadEnv(in.Environ)
	origin := r.Path
	if r.Kind == KindProgram {
		origin = from.real(origin)
	}
	p.root = p.add(p.library(from, origin, f), p.Aliases("", f.Soname()), nil)
	p.root.needs, p.Program = []Dependency{}, &p.root.Object
	roots := []*object{p.root}
	if r.Kind == KindProgram {
		p.Secure = search.GainsPrivilege(from.stat(r.Path).host)
		preloads := append(p.Preloads(), p.system.preloads.get(p.Loader, p.PreloadFile)...)
		roots = p.loadAll(roots, p.root, preloads, Dependency{Preload: true})
	}
	p.scope = scope.Order(roots, p.loadDependencies)
	for _, o := range p.scope {
		if o.parent != nil {
			o.parent.needs[o.position].Needs = o.needs
		}
	}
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
			p.Loader = p.system.loaders.get(path, func() *search.Loader {
				whole, _ := p.system.openWhole(path)
				return search.NewLoader(p.system.root, path, cmp.Or(whole, file))
			})
			p.loader = p.add(p.library(p.system, path, file), p.Aliases(path, file.Soname()), nil)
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

func (p *prediction) scopeOf(o *object) scope.Scope[*object] {
	return scope.Scope[*object]{From: o, Lists: [][]*object{p.scope}, File: (*object).symbols}
}
