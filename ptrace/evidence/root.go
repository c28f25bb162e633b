package evidence

import (
	"maps"

	"ldtui/elf/search"
)

// ForgetRoot drops what was read under a prefix given to [Gatherer.SetRoot],
// which may name another folder from now on.
func (g *Gatherer) ForgetRoot(prefix string) {
	gone := g.disks[prefix]
	delete(g.disks, prefix)
	maps.DeleteFunc(g.loaders, func(key loaderKey, _ *search.Loader) bool { return key.disk == gone })
}
