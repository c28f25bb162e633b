package search

import (
	"os"
	"path"

	securejoin "github.com/cyphar/filepath-securejoin"
)

// Root is the folder that a process takes for "/", such as /proc/PID/root. It is
// empty when that is ldtui's own.
type Root string

// Path turns the process's name for a file into one that ldtui can open, or into ""
// if it leads nowhere. The kernel would follow an absolute link out of the root.
func (r Root) Path(name string) string {
	if r == "" {
		return name
	}
	resolved, _ := securejoin.SecureJoin(string(r), name)
	return resolved
}

// Readlink is [os.Readlink] within the root.
func (r Root) Readlink(name string) (string, error) {
	if r == "" {
		return os.Readlink(name)
	}
	dir, base := path.Split(name)
	dir = r.Path(dir)
	if dir == "" {
		return "", os.ErrNotExist
	}
	return os.Readlink(dir + "/" + base)
}
