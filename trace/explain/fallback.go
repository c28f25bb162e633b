package explain

import (
	"fmt"
	"path"

	"ldtui/trace"
	"ldtui/trace/words"
)

// explainFallback adds to a finding about a library that lacks something, if the loader took the
// system's copy only because it found none to load beside the needer's other libraries.
func explainFallback(d *doctor, f *draft, needer, library trace.ObjectID) {
	if !d.isSystem(library) || d.isSystem(needer) || d.isLibc(library) {
		return
	}
	loaded := d.t.LoadSeq(library)
	lookup, _ := d.t.At(loaded).Lookup(loaded)
	for e, try := range trace.Each[*trace.Search](lookup.Attempts) {
		folder, name := path.Dir(path.Clean(try.Path)), words.Spelled(lookup.Name)
		if !suppliedAnother(d, needer, folder) || trace.IsSystemFile(try.Path) {
			continue
		}
		f.cite(e.Seq, "The loader first looked for it in %s, through %s.", words.Spelled(folder), d.rule(try.Rule, try.Owner))
		if try.Result == trace.ResultRejected {
			f.cite(e.Seq, "It passed over the file there, which is %s.", try.Detail)
		}
		f.summary("%s The system's %s was taken, as %s has none that can be loaded.", f.Summary, name, words.Spelled(folder))
		f.Fix = fmt.Sprintf("Put the %s that %s was built with in %s, which is searched first. Failing that: %s",
			name, d.name(needer), words.Spelled(folder), f.Fix)
		return
	}
}

// suppliedAnother reports whether a library, or one that it needs, came from a folder.
func suppliedAnother(d *doctor, needer trace.ObjectID, folder string) bool {
	for _, id := range append([]trace.ObjectID{needer}, d.needs[needer]...) {
		if d.load(id).Role == trace.RoleLibrary && d.folder(id) == folder {
			return true
		}
	}
	return false
}
