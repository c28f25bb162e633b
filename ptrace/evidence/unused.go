package evidence

import (
	"slices"

	"ldtui/elf"
	"ldtui/trace"
)

// unusedLibraries finds the libraries that an object needs and refers to nothing
// in. Bindings cannot tell, since a lazy slot may never be called.
func (g *Gatherer) unusedLibraries(p *process, o *object) {
	if o == nil || o.file.usesChecked || o.Reason == trace.ReasonNeeded && trace.IsSystemFile(o.Path) {
		return
	}
	o.file.usesChecked = true
	unused := slices.DeleteFunc(slices.Clone(o.needs), func(library *object) bool {
		// The compiler adds the C library unasked, and a version is required only for a symbol.
		stem, _ := trace.SplitLibraryName(library.Path)
		return library.Role == trace.RoleLoader || stem == "libc" || !slices.ContainsFunc(o.Needed, library.AnswersTo) ||
			slices.ContainsFunc(o.Requires, func(need trace.VersionNeed) bool { return library.AnswersTo(need.Library) })
	})
	if len(unused) == 0 {
		return
	}
	for r := range o.file.Relocs() {
		symbol := o.file.Symbol(r.Symbol)
		if symbol.Version != "" || symbol.Defined() && r.Class != elf.ClassCopy {
			continue
		}
		unused = slices.DeleteFunc(unused, func(library *object) bool { return p.exports(library.file, symbol) })
		if len(unused) == 0 {
			return
		}
	}
	event := &trace.Unused{Object: o.Object}
	for _, library := range unused {
		event.Libraries = append(event.Libraries, library.Object)
	}
	g.emit(event)
}
