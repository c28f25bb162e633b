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
	requests     []Dependency // those of each object together
	orderer      scope.Orderer[*object]
	versions     oldest.Set
	failures     []Problem
}

// predict loads the tree of a file, in the memory of the last one.
func (p *prediction) predict(r *Report, f *elf.File, input Input) {
	clear(p.byName)
	clear(p.byFile)
	p.Process, p.loader, p.requests, p.failures = search.Process{}, nil, p.requests[:0], nil
	from, origin := input.disk, r.Path
	if r.Kind == KindProgram && !input.real {
		origin = from.real(origin)
	}
	at := from.stat(origin)
	root := p.library(from, at, origin, f)
	preloads := p.findLoader(r, root)
	p.Env = p.ReadEnv(p.Environ)
	p.root = p.add(root, p.Aliases("", f.Soname()), nil)
	p.Program = &p.root.Object
	roots := []*object{p.root}
	if r.Kind == KindProgram {
		p.Secure = at.regular() && search.FileGainsPrivilege(at.host, &at.status)
		roots = p.loadAll(roots, p.root, append(p.Preloads(), preloads...), Dependency{Preload: true})
	}
	p.scope = p.orderer.Order(roots, p.loadDependencies)
	for _, o := range p.scope {
		if o.asked {
			p.requests[o.askedAt].Needs = p.requests[o.first:o.end]
		}
	}
}

// findLoader opens the file's interpreter, or else the usual one for its machine. It gives the
// names that the loader preloads into every program.
func (p *prediction) findLoader(r *Report, root *library) (preloads []string) {
	f, needed := root.file, root.needed
	musl := strings.Contains(r.Interpreter, "ld-musl") || slices.ContainsFunc(needed, func(name string) bool {
		return name == "libc.so" || strings.HasPrefix(name, "libc.musl-")
	})
	paths := []string{r.Interpreter, search.UsualLoader(f.Target, musl)}
	if r.Interpreter == "" && !slices.Contains(needed, "libc.so.6") { // either would do
		paths = append(paths, search.UsualLoader(f.Target, true))
	}
	for _, path := range slices.Compact(paths) {
		if path == "" {
			continue
		}
		at := p.system.stat(path)
		file, err := p.system.open(at)
		if err == nil {
			err = file.Fits(f.Target)
		}
		if err == nil {
			l := p.system.loaders.get(path, func(l *loader) {
				whole, _ := at.openWhole()
				l.Loader = search.NewLoader(p.system.root, path, cmp.Or(whole, file))
				l.preloads = l.PreloadFile()
			})
			p.Loader = l.Loader
			p.loader = p.add(p.library(p.system, at, path, file), p.Aliases(path, file.Soname()), nil)
			p.loader.ofSystem = true
			return l.preloads
		}
		if path == r.Interpreter {
			r.warn("it cannot start here, since its interpreter is unusable: %v", err)
			if r.Kind == KindProgram {
				p.failures = append(p.failures, Problem{Kind: MissingInterpreter, Name: path, NeededBy: r.Path, Detail: reason(err)})
			}
		}
	}
	r.warn("no loader for %s is installed, so the system's own folders were not searched", f.Target)
	p.Loader, r.NoLoader = search.AbsentLoader(f.Target, musl), !musl
	return nil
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
