package explain

import (
	"slices"

	"ldtui/trace"
)

// staticDlopens reports the failed static programs that called dlopen. With no loader to watch,
// only its residue shows the call, and not what came after, so only the user's own are suspects.
func staticDlopens(d *doctor) {
	for _, literal := range slices.Concat(d.literals[trace.StaticDlopenError], d.literals[trace.StaticDlopenCall]) {
		e, name := literal.Event, d.name(literal.data.Object)
		r, exit := unusual, d.t.At(e.Seq).Process().Exit
		if exit == nil || exit.Searched && len(exit.Residue) == 0 {
			continue
		} else if d.isOwn(literal.data.Object) {
			r = suspect
		}
		f := d.report(LoadFailed, e, r)
		if literal.data.Text == trace.StaticDlopenError {
			f.summary("%s calls dlopen (inferred), but is linked statically with musl, where every dlopen fails.", name)
			f.cite(e.Seq, "It holds the error of musl's static dlopen, %q, which only a call brings in.", literal.data.Text)
		} else {
			f.summary("%s calls dlopen (inferred), but is linked statically, so a library gets none of its symbols, and a second libc.",
				name)
			f.cite(e.Seq, "Its code has a call to dlopen. That works only with the shared glibc of the release that it was linked with.")
		}
		for _, text := range exit.Residue {
			f.cite(e.Seq, "A call left %q in its memory.", text)
		}
		f.fix("Link %s without -static, or link the library into it.", name)
	}
}
