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
	alone  search.Object // as if nothing had led to it
	file   *elf.File     // perhaps only its outline
	at     *place
	needed []string
	filter bool
	known  []knownRequest // for each needed name
}

// knownRequest is what earlier predictions have learned of a library's request.
type knownRequest struct {
	outcome     atomic.Pointer[outcome]  // of a search that is settled
	satisfiedBy atomic.Pointer[elf.File] // has the versions that are required of it
}

// symbols gives the file with all its tables.
func (l *library) symbols() *elf.File {
	whole, _ := l.at.openWhole()
	return cmp.Or(whole, l.file)
}

// object is a library that would be loaded.
type object struct {
	search.Object
	*library
	ofSystem     bool // found where the loader looks unasked
	dependencies []*object
	// These are indices into the prediction's requests. The tree shows an object's own, from
	// first up to end, under the one that first asked for it.
	first, end, askedAt int
	asked               bool
}

// carried is the ID of an object of this machine that is to run under another root.
// What it finds through $ORIGIN goes there with it.
const carried = 1

func (p *prediction) library(from *disk, at *place, path string, f *elf.File) *library {
	return *at.library.get(func(made **library) {
		l := &library{alone: *search.NewObject(0, from.absolute(path), f, nil), file: f, at: at, needed: f.Needed()}
		l.filter, l.known = f.Filtees() != nil, make([]knownRequest, len(l.needed))
		if from != p.system {
			l.alone.ID = carried
			p.carried.Store(strings.Clone(l.alone.Path), true)
		}
		*made = l
	})
}

// add loads a library for a request, unless it is loaded under another name.
func (p *prediction) add(l *library, aliases []string, neededBy *search.Object) *object {
	o := p.byFile[l.file]
	if o == nil {
		if len(p.byFile) == len(p.objects) { // else one of an earlier prediction is left
			p.objects = append(p.objects, &object{library: l})
		}
		o = p.objects[len(p.byFile)]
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

func (p *prediction) loadDependencies(o *object) (needed, filtees []*object) {
	if o != p.root { // whose requests start with the preloads
		o.first = len(p.requests)
	}
	o.dependencies = p.loadAll(o.dependencies, o, o.needed, Dependency{})
	if o.filter {
		filtees = p.loadAll(nil, o, p.Filtees(o.file), Dependency{Filtee: true})
	}
	o.end = len(p.requests)
	return o.dependencies, filtees
}

// loadAll makes a request like the given one for each name, and appends what they load.
func (p *prediction) loadAll(loaded []*object, by *object, names []string, like Dependency) []*object {
	for i, name := range names {
		d := like
		d.Name, d.Rule = name, RuleLoaded
		var known *knownRequest
		if !d.Preload && !d.Filtee {
			known = &by.known[i]
		}
		o := p.load(&d, by, known)
		switch {
		case o != nil:
			loaded = append(loaded, o)
			if known != nil {
				p.checkVersions(&d, by, o, known)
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
	return loaded
}

func (p *prediction) load(d *Dependency, by *object, known *knownRequest) *object {
	o := p.byName[d.Name]
	if p.Musl && p.Provides(d.Name) && p.loader != nil {
		o = p.loader
	}
	if o == nil {
		found := p.search(search.Request{Name: d.Name, By: &by.Object, Preload: d.Preload}, known)
		d.Path, d.Rule, d.Owner, d.Problem = found.path, found.rule, found.owner, found.problem
		if found.library == nil {
			return nil
		}
		o = p.add(found.library, found.aliases, &by.Object)
		o.ofSystem = o.ofSystem || d.Rule == search.RuleCache || d.Rule == search.RuleDefault || by.ofSystem && d.Owner != ""
	}
	d.Path = &o.alone.Path
	if !o.asked && o != p.root {
		o.asked, o.askedAt = true, len(p.requests)
		if o == p.loader {
			d.Rule = RuleLoader
		}
	}
	return o
}

// checkVersions looks at the library that met one of by's needed names.
func (p *prediction) checkVersions(d *Dependency, by, o *object, known *knownRequest) {
	if known.satisfiedBy.Load() == o.file {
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
		known.satisfiedBy.Store(o.file)
	}
}

// outcome is how a search ends.
type outcome struct {
	loader         *search.Loader
	library        *library // nil if it fails
	path           *string  // of a file that the loader refuses
	aliases        []string
	rule           search.Rule
	owner, problem string
}

// ordinarySearch is one that ends the same whoever asks.
type ordinarySearch struct {
	loader *search.Loader
	name   string
}

// search does not repeat one whose outcome is known, which may be nil.
func (p *prediction) search(r search.Request, known *knownRequest) *outcome {
	if known == nil {
		return new(p.searchDisk(r))
	}
	out := known.outcome.Load()
	if out != nil && out.loader == p.Loader && p.Settled(r, out.owner == r.By.Path) {
		return out
	}
	if p.Ordinary(r) {
		out = p.searches.get(ordinarySearch{p.Loader, r.Name}, func(out *outcome) { *out = p.searchDisk(r) })
	} else {
		out = new(p.searchDisk(r))
	}
	if p.Settled(r, out.owner == r.By.Path) {
		known.outcome.Store(out)
	}
	return out
}

func (p *prediction) searchDisk(r search.Request) outcome {
	found := p.Find(r, p)
	from, out := p.diskOf(found.Step), outcome{loader: p.Loader}
	switch {
	case found.PassedOver:
		out.problem = fmt.Sprintf("%s; %s was passed over, since %v", notFound, from.absolute(found.Path), found.Err)
		return out
	case found.Path == "":
		out.problem = notFound
		return out
	case found.Err != nil:
		out.path, out.problem = new(from.absolute(found.Path)), found.Err.Error()
	default:
		out.library = p.library(from, from.stat(found.Path), found.Path, found.File)
		out.aliases = p.Aliases(r.Name, found.File.Soname())
	}
	out.rule = found.Rule
	if found.Owner != nil {
		out.owner = found.Owner.Path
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
	from := p.diskOf(step)
	return from.open(from.stat(path))
}

func (p *prediction) Mode(step search.Step, path string) os.FileMode {
	if at := p.diskOf(step).stat(path); at.err == nil {
		return at.mode()
	}
	return 0
}
