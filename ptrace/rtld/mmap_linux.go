package rtld

import (
	"slices"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/trace"
)

func (w *watcher) mapped(t *thread, h *ptrace.Hit) {
	m := &trace.Mmap{Addr: h.Args[0], Size: h.Args[1], Prot: trace.Prot(h.Args[2] & 7), Flags: uint32(h.Args[3]), By: trace.ByLoader}
	if errno := t.errno(m.Addr); errno != 0 {
		m.Addr, m.Errno = 0, unix.ErrnoName(errno)
	}
	file := t.file
	if file != nil && m.Flags&unix.MAP_ANONYMOUS == 0 && int32(h.Args[4]) == file.fd {
		m.Path, m.Offset = file.path, h.Args[5]*t.space.Arch.MmapUnit
		if file.binary != nil && file.object == nil && m.Errno == "" {
			file.object = w.firstMapping(t, file, m.Addr)
		}
	}
	switch {
	case file == nil || file.object == nil:
	case m.Errno != "":
		m.Object, file.failed = file.object.Object, true
	case file.object.holds(m.Addr):
		m.Object, m.Segment = file.object.Object, file.object.segmentAt(m.Addr)
	}
	w.emit(m)
}

// firstMapping registers a library, whose place its first mapping decides. It is
// announced when the loader closes the file.
func (w *watcher) firstMapping(t *thread, file *openFile, addr uint64) *object {
	return w.register(t, file.binary, addr-file.binary.facts.Start, func(l *trace.Load) {
		l.Path, l.Links, l.LinkerName, l.Namespace = file.path, file.links, file.linker, t.namespace
		l.Name, l.By, l.Reason = file.request.Name, file.request.By, file.request.Reason
		if l.Reason == trace.ReasonProgram {
			l.Role = trace.RoleProgram
		}
	})
}

// protected also notices the end of an object's relocation, which the loader
// marks by locking its RELRO pages.
func (w *watcher) protected(t *thread, h *ptrace.Hit) {
	m := &trace.Mprotect{Addr: h.Args[1], Size: h.Args[2], Prot: trace.Prot(h.Args[3] & 7)}
	if errno := t.errno(h.Args[0]); errno != 0 {
		m.Errno = unix.ErrnoName(errno)
	}
	if o := t.objectAt(m.Addr); o != nil {
		m.Object, m.Segment = o.Object, o.segmentAt(m.Addr)
		if m.Relro = m.Prot == trace.ProtRead && o.RelroEnd != 0 && m.Addr == pageDown(o.RelroStart); m.Relro {
			w.relocated(t, o)
		}
	}
	w.emit(m)
}

func (w *watcher) unmapped(t *thread, h *ptrace.Hit) {
	addr, size := h.Args[1], h.Args[2]
	if t.errno(h.Args[0]) != 0 {
		return
	}
	w.leaveDTFini(t)
	o := t.objectAt(addr)
	w.emit(&trace.Munmap{Addr: addr, Size: size, Object: o.id()})
	switch {
	case o == nil || addr != o.Start:
	case t.file != nil && t.file.object == o:
		t.file.failed = true
	default:
		w.unload(t, o)
	}
}

func (w *watcher) unload(t *thread, o *object) {
	w.deliverAll() // queued bindings may lead to it
	t.remove(o)
	t.space.Forget(o.Start, o.End)
	t.unrelocated = slices.DeleteFunc(t.unrelocated, func(id trace.ObjectID) bool { return id == o.Object })
	w.emit(&trace.Unload{Object: o.Object})
}
