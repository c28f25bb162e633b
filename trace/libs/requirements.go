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

func (r *requirements) addRequirements(s trace.State, load *trace.Load) {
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
	symbols := map[source]string{}
	for _, slot := range slices.Backward(slots) {
		symbols[source{version: slot.Slot().Version}] = slot.Slot().Symbol
		if slot.Bind != nil {
			symbols[source{slot.Bind.Version, slot.Bind.To}] = slot.Bind.Symbol
		}
	}
	for _, need := range load.Requires {
		library := answering(s, need.Library)
		if library != nil && !trace.IsSystemFile(library.RealPath()) {
			continue // the run brings it along
		}
		for _, version := range need.Versions {
			found := oldest.Need{Library: need.Library, Version: version, File: file}
			if onlyOf(load, need.Library, version) {
				found.Symbol = symbols[source{version: version}]
			} else if library != nil {
				found.Symbol = symbols[source{version, library.Object}]
			}
			set.Add(found)
		}
	}
}

// source is a version in one provider, or with none, in any.
type source struct {
	version  string
	provider trace.ObjectID
}

// answering finds the library that answered to a name, or gives nil.
func answering(s trace.State, name string) *trace.Load {
	for _, load := range trace.Each[*trace.Load](s.OfKind(trace.KindLoad)) {
		if load.Soname == name || load.Name == name || path.Base(load.Path) == name {
			return load
		}
	}
	return nil
}

// onlyOf reports whether an object's symbols of a version are all that library's. Qt, for one,
// gives the same versions to each of its libraries.
func onlyOf(load *trace.Load, library, version string) bool {
	return !slices.Contains(load.Defines, version) && !slices.ContainsFunc(load.Requires, func(other trace.VersionNeed) bool {
		return slices.Contains(other.Versions, version) && oldest.Library(other.Library, version) != oldest.Library(library, version)
	})
}

// Oldest gives the oldest version of each system library that the run's own files can live
// with. Those are the files outside the distribution's folders, or if there are none, the programs.
func (r *requirements) Oldest() []oldest.Need {
	if r.anyOwn {
		return r.own.Needs()
	}
	return r.programs.Needs()
}
