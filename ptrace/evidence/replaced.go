package evidence

import (
	"cmp"

	"ldtui/trace"
)

// replacedFile tells of a dlopen that got a loaded library whose name now leads to another file.
func (g *Gatherer) replacedFile(p *process, call *trace.Dlopen) {
	o := p.byID[call.Object]
	if o == nil || o.file.stat == nil || o.Role != trace.RoleLibrary || call.Flags&trace.OpenNoLoad != 0 {
		return
	}
	if !o.opened {
		o.opened = true // this call loaded it, or the loader had no name of it to match
		return
	}
	if now := p.disk.stat(cmp.Or(call.Path, o.Path)); now != nil && !unchanged(o.file.stat, now) {
		g.emit(&trace.Replaced{Object: o.Object})
	}
}
