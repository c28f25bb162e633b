package inspect

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"ldtui/elf"
	"ldtui/elf/search"
)

// library is a file at a path, with all that is the same in every prediction.
type library struct {
	alone           search.Object // as if nothing had led to it
	file            *elf.File     // perhaps only its outline
	from            *disk
	whole           atomic.Pointer[elf.File]
	needed, filtees []string
	// satisfiedBy has, for each needed name, a file that is known to have the versions required of it.
	satisfiedBy []atomic.Pointer[elf.File]
}

// symbols gives the file with all its tables.
func (l *library) symbols() *elf.File {
	if l.whole.Load() == nil {
		whole, _ := l.from.openWhole(l.alone.Path)
		l.whole.Store(cmp.Or(whole, l.file))
	}
	return l.whole.Load()
}

// object is a library that would be loaded.
type object struct {
	search.Object
	*library
	ofSystem     bool // found where the loader looks unasked
	dependencies []*object
	needs        []Dependency
	// parent.needs[position] is its first request, under which the tree shows its own.
	parent   *object
	position int
}

// carried is the ID of an object of this machine that is to run under another root.
// What it finds through $ORIGIN goes there with it.
const carried = 1

func (p *prediction) library(from *disk, path string, f *elf.File) *library {
	return from.libraries.get(path, func() *library {
		l := &library{alone: *search.NewObject(0, from.absolute(path), f, nil), file: f, from: from}
		l.needed, l.filtees = f.Needed(), f.Filtees()
		l.satisfiedBy = make([]atomic.Pointer[elf.File], len(l.needed))
		if from != p.system {
			l.alone.ID = carried
			p.carried.Store(strings.Clone(l.alone.Path), true)
		}
		return l
	})
}

// add loads a library for a request, unless it is loaded under another name.
func (p *prediction) add(l *library, aliases []string, neededBy *search.Object) *object {
	o := p.byFile[l.file]
	if o == nil {
		o = p.newObject()
		*o = object{Object: l.alone, library: l, dependencies: o.dependencies[:0]}
		o.NeededBy, p.byFile[l.file] = neededBy, o
	}
	for _, alias := range aliases {
		if p.byName[alias] == nil {
			p.byName[alias] = o
		}
	}
	return o
}

// newObject reuses one of an earlier prediction, if there is one left.
func (p *prediction) newObject() *object {
	if len(p.byFile) == len(p.objects) {
		p.objects = append(p.objects, new(object))
	}
	return p.objects[len(p.byFile)]
}

func (p *prediction) loadDependencies(o *object) (needed, filtees []*object) {
	o.dependencies = p.loadAll(o.dependencies, o, o.needed, Dependency{})
	if o.filtees != nil {
		filtees = p.loadAll(nil, o, p.Filtees(o.file), Dependency{Filtee: true})
	}
	return o.dependencies, filtees
}

// loadAll makes a request like the given one for each name, and appends what they load.
func (p *prediction) loadAll(loaded []*object, by *object, names []string, like Dependency) []*object {
	for i, name := range names {
		d := like
		d.Name, d.Rule = name, RuleLoaded
		o := p.load(&d, by)
		switch {
		case o != nil:
			loaded = append(loaded, o)
			if !d.Preload && !d.Filtee {
				p.checkVersions(&d, by, i, o)
			}
		case d.Filtee && slices.Contains(by.file.Auxiliaries(), name):
			continue
		case !d.Preload: // the program starts without that
			p.failures = append(p.failures, Problem{Kind: MissingLibrary, Name: name, NeededBy: by.Path, Path: d.Path, Detail: d.Problem})
		}
		if d.Rule != RuleLoaded || d.Problem != "" || by == p.root || p.Exhaustive {
			p.requests = append(p.requests, d)
		}
	}
	by.needs, p.requests = append(by.needs, p.requests...), p.requests[:0]
	return loaded
}

func (p *prediction) load(d *Dependency, by *object) *object {
	o := p.byName[d.Name]
	if p.Musl && p.Provides(d.Name) && p.loader != nil {
		o = p.loader
	}
	if o == nil {
		found := p.search(search.Request{Name: d.Name, By: &by.Object, Preload: d.Preload})
		d.Path, d.Rule, d.Owner, d.Problem = found.path, found.rule, found.owner, found.problem
		if found.library == nil {
			return nil
		}
		o = p.add(found.library, found.aliases, &by.Object)
		o.ofSystem = o.ofSystem || d.Rule == search.RuleCache || d.Rule == search.RuleDefault || by.ofSystem && d.Owner != ""
	}
	d.Path = &o.alone.Path
	if o.parent == nil && o != p.root {
		o.parent, o.position = by, len(by.needs)+len(p.requests)
		if o == p.loader {
			d.Rule = RuleLoader
		}
	}
	return o
}

// checkVersions looks at the library that met by's needed name at an index.
func (p *prediction) checkVersions(d *Dependency, by *object, index int, o *object) {
	if by.satisfiedBy[index].Load() == o.file {
		return
	}
	missing := p.Rules().MissingVersions(by.file, d.Name, o.file)
	for _, version := range missing {
		p.failures = append(p.failures, Problem{
			Kind: MissingVersion, Name: version, NeededBy: by.Path, Path: d.Path, Detail: "it lacks that version",
		})
	}
	if missing != nil {
		d.Problem = "it lacks version " + strings.Join(missing, ", ")
	} else if !p.Musl { // which checks none
		by.satisfiedBy[index].Store(o.file)
	}
}

// outcome is how a search ends.
type outcome struct {
	library        *library // nil if it fails
	path           *string  // of a file that the loader refuses
	aliases        []string
	rule           search.Rule
	owner, problem string
}

// ordinarySearch is one that ends the same whoever asks.
type ordinarySearch struct {
	loader *search.Loader
	secure bool
	name   string
}

func (p *prediction) search(r search.Request) outcome {
	if p.Ordinary(r) {
		return p.searches.get(ordinarySearch{p.Loader, p.Secure, r.Name}, func() outcome { return p.searchDisk(r) })
	}
	return p.searchDisk(r)
}

func (p *prediction) searchDisk(r search.Request) outcome {
	found := p.Find(r, p)
	from, out := p.diskOf(found.Step), outcome{rule: found.Rule}
	if found.Owner != nil {
		out.owner = found.Owner.Path
	}
	switch {
	case found.PassedOver:
		return outcome{problem: fmt.Sprintf("%s; %s was passed over, since %v", notFound, from.absolute(found.Path), found.Err)}
	case found.Path == "":
		return outcome{problem: notFound}
	case found.Err != nil:
		out.path, out.problem = new(from.absolute(found.Path)), found.Err.Error()
	default:
		out.library = p.library(from, found.Path, found.File)
		out.aliases = p.Aliases(r.Name, found.File.Soname())
	}
	return out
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
