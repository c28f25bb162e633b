package inspect

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// Input is a file to report on.
type Input struct {
	Path  string
	disk  *disk
	found bool  // in a folder, and not named
	real  bool  // Path is known to hold no link
	err   error // why a folder could not be listed
}

// Inputs lists the files that some paths stand for: each file, and all that is in or below
// each folder. It calls progress now and then with the number so far.
func (in *Inspector) Inputs(paths []string, progress func(found int)) []Input {
	l := lister{progress: progress}
	for _, name := range paths {
		d, name := in.locate(name)
		if at := d.stat(name); at.err == nil && at.mode().IsDir() {
			l.disk, l.top, l.linked = d, d.real(name), map[string]bool{}
			l.list(d.absolute(name))
		} else {
			l.inputs = append(l.inputs, Input{Path: name, disk: d})
		}
	}
	return l.inputs
}

// locate finds a path that the user gave. With a root it is a path in there, unless it
// is this machine's name for one, or is relative and only this machine has it.
func (in *Inspector) locate(name string) (*disk, string) {
	if in.system == in.host {
		return in.host, name
	}
	// The links within the root are not this machine's to follow.
	parts := strings.Split(name, "/")
	for i := range len(parts) + 1 {
		above := strings.Join(parts[:i], "/")
		if i > 0 && above == "" || i == 0 && path.IsAbs(name) {
			continue
		}
		if rest, ok := cutFolder(in.host.real(cmp.Or(above, ".")), string(in.system.root)); ok {
			return in.system, rest + "/" + strings.Join(parts[i:], "/")
		}
	}
	if !path.IsAbs(name) && (strings.HasPrefix(name, ".") || in.system.stat(name).err != nil) && in.host.stat(name).err == nil {
		return in.host, name
	}
	return in.system, name
}

// cutFolder gives the part of a path below a folder, with its first slash.
func cutFolder(name, folder string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, strings.TrimSuffix(folder, "/"))
	return rest, ok && (rest == "" || rest[0] == '/')
}

// lister walks folders. It follows a link only to a file outside the walk, and only once.
type lister struct {
	inputs   []Input
	progress func(int)
	disk     *disk
	top      string
	linked   map[string]bool
}

const largeFolder = 256

func (l *lister) list(folder string) {
	l.progress(len(l.inputs))
	entries, err := os.ReadDir(l.disk.root.Path(folder))
	if err != nil {
		l.inputs = append(l.inputs, Input{Path: folder, err: errors.Unwrap(err)})
	}
	l.inputs = slices.Grow(l.inputs, len(entries))
	linkless, prefix := l.disk.real(folder) == folder, strings.TrimSuffix(folder, "/")+"/"
	var ahead sync.WaitGroup
	defer ahead.Wait()
	if len(entries) > largeFolder { // a second goroutine follows its links, from the other end
		ahead.Go(func() {
			for _, entry := range slices.Backward(entries) {
				if entry.Type() == fs.ModeSymlink {
					l.disk.real(prefix + entry.Name())
				}
			}
		})
	}
	for _, entry := range entries {
		name := prefix + entry.Name()
		switch {
		case entry.IsDir() && !madeByKernel(name):
			l.list(name)
		case entry.Type().IsRegular(), entry.Type() == fs.ModeSymlink && l.leadsOut(name):
			l.inputs = append(l.inputs, Input{Path: name, disk: l.disk, found: true, real: linkless && entry.Type().IsRegular()})
		}
	}
}

func madeByKernel(folder string) bool {
	return folder == "/proc" || folder == "/sys" || folder == "/dev"
}

func (l *lister) leadsOut(link string) bool {
	target := l.disk.real(link)
	if _, inside := cutFolder(target, l.top); inside || l.linked[target] {
		return false
	}
	l.linked[target] = true
	return l.disk.stat(link).regular()
}
