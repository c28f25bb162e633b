package rtld

import (
	"cmp"
	"slices"
	"strings"

	"ldtui/ptrace"
	"ldtui/trace"
)

// snapshot reports a process as it was found, and hooks it.
func (cs *census) snapshot(stopped ptrace.Stopped) {
	mappings, ok := cs.beginImage(stopped, true)
	if !ok {
		return
	}
	if cs.loader != 0 {
		cs.adoptListed(mappings, true)
	}
	for _, m := range mappings {
		cs.emit(cs.describe(m, trace.ByFound))
	}
	var objects []*object
	for _, ids := range cs.namespaces {
		for _, id := range ids {
			objects = append(objects, cs.byID[id])
			cs.announce(cs.byID[id])
		}
	}
	cs.planter.hookLoader(stopped)
	for _, o := range objects {
		cs.planter.hookLibrary(o)
		// An object that is being loaded just now is reported when that is done.
		if cs.loader != 0 && !o.relocated && o.fileChange == unchanged && cs.looksRelocated(o, mappings) {
			cs.readFound(o)
		}
	}
	for _, o := range objects {
		cs.reportStale(o.Path, o, mappings.At(o.Start))
	}
}

func (cs *census) looksRelocated(o *object, mappings ptrace.Mappings) bool {
	if start := pageDown(o.RelroStart); start < pageDown(o.RelroEnd) && mappings.At(start).Perms == "r--p" {
		return true
	}
	return new(slotReader).anyWritten(cs.space, o)
}

// readFound reports the slots of an object that was relocated unobserved.
func (cs *census) readFound(o *object) {
	cs.relocator.readSlots(o, &trace.Relocate{Found: true})
	o.sawInit = true
	b := cs.binder(o, true)
	for i := range o.bound {
		reloc, _ := o.file.PLTReloc(i)
		value, ok := cs.slots.read(o.Base+reloc.Offset, reloc.Width)
		if !ok || !o.waitsForCall(reloc) || value == o.Base+o.file.Word(reloc.Offset) {
			continue
		}
		bind := b.bind(slotValue{reloc, value})
		o.markLazy(&bind)
		b.judge(&bind, reloc)
		o.bindSlot(i, value)
		cs.emit(bind.Clone())
	}
}

// adoptListed registers the objects on the loader's lists that were not seen
// being mapped, and returns them. Who asked for each is inferred from DT_NEEDED.
func (cs *census) adoptListed(mappings ptrace.Mappings, found bool) (adopted []*object) {
	heads, _ := cs.listHeads()
	for namespace, head := range heads {
		cs.walk(head, func(linkMap uint64, fields []uint64) {
			// dlclose unmaps an object before it takes it off the list.
			if mappings.At(fields[lDynamic]).End != 0 && cs.objectAt(fields[lDynamic]) == nil {
				if o := cs.adopt(mappings, fields, namespace, found); o != nil {
					adopted = append(adopted, o)
				}
			}
			cs.pair(linkMap, fields)
		})
	}
	return adopted
}

func (cs *census) adopt(mappings ptrace.Mappings, fields []uint64, namespace int, found bool) *object {
	m := mappings.At(fields[lDynamic])
	path := formerName(m.Path)
	name := cmp.Or(cs.space.Text(fields[lName]), path)
	if strings.HasPrefix(name, "/") {
		path = tidy(name)
	}
	file, err := cs.readMapped(m)
	if err != nil {
		cs.gap(name, err.Error())
		cs.reportStale(path, nil, m)
		return nil
	}
	change := unchanged
	if found {
		change = cs.changeOf(file, fields[lAddr], fields[lDynamic], mappings)
	}
	o := cs.register(file, fields[lAddr], func(l *trace.Load) {
		if change != unchanged {
			keepWhatIsMapped(l, m, mappings)
			cs.gap("the build and the bindings of "+path, "its file has been written to since it was loaded")
		}
		l.Path, l.Links, l.Namespace, l.Found = path, cs.links(path, formerName(m.Path)), namespace, found
		if cs.program == 0 {
			l.Role = trace.RoleProgram
			return
		}
		l.Name, l.By, l.Reason = cs.inferRequest(l, name)
	})
	o.fileChange = change
	return o
}

func (im *image) inferRequest(l *trace.Load, name string) (string, trace.ObjectID, trace.Reason) {
	for _, preload := range im.search.Preloads() {
		if leadsTo(preload, name) {
			return preload, im.program, trace.ReasonPreload
		}
	}
	if l.Namespace < len(im.namespaces) {
		for _, id := range im.namespaces[l.Namespace] {
			for _, needed := range slices.Concat(im.byID[id].Needed, im.byID[id].Filtees) {
				if needed == l.Soname || leadsTo(needed, name) {
					return needed, id, trace.ReasonNeeded
				}
			}
		}
	}
	return name, 0, trace.ReasonDlopen
}

// debugState serves a loader whose system calls ldtui cannot follow. It compares
// the loader's lists with what is known.
func (cs *census) debugState() {
	heads, consistent := cs.listHeads()
	if !consistent || len(heads) == 0 {
		return
	}
	listed := map[uint64]bool{}
	for _, head := range heads {
		cs.walk(head, func(linkMap uint64, _ []uint64) { listed[linkMap] = true })
	}
	for _, o := range slices.Clone(cs.byAddr) {
		if o.Role == trace.RoleLibrary && !listed[o.linkMap] {
			cs.emit(&trace.Munmap{Addr: o.Start, Size: o.End - o.Start, Object: o.Object})
			cs.mapper.unload(o)
		}
	}
	mappings := cs.mappings()
	for _, o := range cs.adoptListed(mappings, false) {
		for _, m := range mappings {
			if o.holds(m.Start) {
				cs.emit(cs.describe(m, trace.ByFound))
			}
		}
		cs.announce(o)
		cs.unrelocated = append(cs.unrelocated, o.Object)
	}
	cs.wanted = nil
	if !slices.ContainsFunc(cs.unrelocated, func(id trace.ObjectID) bool { return !cs.looksRelocated(cs.byID[id], mappings) }) {
		cs.relocator.finishRelocation()
	}
}
