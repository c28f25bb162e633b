package elf

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// readLimit is the size up to which copying a file costs little more than
// mapping it. A copy cannot change, and is freed when it is no longer used.
const readLimit = 24 << 10

// maxMappedFiles leaves half of Linux's usual limit on mappings to the runtime.
const maxMappedFiles = 1 << 15

var mappedFiles atomic.Int32

// Open reads the program or library at path. It never blocks on a pipe or a
// device. A large file stays mapped for the life of the process, so callers
// should open each file once.
func Open(path string) (*File, error) {
	data, err := Contents(path)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// OpenFD is [Open] for a descriptor, which the caller still has to close.
func OpenFD(fd int) (*File, error) {
	data, err := contents(fd)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Contents returns the bytes of a regular file of any format, read or mapped as
// [Open] does. They must not be written to.
func Contents(path string) ([]byte, error) {
	// Opening a device can have effects of its own, so look first.
	var stat unix.Stat_t
	if unix.Stat(path, &stat) == nil {
		if err := requireRegular(&stat); err != nil {
			return nil, err
		}
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	return contents(fd)
}

func contents(fd int) ([]byte, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return nil, err
	}
	if err := requireRegular(&stat); err != nil {
		return nil, err
	}
	if stat.Size > readLimit {
		if mappedFiles.Add(1) > maxMappedFiles {
			return nil, fmt.Errorf("it is past the limit of %d different large files in one run", maxMappedFiles)
		}
		return unix.Mmap(fd, 0, int(stat.Size), unix.PROT_READ, unix.MAP_PRIVATE)
	}
	data := make([]byte, stat.Size)
	for done := 0; done < len(data); {
		n, err := unix.Pread(fd, data[done:], int64(done))
		if err != nil {
			return nil, err
		}
		if n == 0 {
			return data[:done], nil
		}
		done += n
	}
	return data, nil
}

func requireRegular(stat *unix.Stat_t) error {
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return nil
	case unix.S_IFDIR:
		return &FormatError{KindNotRegular, "a directory"}
	}
	return &FormatError{KindNotRegular, "a device, pipe or socket, not a regular file"}
}

// ErrShrank is the result of [Guard] when a mapped file was cut short.
var ErrShrank = errors.New("a file was cut short while it was being read")

// Guard runs read on this goroutine. If a mapped file has been truncated since
// it was opened, touching its lost pages ends read with [ErrShrank], where it
// would otherwise kill the process. Strings that outlive read must be cloned.
func Guard(read func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = ErrShrank
		default:
			panic(cause)
		}
	}()
	read()
	return nil
}
