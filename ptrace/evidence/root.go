package evidence

import (
	"maps"

	"ldtui/elf"
	"ldtui/elf/search"
)

// SetRoot gives the root of a process in a chroot or another mount namespace. Its
// children inherit it.
func (g *Gatherer) SetRoot(pid int, root search.Root) { g.process(pid).disk = g.disk(root) }

// ForgetRoot drops what was read under a root, which may name another folder from
// now on.
func (g *Gatherer) ForgetRoot(root search.Root) {
	gone := g.disks[root]
	delete(g.disks, root)
	maps.DeleteFunc(g.loaders, func(key loaderKey, _ *search.Loader) bool { return key.disk == gone })
}

func (g *Gatherer) disk(root search.Root) *disk {
	if g.disks[root] == nil {
		g.disks[root] = &disk{root: root, files: map[string]cached[*elf.File]{}, listings: map[string]cached[listing]{}}
	}
	return g.disks[root]
}
