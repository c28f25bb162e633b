package timeline

import (
	"slices"
	"sync"

	"ldtui/trace"
)

// aliases holds the names by which requests found objects that were already loaded.
type aliases struct {
	mu    sync.Mutex
	names map[trace.ObjectID][]string
}

func (a *aliases) add(r *trace.Reuse) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.names == nil {
		a.names = map[trace.ObjectID][]string{}
	}
	if !slices.Contains(a.names[r.Object], r.Name) {
		a.names[r.Object] = append(a.names[r.Object], r.Name)
	}
}

// Aliases gives the names by which an object was asked for once it was loaded. A [Match] may call it.
func (tl *Timeline) Aliases(id trace.ObjectID) []string {
	tl.aliases.mu.Lock()
	defer tl.aliases.mu.Unlock()
	return tl.aliases.names[id]
}
