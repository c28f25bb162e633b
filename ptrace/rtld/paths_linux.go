package rtld

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/elf/search"
)

// maxLinks is the kernel's own bound on a chain of symbolic links.
const maxLinks = 40

// Absolute joins a relative path to dir, or to ldtui's own folder if dir is empty.
func Absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		if !filepath.IsAbs(dir) {
			here, _ := unix.Getwd()
			dir = here + "/" + dir
		}
		path = dir + "/" + path
	}
	return tidy(path)
}

// tidy is filepath.Clean, but keeps "..", which a symbolic link may send anywhere.
func tidy(path string) string {
	if !strings.Contains(path, "/..") {
		return filepath.Clean(path)
	}
	var tidied strings.Builder
	for part := range strings.SplitSeq(path, "/") {
		if part != "" && part != "." {
			tidied.WriteString("/" + part)
		}
	}
	return tidied.String()
}

// fileSystem is how a process's view of the files differs from ldtui's.
type fileSystem struct {
	root   search.Root
	pin    *pinnedRoot
	chroot string // how /proc spells the process's root, when that is not "/"
}

func (t *thread) fileSystem() fileSystem {
	// Other mount namespaces have other mounts, even of the same root folder.
	const mask = unix.STATX_INO | unix.STATX_MNT_ID
	var ours, theirs unix.Statx_t
	root := t.Proc("root")
	if unix.Statx(unix.AT_FDCWD, "/", 0, mask, &ours) != nil || unix.Statx(unix.AT_FDCWD, root, 0, mask, &theirs) != nil ||
		ours.Ino == theirs.Ino && ours.Mnt_id == theirs.Mnt_id && ours.Dev_minor == theirs.Dev_minor {
		return fileSystem{}
	}
	if chroot, _ := os.Readlink(root); len(chroot) > 1 {
		return fileSystem{root: search.Root(root), chroot: chroot}
	}
	return fileSystem{root: search.Root(root)}
}

// inRoot turns a path from /proc into the process's own name for it.
func (fs fileSystem) inRoot(path string) string {
	if rest, ok := strings.CutPrefix(path, fs.chroot); ok && (rest == "" || rest[0] == '/') && path != "" {
		return "/" + strings.TrimPrefix(rest, "/")
	}
	return path
}

// open opens a file by the process's name for it. It never blocks.
func (fs fileSystem) open(path string) (int, error) {
	return unix.Open(fs.root.Path(path), readFlags, 0)
}

const readFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY

// isFile reports whether the process's name for a file leads to a given one.
func (fs fileSystem) isFile(path string, id fileID) bool {
	var st unix.Stat_t
	return unix.Stat(fs.root.Path(path), &st) == nil && identify(&st) == id
}

// links follows the symbolic links from path to the file that /proc calls final.
func (fs fileSystem) links(path, final string) (chain []string) {
	if final == "" || final == path {
		return nil
	}
	for len(chain) < maxLinks && filepath.Base(path) != filepath.Base(final) && !processRelative(path) {
		target, err := fs.root.Readlink(path)
		if err != nil {
			break
		}
		if path = Absolute(filepath.Dir(path), target); filepath.Base(path) != filepath.Base(final) {
			chain = append(chain, path)
		}
	}
	return append(chain, final)
}

// linkerName gives the libNAME.so beside a library, if that leads to the same file.
func (fs fileSystem) linkerName(path string, id fileID) string {
	stem, _, versioned := strings.Cut(filepath.Base(path), ".so.")
	name := filepath.Dir(path) + "/" + stem + ".so"
	if versioned && fs.isFile(name, id) {
		return name
	}
	return ""
}

// resolve makes a path absolute, as the process sees it. dir names the link in
// /proc to the folder that a relative one starts from.
func (t *thread) resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return tidy(path)
	}
	return Absolute(t.readLink(dir), path)
}

// readLink reads one of the thread's links in /proc, as the process sees it.
func (t *thread) readLink(name string) string {
	target, _ := os.Readlink(t.Proc(name))
	return t.inRoot(target)
}

// processRelative reports whether a path may lead through /proc/self, and so mean another file to ldtui.
func processRelative(path string) bool {
	return strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/")
}
