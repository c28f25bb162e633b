package inspect

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"ldtui/elf"
	"ldtui/elf/search"
)

// disk is the files under one root. It looks at each path once and opens each file
// once, so two paths to a file give the same [elf.File]. It is safe for concurrent use.
type disk struct {
	outlines  bool                 // open reads no symbols
	whole     memo[fileID, opened] // for those that are needed all the same
	root      search.Root
	paths     memo[string, place]
	files     memo[fileID, opened]
	unlinked  memo[string, mapped]
	reals     memo[string, string]
	libraries memo[string, *library] // by path
	preloads  memo[*search.Loader, []string]
	loaders   memo[string, *search.Loader]
}

// place is what a path leads to.
type place struct {
	host string // by which ldtui can open it
	id   fileID
	mode os.FileMode
	size int64
	err  error
}

type fileID struct{ device, inode uint64 }

type opened struct {
	*elf.File
	err error
}

func (f opened) close() {
	if f.File != nil {
		f.Close()
	}
}

type mapped struct {
	*elf.Mapping
	err error
}

func (d *disk) stat(name string) place {
	return d.paths.get(name, func() place {
		host := d.root.Path(name)
		info, err := os.Stat(host)
		if err != nil {
			return place{err: &os.PathError{Op: "open", Path: name, Err: errors.Unwrap(err)}}
		}
		stat := info.Sys().(*syscall.Stat_t)
		id := fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // narrower on macOS
		return place{host: host, id: id, mode: info.Mode(), size: info.Size()}
	})
}

func (d *disk) open(name string) (*elf.File, error) {
	at := d.stat(name)
	if !d.outlines || !at.mode.IsRegular() || at.err != nil {
		return d.openWhole(name)
	}
	f := d.files.get(at.id, func() (f opened) {
		f.File, f.err = elf.OpenOutline(at.host, at.size)
		return f
	})
	return f.File, f.err
}

func (d *disk) openWhole(name string) (*elf.File, error) {
	at := d.stat(name)
	if at.err != nil {
		return nil, at.err
	}
	f := d.whole.get(at.id, func() (f opened) {
		f.File, f.err = elf.Open(at.host)
		return f
	})
	return f.File, f.err
}

// contents gives the bytes of a file of any format.
func (d *disk) contents(name string) ([]byte, error) {
	m := d.unlinked.get(name, func() (m mapped) {
		m.Mapping, m.err = elf.Map(d.root.Path(name))
		return m
	})
	if m.err != nil {
		return nil, m.err
	}
	return m.Data, nil
}

func (d *disk) held() int {
	return len(d.files.entries) + len(d.whole.entries) + len(d.unlinked.entries)
}

// close lets go of every file. Nothing may be reading them.
func (d *disk) close() {
	d.files.each(opened.close)
	d.whole.each(opened.close)
	d.unlinked.each(mapped.Close)
	*d = disk{root: d.root, outlines: d.outlines}
}

// absolute makes a path absolute and as short as it can be without changing the
// file it names, which dropping ".." after a symbolic link would.
func (d *disk) absolute(name string) string {
	if !path.IsAbs(name) {
		name = d.real(".") + "/" + name
	}
	if up := strings.LastIndex(name+"/", "/../"); up >= 0 {
		name = d.real(name[:up+3]) + name[up+3:]
	}
	return path.Clean(name)
}

// real follows every symbolic link in a path, and makes it absolute.
func (d *disk) real(name string) string {
	return d.reals.get(name, func() string {
		// Most files are no links, and share their folder with many.
		if dir, base := path.Split(name); len(dir) > 1 && strings.Trim(base, ".") != "" {
			if _, err := d.root.Readlink(name); errors.Is(err, syscall.EINVAL) {
				return path.Join(d.real(dir[:len(dir)-1]), base)
			}
		}
		if d.root != "" {
			return path.Clean("/" + strings.TrimPrefix(d.root.Path(name), string(d.root)))
		}
		return realPath(name)
	})
}

func realPath(name string) string {
	if !path.IsAbs(name) {
		here, _ := syscall.Getwd()
		name = here + "/" + name
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}
