package explain

import (
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// lateSanitizer reports a process that a sanitizer's runtime ended because it was not
// the first library, and so could not wrap the C library.
func lateSanitizer(d *doctor, e trace.Event, load *trace.Load) {
	if !isSanitizer(load.Path) || stem(load.Path) == "libubsan" || !d.failed(e) {
		return
	}
	end, death := d.end(e), d.death(e)
	ahead := trace.Subject(sofar[*trace.Load](end).find(func(l *trace.Load) bool { return l.Role == trace.RoleLibrary || l == load }).Data)
	started := end.OfKind(trace.KindMain).Last() > e.Seq
	if call, enter := enclosingCall(end, e.Seq); enter != nil {
		started = call.End != trace.None
	}
	if ahead == load.Object || started || end.OfKind(trace.KindMessage).Last() > e.Seq {
		return
	}
	name, user := d.name(load.Object), d.name(load.By)
	f := d.report(InitializerCrash, e, behindDeath)
	if d.fromStart(load.Object) {
		f.summary("The sanitizer runtime %s must be the first library, but %s came before it, so it ended the process.",
			name, d.name(ahead))
	} else {
		f.summary("%s brings in the sanitizer runtime %s through dlopen. That must be the first library, so it ended the process.",
			user, name)
	}
	f.add(d.origin(load.Object), d.origin(load.By), d.origin(ahead))
	d.tie(f, death)
	f.fix("Run with LD_PRELOAD=%s.", words.Shell(preloading(end, d.path(load.Object))))
	if !d.isPreloaded(ahead) {
		f.fix("Or link %s with the same -fsanitize option as %s.", d.name(end.Program()), user)
	}
	f.tryPreloading(end, d.path(load.Object))
}

// sanitizerOf gives the -fsanitize option whose code calls a symbol, if there is one.
func sanitizerOf(symbol string) string {
	options := map[string]string{"asan": "address", "hwasan": "hwaddress", "msan": "memory", "tsan": "thread", "ubsan": "undefined"}
	rest, reserved := strings.CutPrefix(symbol, "__")
	if !reserved {
		return ""
	}
	name, _, _ := strings.Cut(rest, "_")
	return options[name]
}
