package explain

import "ldtui/trace"

// Definitions tells which objects export the same symbol. The zero value is
// empty and ready to use.
type Definitions struct {
	shared map[string]map[trace.ObjectID][]trace.Definition
}

// Add takes in one event's definitions.
func (d *Definitions) Add(dup *trace.Duplicates) {
	if d.shared == nil {
		d.shared = map[string]map[trace.ObjectID][]trace.Definition{}
	}
	for _, def := range dup.Symbols {
		owners := d.shared[def.Symbol]
		if owners == nil {
			owners = map[trace.ObjectID][]trace.Definition{}
			d.shared[def.Symbol] = owners
		}
		owners[dup.Object] = append(owners[dup.Object], def)
	}
}

// Shadowed returns the members of scope, in order, that would have met the
// binding had its provider not come first.
func (d *Definitions) Shadowed(b *trace.Bind, scope []trace.ObjectID) []trace.ObjectID {
	if !d.contested(b.Symbol) {
		return nil
	}
	var losers []trace.ObjectID
	listed := map[trace.ObjectID]bool{}
	for _, id := range scope {
		// A copy relocation looks past the program's own definition.
		if id == b.To || id == b.From && b.Type == copyRelocation {
			continue
		}
		if _, ok := d.find(id, b.Symbol, b.Version); ok && !listed[id] {
			losers, listed[id] = append(losers, id), true
		}
	}
	return losers
}

const copyRelocation = "COPY"

// contested reports whether two objects of any process export symbol.
func (d *Definitions) contested(symbol string) bool { return d.shared[symbol] != nil }

// find returns the definition in an object that meets a reference.
func (d *Definitions) find(id trace.ObjectID, symbol, version string) (trace.Definition, bool) {
	for _, def := range d.shared[symbol][id] {
		if def.Version == version || !def.Hidden && (def.Version == "" || version == "") {
			return def, true
		}
	}
	return trace.Definition{}, false
}
