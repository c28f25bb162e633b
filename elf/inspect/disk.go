package inspect

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/elf/search"
)

// disk is the files under one root. It looks at each path once and opens each file
// once, so two paths to a file give the same [elf.File]. It is safe for concurrent use.
type disk struct {
	outlines bool // open reads no symbols
	root     search.Root
	paths    memo[string, place]
	files    memo[fileID, file]
	reals    memo[string, string]
	loaders  memo[string, loader]
}

// place is what a path leads to.
type place struct {
	*file   // nil if there is an error
	err     error
	library once[*library]
}

// file is an inode, with each form of it that has been read.
type file struct {
	host           string // by which ldtui can open it
	status         unix.Stat_t
	outline, whole once[opened[elf.File]]
	contents       once[opened[elf.Mapping]]
}

// loader is one that has been read, with the names that it preloads into every program.
type loader struct {
	*search.Loader
	preloads []string
}

type fileID struct{ device, inode uint64 }

// opened is one form of a file, or why it cannot be read so.
type opened[T any] struct {
	form *T
	err  error
}

func (d *disk) stat(name string) *place {
	return d.paths.get(name, func(at *place) {
		host := d.root.Path(name)
		var status unix.Stat_t
		if err := unix.Stat(host, &status); err != nil {
			at.err = &os.PathError{Op: "open", Path: name, Err: err}
			return
		}
		id := fileID{uint64(status.Dev), status.Ino} //nolint:unconvert // narrower on macOS
		at.file = d.files.get(id, func(f *file) { f.host, f.status = host, status })
	})
}

// mode has what a search asks about.
func (f *file) mode() (mode os.FileMode) {
	if f.status.Mode&unix.S_ISUID != 0 {
		mode = os.ModeSetuid
	}
	switch f.status.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return mode
	case unix.S_IFDIR:
		return mode | os.ModeDir
	}
	return mode | os.ModeIrregular
}

func (at *place) regular() bool { return at.err == nil && at.mode().IsRegular() }

func (d *disk) open(at *place) (*elf.File, error) {
	if d.outlines {
		if f, err := at.openOutline(); !errors.Is(err, elf.ErrNotELF) {
			return f, err
		}
	}
	return at.openWhole()
}

func (at *place) openOutline() (*elf.File, error) {
	if !at.regular() {
		return nil, cmp.Or(at.err, elf.ErrNotELF)
	}
	f := at.outline.get(func(f *opened[elf.File]) { f.form, f.err = elf.OpenOutline(at.host, at.status.Size) })
	return f.form, f.err
}

func (at *place) openWhole() (*elf.File, error) {
	if at.err != nil {
		return nil, at.err
	}
	f := at.whole.get(func(f *opened[elf.File]) { f.form, f.err = elf.Open(at.host) })
	return f.form, f.err
}

// bytes reads a file of any format.
func (at *place) bytes() ([]byte, error) {
	if at.err != nil {
		return nil, at.err
	}
	m := at.contents.get(func(m *opened[elf.Mapping]) { m.form, m.err = elf.Map(at.host) })
	if m.err != nil {
		return nil, m.err
	}
	return m.form.Data, nil
}

// close lets go of every file. Nothing may be reading them.
func (d *disk) close() {
	for _, entry := range d.files.entries {
		for _, f := range [...]*elf.File{entry.value.outline.value.form, entry.value.whole.value.form} {
			if f != nil {
				f.Close()
			}
		}
		entry.value.contents.value.form.Close()
	}
	*d = disk{root: d.root, outlines: d.outlines}
}

// absolute makes a path absolute and as short as it can be without changing the
// file it names, which dropping ".." after a symbolic link would.
func (d *disk) absolute(name string) string {
	if !path.IsAbs(name) {
		name = d.real(".") + "/" + name
	}
	if !strings.Contains(name, "/.") && !strings.Contains(name, "//") && !strings.HasSuffix(name, "/") {
		return name
	}
	if up := strings.LastIndex(name+"/", "/../"); up >= 0 {
		name = d.real(name[:up+3]) + name[up+3:]
	}
	return path.Clean(name)
}

// real follows every symbolic link in a path, and makes it absolute.
func (d *disk) real(name string) string {
	return *d.reals.get(name, func(resolved *string) { *resolved = d.resolve(name) })
}

func (d *disk) resolve(name string) string {
	// Most files are no links, or lead to one that is none, and share their folder with many.
	for next, links := name, 0; links < 8; links++ {
		dir, base := path.Split(next)
		if len(dir) <= 1 || strings.Trim(base, ".") == "" {
			break
		}
		target, err := d.root.Readlink(next)
		if errors.Is(err, unix.EINVAL) {
			return path.Join(d.real(dir[:len(dir)-1]), base)
		} else if err != nil {
			break
		}
		next = target
		if !path.IsAbs(target) {
			next = dir + target
		}
	}
	if d.root != "" {
		return path.Clean("/" + strings.TrimPrefix(d.root.Path(name), string(d.root)))
	}
	return realPath(name)
}

func realPath(name string) string {
	if !path.IsAbs(name) {
		here, _ := unix.Getwd()
		name = here + "/" + name
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}
