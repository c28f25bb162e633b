package libs

import (
	"path"
	"slices"

	"ldtui/elf/oldest"
	"ldtui/trace"
)

// requirements are the symbol versions that a run's files need of its system.
type requirements struct {
	own, programs oldest.Set
	anyOwn        bool
	done          map[string]bool // by real path
}

func (r *requirements) add(s trace.State, load *trace.Load) {
	file, set := load.RealPath(), &r.own
	switch {
	case r.done[file] || load.Role == trace.RoleVDSO:
		return
	case !trace.IsSystemFile(file):
		r.anyOwn = true
	case load.Role == trace.RoleProgram:
		set = &r.programs
	default:
		return
	}
	// Only a relocated object has shown its symbols, so another loading may tell more.
	slots := s.Slots(load.Object)
	if r.done == nil {
		r.done = map[string]bool{}
	}
	r.done[file] = len(slots) > 0
	symbols := map[string]string{}
	for _, slot := range slices.Backward(slots) {
		symbols[slot.Slot().Version] = slot.Slot().Symbol
	}
	for _, need := range load.Requires {
		if bundled(s, need.Library) {
			continue
		}
		for _, version := range need.Versions {
			set.Add(oldest.Need{Library: need.Library, Version: version, File: file, Symbol: symbols[version]})
		}
	}
}

// bundled reports whether the library that answered to a name is one of the run's own.
func bundled(s trace.State, name string) bool {
	for _, load := range trace.Each[*trace.Load](s.OfKind(trace.KindLoad)) {
		if load.Soname == name || load.Name == name || path.Base(load.Path) == name {
			return !trace.IsSystemFile(load.RealPath())
		}
	}
	return false
}

func (r *requirements) oldest() []oldest.Need {
	if r.anyOwn {
		return r.own.Needs()
	}
	return r.programs.Needs()
}
