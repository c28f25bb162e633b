package elf

import (
	"errors"
	"io/fs"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// Open reads the program or library at path. It never blocks on a pipe or a
// device. A large file stays mapped until it is closed.
func Open(path string) (*File, error) { return withFile(path, OpenFD) }

// OpenFD is [Open] for a descriptor, which the caller still has to close.
func OpenFD(fd int) (f *File, err error) {
	m, err := mapFD(fd)
	if err != nil {
		return nil, err
	}
	defer func() { // on a fault too
		if f == nil {
			m.Close()
		}
	}()
	if f, err = Parse(m.Data); err == nil {
		f.mapping = m
	}
	return f, err
}

// Map gives the bytes of a regular file of any format, as [Open] does.
func Map(path string) (*Mapping, error) { return withFile(path, mapFD) }

// Contents returns a copy of a regular file of any format.
func Contents(path string) ([]byte, error) {
	return withFile(path, func(fd int) ([]byte, error) {
		size, err := regularSize(fd)
		if err != nil {
			return nil, err
		}
		return readFD(fd, size)
	})
}

func withFile[T any](path string, read func(fd int) (T, error)) (none T, err error) {
	// Opening a device can have effects of its own, so look first.
	var stat unix.Stat_t
	if unix.Stat(path, &stat) == nil {
		if err := requireRegular(&stat); err != nil {
			return none, err
		}
	}
	fd, err := openRegular(path)
	if err != nil {
		return none, err
	}
	defer unix.Close(fd)
	return read(fd)
}

// openRegular does not block, even if the file has just become something else.
func openRegular(path string) (int, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return fd, nil
}

func regularSize(fd int) (int, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return 0, err
	}
	return int(stat.Size), requireRegular(&stat)
}

func readFD(fd, size int) ([]byte, error) {
	data := make([]byte, size)
	for done := 0; done < size; {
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

// Guard runs read on this goroutine. If a mapped file has been truncated or closed
// since it was opened, touching its lost pages ends read with [ErrShrank], where it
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
