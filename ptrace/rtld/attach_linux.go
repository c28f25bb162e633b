package rtld

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/trace"
)

// Attach follows a process that is already running. Its first events describe it
// as it stands.
func Attach(pid int, o Options) (*Session, error) {
	if pid == os.Getpid() {
		return nil, errors.New("ldtui cannot attach to itself; give the ID of another process")
	}
	return begin(o, func(s *Session) error {
		w := s.w
		w.attached = true
		process, err := w.tracer.Attach(pid)
		switch {
		case errors.Is(err, unix.ESRCH):
			return fmt.Errorf("there is no process %d; find its ID with ps or pgrep", pid)
		case err != nil:
			return fmt.Errorf("cannot attach to process %d: %s", pid, ptraceRemedy(true))
		}
		w.rootPID = process.PID
		return nil
	})
}

// snapshot reports a process as it was found, and hooks it.
func (w *watcher) snapshot(t *thread, stopped ptrace.Stopped) {
	mappings, ok := w.beginImage(t, stopped, true)
	if !ok {
		return
	}
	for _, other := range w.threads {
		if other.Process == t.Process {
			other.image = t.image
		}
	}
	if t.loader != 0 {
		w.adoptListed(t, mappings, true)
	}
	for _, m := range mappings {
		w.emit(t.describe(m, trace.ByFound))
	}
	var objects []*object
	for _, ids := range t.namespaces {
		for _, id := range ids {
			objects = append(objects, t.byID[id])
			w.announce(t, t.byID[id])
		}
	}
	w.hookLoader(t, stopped)
	for _, o := range objects {
		w.hookLibrary(t, o)
		// An object that is being loaded just now is reported when that is done.
		if t.loader != 0 && !o.relocated && t.looksRelocated(o, mappings) {
			w.readFound(t, o)
		}
	}
}

func (t *thread) looksRelocated(o *object, mappings []mapping) bool {
	if start := pageDown(o.RelroStart); start < pageDown(o.RelroEnd) && mappingAt(mappings, start).perms == "r--p" {
		return true
	}
	return new(slotReader).anyWritten(t.space, o)
}

// readFound reports the slots of an object that was relocated unobserved.
func (w *watcher) readFound(t *thread, o *object) {
	w.readSlots(t, o, &trace.Relocate{Found: true})
	o.sawInit = true
	b := t.binder(o, true)
	for i := range o.bound {
		reloc, _ := o.file.PLTReloc(i)
		value, ok := w.slots.read(o.Base+reloc.Offset, reloc.Width)
		if !ok || !o.waitsForCall(reloc) || value == o.Base+o.file.Word(reloc.Offset) {
			continue
		}
		bind := o.asLazy(b.bind(slotValue{reloc, value}))
		b.judge(&bind, reloc)
		o.bound[i] = true
		w.emit(ownCopy(bind))
	}
}

// adoptListed registers the objects on the loader's lists that were not seen
// being mapped, and returns them. Who asked for each is inferred from DT_NEEDED.
func (w *watcher) adoptListed(t *thread, mappings []mapping, found bool) (adopted []*object) {
	heads, _ := t.listHeads()
	for namespace, head := range heads {
		t.walk(head, func(linkMap uint64, fields []uint64) {
			// dlclose unmaps an object before it takes it off the list.
			if m := mappingAt(mappings, fields[lDynamic]); m.end != 0 && t.objectAt(fields[lDynamic]) == nil {
				if o := w.adopt(t, m, fields, namespace, found); o != nil {
					adopted = append(adopted, o)
				}
			}
			t.pair(linkMap, fields)
		})
	}
	return adopted
}

func (w *watcher) adopt(t *thread, m mapping, fields []uint64, namespace int, found bool) *object {
	name := cmp.Or(t.space.Text(fields[lName]), m.path)
	file, err := w.readMapped(t, m)
	if err != nil {
		w.gap(name, err.Error())
		return nil
	}
	return w.register(t, file, fields[lAddr], func(l *trace.Load) {
		if l.Path = m.path; name != "" && name[0] == '/' {
			l.Path = tidy(name)
		}
		l.Links, l.Namespace, l.Found = t.links(l.Path, m.path), namespace, found
		if t.program == 0 {
			l.Role = trace.RoleProgram
			return
		}
		l.Name, l.By, l.Reason = t.inferRequest(l, name)
	})
}

func (im *image) inferRequest(l *trace.Load, name string) (string, trace.ObjectID, trace.Reason) {
	for _, preload := range im.search.SplitPreload(lookupEnv(im.env, "LD_PRELOAD")) {
		if leadsTo(preload, name) {
			return preload, im.program, trace.ReasonPreload
		}
	}
	if l.Namespace < len(im.namespaces) {
		for _, id := range im.namespaces[l.Namespace] {
			for _, needed := range im.byID[id].Needed {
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
func (w *watcher) debugState(t *thread, _ *ptrace.Hit) {
	heads, consistent := t.listHeads()
	if !consistent || len(heads) == 0 {
		return
	}
	listed := map[uint64]bool{}
	for _, head := range heads {
		t.walk(head, func(linkMap uint64, _ []uint64) { listed[linkMap] = true })
	}
	for _, o := range slices.Clone(t.byAddr) {
		if o.Role == trace.RoleLibrary && !listed[o.linkMap] {
			w.emit(&trace.Munmap{Addr: o.Start, Size: o.End - o.Start, Object: o.Object})
			w.unload(t, o)
		}
	}
	mappings := t.mappings()
	for _, o := range w.adoptListed(t, mappings, false) {
		for _, m := range mappings {
			if o.holds(m.start) {
				w.emit(t.describe(m, trace.ByFound))
			}
		}
		w.announce(t, o)
		t.unrelocated = append(t.unrelocated, o.Object)
	}
	t.wanted = nil
	if !slices.ContainsFunc(t.unrelocated, func(id trace.ObjectID) bool { return !t.looksRelocated(t.byID[id], mappings) }) {
		w.finishRelocation(t)
	}
}
