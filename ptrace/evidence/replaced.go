package evidence

import (
	"cmp"

	"ldtui/trace"
)

// replacedFile tells of a dlopen that got a loaded library whose name now leads to another file.
func (g *Gatherer) replacedFile(p *process, call *trace.Dlopen) {
	o := p.byID[call.Object]
	if o == nil || trace.IsSystemFile(o.Path) || o.Role != trace.RoleLibrary || call.Flags&trace.OpenNoLoad != 0 {
		return
	}
	if !o.opened {
		o.opened = true // this call loaded it, or the loader had no name of it to match
		return
	}
	name := cmp.Or(call.Path, o.Path)
	now := p.disk.stat(name)
	if now == nil || o.checked != nil && unchanged(o.checked, now) {
		return
	}
	// This stage runs behind the program, so only the contents tell what it loaded.
	o.checked = now
	if f, err := p.disk.open(name); err == nil && (f.BuildID() != o.BuildID || o.BuildID == "" && !o.file.SameBuild(f)) {
		g.emit(&trace.Replaced{Object: o.Object})
	}
}
