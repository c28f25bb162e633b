package rtld

import (
	"maps"
	"slices"
	"sort"
	"strings"

	"ldtui/elf/scope"
	"ldtui/elf/search"
	"ldtui/ptrace"
	"ldtui/trace"
)

// maxUnloaded is how many unloaded objects are kept to name a crash address.
const maxUnloaded = 256

// image is one program in one address space, with the objects loaded into it.
type image struct {
	fileSystem
	users   int             // processes: a vfork child shares its parent's
	unusual map[string]bool // the file cache's
	muslImage
	programNames
	space  *ptrace.Space
	flavor trace.Flavor
	hooked bool
	search search.Process

	program, loader trace.ObjectID
	byID            map[trace.ObjectID]*object
	byAddr          []*object
	byName          map[objectName]trace.ObjectID
	byLinkMap       map[uint64]trace.ObjectID
	namespaces      [][]trace.ObjectID // each in load order
	unloaded        []*object
	unique          scope.Unique[trace.ObjectID] // as of the last binding that was handed out
	global          searchList                   // as last read, unless an object has gone since

	pathBuffer uint64 // where --use puts a path for the loader
	watched    watchList
	stderr     stderrWatch
	residue    residue

	main        uint64         // its address, until it is entered
	oldInit     uint64         // __libc_csu_init, the same
	lastLocated trace.Location // a loop calls dlsym from one place
	pageCounts  int            // how often resident pages were counted
}

// object is a loaded file. A fork copies it, so all that it points to is either
// never modified or cloned by [image.clone].
type object struct {
	*trace.Load
	file     *binary
	searcher *search.Object
	names    []string // by which a request finds it without a search
	linkMap  uint64

	relocated  bool
	scopes     []trace.ObjectID // the owners of the lists that it looks in
	members    []trace.ObjectID // its own search list, if it has one
	keepsSlots bool             // its resolver may leave them as they are
	defers     bool             // as musl does, its loader may fill a slot later
	bound      []bool           // by index in DT_JMPREL; empty unless it binds lazily
	log        slotLog

	lostBindings bool       // its file was overwritten
	fileChange   fileChange // before ldtui attached

	routines []routine
	next     int // of routines
	sawInit  bool
	sawFini  bool
}

type objectName struct {
	namespace int
	name      string
}

func newImage(space *ptrace.Space, fs fileSystem, files *fileCache) *image {
	return &image{
		users: 1, space: space, fileSystem: fs, unusual: files.unusual, flavor: trace.Unknown, unique: scope.Unique[trace.ObjectID]{},
		byID: map[trace.ObjectID]*object{}, byName: map[objectName]trace.ObjectID{}, byLinkMap: map[uint64]trace.ObjectID{},
	}
}

func (im *image) clone(space *ptrace.Space) *image {
	c := *im
	c.space, c.byName, c.byLinkMap = space, maps.Clone(im.byName), maps.Clone(im.byLinkMap)
	c.unique = scope.Unique[trace.ObjectID]{} // the caller fills it in
	c.unloaded, c.namespaces = slices.Clone(im.unloaded), slices.Clone(im.namespaces)
	for i, ids := range c.namespaces {
		c.namespaces[i] = slices.Clone(ids)
	}
	c.byID, c.byAddr = make(map[trace.ObjectID]*object, len(im.byID)), make([]*object, len(im.byAddr))
	for i, o := range im.byAddr {
		copied := *o
		copied.bound, copied.log = slices.Clone(o.bound), o.log.forked()
		c.byID[o.Object], c.byAddr[i] = &copied, &copied
	}
	return &c
}

func (im *image) add(o *object) {
	im.byID[o.Object] = o
	im.byAddr = slices.Insert(im.byAddr, im.after(o.Start), o)
	for len(im.namespaces) <= o.Namespace {
		im.namespaces = append(im.namespaces, nil)
	}
	im.namespaces[o.Namespace] = append(im.namespaces[o.Namespace], o.Object)
	im.addNames(o, im.search.Aliases(o.Name, o.Soname)...)
}

