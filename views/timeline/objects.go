package timeline

import (
	"slices"
	"sync"

	"ldtui/trace"
)

// objects is what a [Match] may know of them, ahead of the trace and from any goroutine.
type objects struct {
	loads   sync.Map // *trace.Load by trace.ObjectID
	aliases sync.Map // []string by trace.ObjectID
}

func (o *objects) add(data trace.Data) {
	switch d := data.(type) {
	case *trace.Load:
		o.loads.Store(d.Object, d)
	case *trace.Reuse:
		if names := lookUp[[]string](&o.aliases, d.Object); !slices.Contains(names, d.Name) {
			o.aliases.Store(d.Object, append(names, d.Name))
		}
	}
}

func lookUp[T any](m *sync.Map, id trace.ObjectID) T {
	value, _ := m.Load(id)
	found, _ := value.(T)
	return found
}

// Load describes an object, or is nil before its Load event. A [Match] may call it.
func (tl *Timeline) Load(id trace.ObjectID) *trace.Load {
	if tl.Recorded() {
		return tl.trace.LoadOf(id)
	}
	return lookUp[*trace.Load](&tl.objects.loads, id)
}

// Aliases gives the names by which an object was asked for once it was loaded. A [Match] may call it.
func (tl *Timeline) Aliases(id trace.ObjectID) []string {
	return lookUp[[]string](&tl.objects.aliases, id)
}
