package rtld

import (
	"slices"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/trace"
)

func (mp *mapper) mapped(h *ptrace.Hit) {
	m := &trace.Mmap{Addr: h.Args[0], Size: h.Args[1], Prot: trace.Prot(h.Args[2] & 7), Flags: uint32(h.Args[3]), By: trace.ByLoader}
	if errno := mp.space.Errno(m.Addr); errno != 0 {
		m.Addr, m.Errno = 0, unix.ErrnoName(errno)
	}
	file := mp.file
	if file != nil && m.Flags&unix.MAP_ANONYMOUS == 0 && int32(h.Args[4]) == file.fd {
		m.Path, m.Offset = file.path, h.Args[5]*mp.space.Arch.MmapUnit
		if file.binary != nil && file.object == nil && m.Errno == "" {
			file.object = mp.firstMapping(file, m.Addr)
		}
	}
	switch {
	case file == nil || file.object == nil:
	case m.Errno != "":
		m.Object, file.failed = file.object.Object, true
	case file.object.holds(m.Addr):
		m.Object, m.Segment = file.object.Object, file.object.segmentAt(m.Addr)
	}
	mp.emit(m)
}

// firstMapping registers a library, whose place its first mapping decides. It is
// announced when the loader closes the file.
func (mp *mapper) firstMapping(file *openFile, addr uint64) *object {
	return mp.register(file.binary, addr-file.binary.facts.Start, func(l *trace.Load) {
		l.Path, l.Links, l.LinkerName, l.Namespace = file.path, file.links, file.linker, mp.namespace
		l.Name, l.By, l.Reason = file.request.Name, file.request.By, file.request.Reason
		if l.Reason == trace.ReasonProgram {
			l.Role = trace.RoleProgram
		}
	})
}

// protected also notices the end of an object's relocation, which the loader
// marks by locking its RELRO pages.
func (mp *mapper) protected(h *ptrace.Hit) {
	m := &trace.Mprotect{Addr: h.Args[1], Size: h.Args[2], Prot: trace.Prot(h.Args[3] & 7)}
	if errno := mp.space.Errno(h.Args[0]); errno != 0 {
		m.Errno = unix.ErrnoName(errno)
	}
	if o := mp.objectAt(m.Addr); o != nil {
		m.Object, m.Segment = o.Object, o.segmentAt(m.Addr)
		m.Relro = m.Prot == trace.ProtRead && o.RelroEnd != 0 && m.Addr == pageDown(o.RelroStart)
		if m.Relro {
			mp.relocator.relocated(o)
		}
	}
	mp.emit(m)
}

func (mp *mapper) unmapped(h *ptrace.Hit) {
	addr, size := h.Args[1], h.Args[2]
	if mp.space.Errno(h.Args[0]) != 0 {
		return
	}
	mp.routines.leaveDTFini()
	o := mp.objectAt(addr)
	mp.emit(&trace.Munmap{Addr: addr, Size: size, Object: o.id()})
	switch {
	case o == nil || addr != o.Start:
	case mp.file != nil && mp.file.object == o:
		mp.file.failed = true
	default:
		mp.unload(o)
	}
}

func (mp *mapper) unload(o *object) {
	mp.Flush() // queued bindings may lead to it
	mp.drop(o)
	mp.space.Forget(o.Start, o.End)
	mp.unrelocated = slices.DeleteFunc(mp.unrelocated, func(id trace.ObjectID) bool { return id == o.Object })
	mp.emit(&trace.Unload{Object: o.Object})
}
