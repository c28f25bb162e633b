package evidence

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/elf/search"
)

// maxEntries is the most names read from one folder.
const maxEntries = 20000

// disk reads files by the paths that a process knows them by.
type disk struct {
	root     search.Root
	files    map[string]*elf.File // opened for the event at hand
	listings map[string]listing
	prefixes map[string]string // the installation of each folder
	loaders  map[*file]*search.Loader
}

func newDisk(root search.Root) *disk {
	return &disk{
		root: root, files: map[string]*elf.File{}, listings: map[string]listing{}, loaders: map[*file]*search.Loader{},
		prefixes: map[string]string{},
	}
}

// listing is what a folder holds, sorted, for as long as it stays unchanged.
type listing struct {
	stat           fs.FileInfo
	files, folders []string
}

// offLimits reports whether a path may mean something else to ldtui than to the
// process, or do something when it is read.
func offLimits(name string) bool {
	top, rest, _ := strings.Cut(strings.TrimPrefix(path.Clean(name), "/"), "/")
	return path.IsAbs(name) && (top == "proc" || top == "sys" || top == "dev" && !strings.HasPrefix(rest, "shm"))
}

// stat returns nil if there is no such file.
func (d *disk) stat(name string) fs.FileInfo {
	if offLimits(name) {
		return nil
	}
	info, _ := os.Stat(d.root.Path(name))
	return info
}

// linkTarget is empty for anything but a symbolic link.
func (d *disk) linkTarget(name string) string {
	if offLimits(name) {
		return ""
	}
	target, _ := d.root.Readlink(name)
	return target
}

func unchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

func (d *disk) open(name string) (*elf.File, error) {
	if f := d.files[name]; f != nil {
		return f, nil
	}
	if d.stat(name) == nil {
		return nil, fs.ErrNotExist
	}
	f, err := elf.Open(d.root.Path(name))
	if err == nil {
		d.files[name] = f
	}
	return f, err
}

// library returns nil unless the loader can load the file.
func (d *disk) library(name string, loader *search.Loader) *elf.File {
	if f, err := d.open(name); err == nil && loader.Check(f) == nil {
		return f
	}
	return nil
}

// bySoname gives the path by which the loader would know a library.
func (d *disk) bySoname(name string, f *elf.File) string {
	if linked := path.Join(path.Dir(name), f.Soname()); f.Soname() != "" && d.stat(linked) != nil {
		return linked
	}
	return name
}

// firstLine gives the start of a regular file, as far as the kernel reads a #! line.
func (d *disk) firstLine(name string) string {
	const limit = 256
	if info := d.stat(name); info == nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := elf.Map(d.root.Path(name))
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _, _ := strings.Cut(string(file.Data[:min(len(file.Data), limit)]), "\n")
	return line
}

func (d *disk) list(dir string) listing {
	info := d.stat(dir)
	if info == nil || !info.IsDir() {
		return listing{}
	}
	if c, ok := d.listings[dir]; ok && unchanged(c.stat, info) {
		return c
	}
	// The slash fails the open if the folder has just become something else.
	folder, err := os.Open(d.root.Path(dir) + "/")
	if err != nil {
		return listing{}
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(maxEntries)
	l := listing{stat: info}
	for _, entry := range entries {
		if entry.IsDir() {
			l.folders = append(l.folders, entry.Name())
		} else {
			l.files = append(l.files, entry.Name())
		}
	}
	slices.Sort(l.files)
	slices.Sort(l.folders)
	d.listings[dir] = l
	return l
}

// fileSet tells apart files that have several paths.
type fileSet []fs.FileInfo

// add reports whether the file exists and is new.
func (s *fileSet) add(info fs.FileInfo) bool {
	if info == nil || slices.ContainsFunc(*s, func(known fs.FileInfo) bool { return os.SameFile(known, info) }) {
		return false
	}
	*s = append(*s, info)
	return true
}
