package explain

import "ldtui/trace"

// staticDlopens reports the static programs that hold a dlopen which cannot work. With no
// loader to watch the call itself is unseen, so only the user's own are suspects.
func (d *doctor) staticDlopens() {
	for _, literal := range d.literals[trace.StaticDlopenError] {
		e, program := d.t.Events()[literal.seq], literal.data.Object
		r := unusual
		if d.isOwn(program) {
			r = suspect
		}
		f := d.report(LoadFailed, e, r)
		f.summary("%s calls dlopen (inferred), but is linked statically with musl, where every dlopen fails.", d.name(program))
		f.cite(e.Seq, "It holds the error of musl's static dlopen, %q, which is linked in only when something refers to that.", literal.data.Text)
		f.fix("Link %s without -static, or link the library into it.", d.name(program))
	}
}
