package explain

import (
	"slices"

	"ldtui/trace"
)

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
		if !def.Hidden && !def.ForUnversioned && !def.ForDlsym { // a trace from before these were stored
			def.ForUnversioned, def.ForDlsym, def.ForAnyVersion = true, true, def.Version == ""
		}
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
	told := map[trace.ObjectID]bool{}
	for _, id := range scope {
		// A copy relocation looks past the program's own definition.
		if id == b.To || id == b.From && b.Type == copyRelocation {
			continue
		}
		_, meets := d.find(id, b.Symbol, b.Version)
		if b.Type == "" && b.Version == "" { // dlsym
			meets = slices.ContainsFunc(d.shared[b.Symbol][id], func(def trace.Definition) bool { return def.ForDlsym })
		}
		if meets && !told[id] {
			losers, told[id] = append(losers, id), true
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
		if def.Version == version || def.ForAnyVersion || def.ForUnversioned && version == "" {
			return def, true
		}
	}
	return trace.Definition{}, false
}

// standsIn reports whether winner is a filtee of filter, and so meant to replace its definitions.
func standsIn(d *doctor, winner, filter trace.ObjectID) bool {
	for filters, i := []trace.ObjectID{filter}, 0; i < len(filters); i++ {
		for _, name := range d.load(filters[i]).Filtees {
			for _, id := range d.needs[filters[i]] {
				if l := d.load(id); (l.AnswersTo(name) || l.Called(name)) && !slices.Contains(filters, id) {
					filters = append(filters, id)
				}
			}
		}
		if filters[i] == winner {
			return true
		}
	}
	return false
}