func (im *image) addNames(o *object, names ...string) {
	for _, name := range names {
		if key := (objectName{o.Namespace, name}); im.byName[key] == 0 {
			im.byName[key], o.names = o.Object, append(slices.Clip(o.names), name)
		}
	}
}

func (im *image) remove(o *object) {
	delete(im.byID, o.Object)
	delete(im.byLinkMap, o.linkMap)
	im.global = searchList{} // the next object may get the same link map
	for _, name := range o.names {
		delete(im.byName, objectName{o.Namespace, name})
	}
	im.byAddr = slices.DeleteFunc(im.byAddr, func(other *object) bool { return other == o })
	im.namespaces[o.Namespace] = slices.DeleteFunc(im.namespaces[o.Namespace], func(id trace.ObjectID) bool { return id == o.Object })
	im.unloaded = append(im.unloaded[max(0, len(im.unloaded)-maxUnloaded+1):], o)
}

// named finds the object that a request for name would get without a search.
func (im *image) named(namespace int, name string) *object {
	if id := im.byName[objectName{namespace, name}]; id != 0 {
		return im.byID[id]
	}
	// One loader serves every namespace.
	if im.loader != 0 && (im.byName[objectName{0, name}] == im.loader || im.search.Provides(name)) {
		return im.byID[im.loader]
	}
	return nil
}

// after gives the index of the first object that starts above addr.
func (im *image) after(addr uint64) int {
	return sort.Search(len(im.byAddr), func(i int) bool { return im.byAddr[i].Start > addr })
}

// objectAt finds the object whose pages hold addr, or nil.
func (im *image) objectAt(addr uint64) *object {
	if i := im.after(addr); i > 0 && im.byAddr[i-1].holds(addr) {
		return im.byAddr[i-1]
	}
	for _, id := range [...]trace.ObjectID{im.loader, im.program} { // another may lie in one of their holes
		if o := im.byID[id]; o != nil && o.holds(addr) {
			return o
		}
	}
	return nil
}

// holds reports whether addr is in the object's pages. The loader reserves the
// holes between a library's segments, but the kernel leaves them free.
func (o *object) holds(addr uint64) bool {
	return o.Start <= addr && addr < pageUp(o.End) && (o.Reason != "" || slices.ContainsFunc(o.Segments, func(s trace.Segment) bool {
		return pageDown(s.Addr) <= addr && addr < pageUp(s.Addr+s.Size)
	}))
}

// id is safe to call on nil.
func (o *object) id() trace.ObjectID {
	if o == nil {
		return 0
	}
	return o.Object
}

// segmentAt counts the object's segments from 1, and is 0 between them. A page
// that two segments share goes to the later.
func (o *object) segmentAt(addr uint64) int {
	for i, s := range slices.Backward(o.Segments) {
		if pageDown(s.Addr) <= addr && addr < s.Addr+s.Size {
			return i + 1
		}
	}
	return 0
}

// locate names an address.
func (im *image) locate(addr uint64) trace.Location {
	if o := im.objectAt(addr); addr != im.lastLocated.Addr || o.id() != im.lastLocated.Object {
		im.lastLocated = o.locate(addr)
	}
	return im.lastLocated
}

// locate is safe to call on nil.
func (o *object) locate(addr uint64) trace.Location {
	if o == nil {
		return trace.Location{Addr: addr}
	}
	at := trace.Location{Addr: addr, Object: o.Object, Offset: addr - o.Base}
	if !o.file.Readable() {
		return at
	}
	if name, offset, ok := o.file.SymbolAt(at.Offset); ok {
		if name != o.file.lastFunction { // one function often makes many calls in a row
			o.file.lastFunction = strings.Clone(name)
		}
		at.Function, at.Offset = o.file.lastFunction, offset
	}
	return at
}
