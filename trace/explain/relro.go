package explain

import (
	"ldtui/trace"
	"ldtui/trace/words"
)

// lockedSlot reports a crash of code that wrote to a GOT slot after RELRO had locked it.
func lockedSlot(d *doctor, e trace.Event, crash *trace.Crash) {
	if !crash.Relro || crash.Slot == "" {
		return
	}
	owner := d.name(crash.Fault.Object)
	f := d.report(ForeignSlot, e, fatal)
	f.summary("%s wrote to the GOT slot for %s in %s, which RELRO had made read-only.",
		d.caller(crash.PC), words.Brief(crash.Slot), owner)
	d.tie(f, d.death(e))
	f.fix("To patch a slot, make its page writable with mprotect first. Or link %s with -Wl,-z,norelro.", owner)
}
