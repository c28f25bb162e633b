package explain

import (
	"ldtui/trace"
	"ldtui/trace/words"
)

// ForeignSlot is the kind of a GOT slot that was found to lead to no definition of its symbol.
const ForeignSlot Kind = "foreign-slot"

// foreignSlots gives a finding for each place that slots have been pointed to.
func (d *doctor) foreignSlots() {
	if !d.t.Header.Attached {
		return
	}
	found, symbols := map[trace.ObjectID]*draft{}, map[trace.ObjectID]*words.Set{}
	for e, b := range all[*trace.Bind](d.t) {
		if !b.Is(trace.BindForeign) {
			continue
		}
		end := d.end(e)
		target := end.Locate(b.Value)
		// The definition may be in a library whose file ldtui could not read.
		if m, _ := end.MappingAt(b.Value); target.Object == 0 && m.Label == "[file]" && end.OfKind(trace.KindGap).Len() > 0 {
			continue
		}
		if found[target.Object] == nil {
			found[target.Object], symbols[target.Object] = d.report(ForeignSlot, e, complained), new(words.Set)
		}
		symbols[target.Object].Add(b.Symbol)
		found[target.Object].cite(e.Seq, "The slot for %s in %s holds %s, which is no definition of it.",
			words.Concise(b.Symbol), d.name(b.From), d.where(target))
	}
	for id, f := range found {
		names, place := symbols[id].Names, "memory that belongs to no loaded file"
		if id != 0 {
			place = d.name(id)
		}
		f.summary("Something other than the loader has pointed the GOT %s for %s at %s.",
			words.Agree(len(f.Evidence), "slot", "slots"), words.Symbols(words.MaxListed, names), place)
		f.fix("Profilers and hooking libraries do this on purpose. If none should, start the program under "+
			"`%s` to stop at the instruction that writes it.", words.Command("ldtui", "--break", "write:"+names[0]))
	}
}
