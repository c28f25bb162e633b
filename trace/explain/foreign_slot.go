package explain

import (
	"ldtui/trace"
	"ldtui/trace/words"
)

// foreignSlots gives a finding for each place that slots have been pointed to.
func foreignSlots(d *doctor) {
	if !d.t.Header.Attached {
		return
	}
	var slots groups[trace.ObjectID, seen[*trace.Bind]]
	for e, b := range all[*trace.Bind](d.t) {
		if !b.Is(trace.BindForeign) {
			continue
		}
		end := d.end(e)
		target := end.Locate(b.Value)
		// The definition may be in a library whose file ldtui could not read.
		if m, _ := end.MappingAt(b.Value); target.Object != 0 || m.Label != "[file]" || end.OfKind(trace.KindGap).Len() == 0 {
			slots.add(target.Object, seen[*trace.Bind]{e, b})
		}
	}
	for _, id := range slots.keys {
		f, place := d.report(ForeignSlot, slots.of[id][0].Event, complained), "memory that belongs to no loaded file"
		if id != 0 {
			place = d.name(id)
		}
		var symbols words.Set
		for _, b := range slots.of[id] {
			symbols.Add(b.data.Symbol)
			f.cite(b.Seq, "The slot for %s in %s holds %s, which is no definition of it.",
				words.Concise(b.data.Symbol), d.name(b.data.From), d.where(d.end(b.Event).Locate(b.data.Value)))
		}
		f.summary("Something other than the loader has pointed the GOT %s for %s at %s.",
			words.Agree(len(f.Evidence), "slot", "slots"), words.Symbols(words.MaxListed, symbols.Names), place)
		f.fix("Profilers and hooking libraries do this on purpose. If none should, start the program under "+
			"`%s` to stop at the instruction that writes it.", words.Command("ldtui", "--break", "write:"+symbols.Names[0]))
	}
}
