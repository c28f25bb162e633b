package explain

import (
	"ldtui/trace"
	"ldtui/trace/words"
)

// lockedSlots reports the crashes of code that wrote to a GOT slot after RELRO had locked it.
func (d *doctor) lockedSlots() {
	for e, crash := range all[*trace.Crash](d.t) {
		if !crash.Relro || crash.Slot == "" {
			continue
		}
		owner := d.name(crash.Fault.Object)
		f := d.report(ForeignSlot, e, fatal)
		f.summary("%s wrote to the GOT slot for %s in %s, which RELRO had made read-only.",
			d.caller(crash.PC), words.Brief(crash.Slot), owner)
		d.tie(f, d.death(e))
		f.fix("To patch a slot, make its page writable with mprotect first. Or link %s with -Wl,-z,norelro.", owner)
	}
}
