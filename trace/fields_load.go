package trace

func (d *Request) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	v.text("reason", (*string)(&d.Reason))
	boolean(v, "inferred", &d.Inferred)
}

func (d *Search) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	v.text("path", &d.Path)
	v.text("rule", (*string)(&d.Rule))
	number(v, "owner", asObject, &d.Owner)
	v.text("result", (*string)(&d.Result))
	v.text("detail", &d.Detail)
}

func (d *Reuse) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	v.text("reason", (*string)(&d.Reason))
	number(v, "object", asObject, &d.Object)
	boolean(v, "inferred", &d.Inferred)
}

func (d *Load) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	v.text("role", (*string)(&d.Role))
	v.text("path", &d.Path)
	list(v, "links", &d.Links, textItem)
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	v.text("reason", (*string)(&d.Reason))
	boolean(v, "found", &d.Found)
	number(v, "base", asAddress, &d.Base)
	number(v, "start", asAddress, &d.Start)
	number(v, "end", asAddress, &d.End)
	number(v, "namespace", asSigned, &d.Namespace)
	list(v, "segments", &d.Segments, (*Segment).fields)
	number(v, "relro_start", asAddress, &d.RelroStart)
	number(v, "relro_end", asAddress, &d.RelroEnd)
	v.text("build_id", &d.BuildID)
	number(v, "file_size", asUnsigned, &d.FileSize)
	v.text("soname", &d.Soname)
	list(v, "needed", &d.Needed, textItem)
	v.text("rpath", &d.RPath)
	v.text("runpath", &d.RunPath)
	list(v, "flags", &d.Flags, textItem)
	number(v, "tls_size", asUnsigned, &d.TLSSize)
	list(v, "defines", &d.Defines, textItem)
	list(v, "requires", &d.Requires, (*VersionNeed).fields)
	v.text("linker_name", &d.LinkerName)
}

func (d *Segment) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "offset", asUnsigned, &d.Offset)
	number(v, "file_size", asUnsigned, &d.FileSize)
	number(v, "prot", asProt, &d.Prot)
	list(v, "sections", &d.Sections, textItem)
}

func (d *VersionNeed) fields(v visitor) {
	v.text("library", &d.Library)
	list(v, "versions", &d.Versions, textItem)
}

func (d *Unload) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
}

func (d *Scope) fields(v visitor) {
	number(v, "owner", asObject, &d.Owner)
	list(v, "members", &d.Members, objectItem)
	boolean(v, "inferred", &d.Inferred)
}

func (d *Mmap) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "prot", asProt, &d.Prot)
	number(v, "flags", asMapFlags, &d.Flags)
	v.text("path", &d.Path)
	number(v, "offset", asUnsigned, &d.Offset)
	v.text("label", &d.Label)
	number(v, "object", asObject, &d.Object)
	number(v, "segment", asSigned, &d.Segment)
	v.text("by", (*string)(&d.By))
	v.text("errno", &d.Errno)
}

func (d *Mprotect) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "prot", asProt, &d.Prot)
	number(v, "object", asObject, &d.Object)
	number(v, "segment", asSigned, &d.Segment)
	boolean(v, "relro", &d.Relro)
	v.text("errno", &d.Errno)
}

func (d *Munmap) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "object", asObject, &d.Object)
}

func (d *Pages) fields(v visitor) {
	list(v, "ranges", &d.Ranges, (*PageRange).fields)
}

func (d *PageRange) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "object", asObject, &d.Object)
	number(v, "shared", asUnsigned, &d.Shared)
	number(v, "clean", asUnsigned, &d.Clean)
	number(v, "private", asUnsigned, &d.Private)
}

func (d *Relocate) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	number(v, "duration", asDuration, &d.Duration)
	boolean(v, "partial", &d.Partial)
	boolean(v, "found", &d.Found)
	boolean(v, "lazy", &d.Lazy)
	v.text("why", &d.Why)
	list(v, "scopes", &d.Scopes, objectItem)
	number(v, "relative", asSigned, &d.Relative)
	boolean(v, "static_tls", &d.StaticTLS)
	number(v, "plt0", asAddress, &d.PLT0)
	number(v, "resolver", asAddress, &d.Resolver)
	list(v, "unbound", &d.Unbound, (*Slot).fields)
}

func (d *Slot) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	number(v, "value", asAddress, &d.Value)
	number(v, "stub", asAddress, &d.Stub)
}

func (d *Bind) fields(v visitor) {
	number(v, "from", asObject, &d.From)
	number(v, "to", asObject, &d.To)
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	v.text("type", &d.Type)
	number(v, "slot", asAddress, &d.Slot)
	number(v, "old", asAddress, &d.Old)
	number(v, "value", asAddress, &d.Value)
	number(v, "stub", asAddress, &d.Stub)
	optionalLocation(v, "caller", &d.Caller)
	number(v, "flags", asBindFlags, &d.Flags)
}
