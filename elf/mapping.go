package elf

import (
	"bytes"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// copyLimit is the size up to which copying a file costs little more than mapping it.
const copyLimit = 24 << 10

// The sizes of the two samples of a mapped file. They hold its build ID and its last section header.
const headSize, tailSize = 1024, 64

// Mapping owns the bytes of a file. A mapped file keeps its disk space and keeps its file
// system busy, so it has to be closed.
type Mapping struct {
	Data []byte // read-only

	samples  []byte // nil if Data is a copy
	closed   atomic.Bool
	reserved bool // its addresses are given back when it is collected
}

func mapFD(fd int) (*Mapping, error) {
	size, err := regularSize(fd)
	if err != nil {
		return nil, err
	}
	if size <= copyLimit {
		data, err := readFD(fd, size)
		return &Mapping{Data: data}, err
	}
	addr, err := unix.MmapPtr(fd, 0, nil, uintptr(size), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	m := &Mapping{Data: unsafe.Slice((*byte)(addr), size), samples: make([]byte, headSize+tailSize)}
	_, _ = unix.Pread(fd, m.samples[:headSize], 0) // a failure makes it count as changed
	_, _ = unix.Pread(fd, m.samples[headSize:], int64(size-tailSize))
	return m, nil
}

// Close lets go of the file. Its addresses stay reserved, so that a late read faults (see
// [Guard]) and never meets another file's bytes.
func (m *Mapping) Close() {
	if m == nil || m.closed.Swap(true) || m.samples == nil {
		return
	}
	_ = m.remap(-1, unix.PROT_NONE, unix.MAP_ANON) // it replaces one whole mapping, which needs no memory
	if !m.reserved {
		m.reserved = true
		runtime.AddCleanup(m, func(data []byte) { _ = unix.MunmapPtr(unsafe.Pointer(&data[0]), uintptr(len(data))) }, m.Data)
	}
}

func (m *Mapping) remap(fd, prot, flags int) error {
	_, err := unix.MmapPtr(fd, 0, unsafe.Pointer(&m.Data[0]), uintptr(len(m.Data)), prot, flags|unix.MAP_PRIVATE|unix.MAP_FIXED)
	return err
}

// Close lets go of a file that [Open] or [OpenFD] read. Nothing that points into it may be used
// until it is reopened.
func (f *File) Close() { f.mapping.Close() }

// Closed reports whether the file has been closed and not reopened.
func (f *File) Closed() bool { return f.mapping != nil && f.mapping.closed.Load() }

// Reopen brings a closed file back, with all that was worked out from it. The descriptor must
// be of the same file, unchanged.
func (f *File) Reopen(fd int) error {
	m := f.mapping
	if f.Closed() && m.samples != nil {
		if err := m.remap(fd, unix.PROT_READ, 0); err != nil {
			return err
		}
	}
	m.closed.Store(false)
	return nil
}

// Readable reports whether the file still reads as it did when it was opened. One that has
// been overwritten in place does not, and neither does a large one that has been closed.
func (f *File) Readable() (same bool) {
	m := f.mapping
	if m == nil || m.samples == nil {
		return true
	}
	_ = Guard(func() {
		same = !f.Closed() && bytes.Equal(m.Data[:headSize], m.samples[:headSize]) &&
			bytes.Equal(m.Data[len(m.Data)-tailSize:], m.samples[headSize:])
	})
	return same
}
