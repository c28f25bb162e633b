package trace

import (
	"maps"
	"slices"
)

// gatheredOnce reports whether an event is evidence that the recorder does not gather
// again when another process has the same fault.
func gatheredOnce(data Data) bool {
	switch data.Kind() {
	case KindWalk, KindDuplicates, KindUnused, KindInstallation, KindLiteral, KindTwins, KindReplaced:
		return false
	default:
		return IsEvidence(data)
	}
}

// evidence gives what another process's explanation may need of this one: the evidence
// that is gathered once, and where the process and the objects that it names came from.
func (h *history) evidence() (entries []entry) {
	named := map[ObjectID]bool{}
	for _, e := range h.entries {
		if gatheredOnce(e.Data) {
			entries = append(entries, e)
			eachName(e.Data, nil, func(id ObjectID) { named[id] = true })
		}
	}
	for from := h; from != nil && entries != nil; from = from.parent {
		entries = append(entries, from.origins(named)...)
	}
	return entries
}

// origins gives the events that tell how the process began, and how some objects were found.
func (h *history) origins(objects map[ObjectID]bool) (entries []entry) {
	wanted, searching := maps.Clone(objects), map[int]bool{} // the latter by thread
	for i, e := range slices.Backward(h.entries) {
		keep := i == 0
		switch d := e.Data.(type) {
		case *Exec, *Loader:
			keep = true
		case *Load:
			if wanted[d.Object] || d.Role == RoleProgram {
				keep, wanted[d.By], searching[e.TID] = true, true, d.Name != ""
			}
		case *Search:
			keep = searching[e.TID]
		case *Request:
			keep, searching[e.TID] = searching[e.TID], false
		}
		if keep {
			entries = append(entries, e)
		}
	}
	return entries
}
