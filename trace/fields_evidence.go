package trace

func (d *Duplicates) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	list(v, "symbols", &d.Symbols, (*Definition).fields)
}

func (d *Definition) fields(v visitor) {
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	number(v, "size", asUnsigned, &d.Size)
	boolean(v, "data", &d.Data)
	boolean(v, "weak", &d.Weak)
	boolean(v, "hidden", &d.Hidden)
}

func (d *Rival) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	number(v, "object", asObject, &d.Object)
	d.Place.fields(v)
	boolean(v, "same", &d.Same)
	v.text("build_id", &d.BuildID)
	list(v, "defines", &d.Defines, textItem)
	boolean(v, "reused", &d.Reused)
}

// A Place is spelled out inside other records, so a field added here would renumber theirs.
func (d *Place) fields(v visitor) {
	v.text("path", &d.Path)
	boolean(v, "searched", &d.Searched)
	v.text("rule", (*string)(&d.Rule))
	number(v, "owner", asObject, &d.Owner)
}

func (d *Unmet) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	boolean(v, "inferred", &d.Inferred)
	list(v, "near", &d.Near, (*NearMiss).fields)
}

func (d *NearMiss) fields(v visitor) {
	d.Place.fields(v)
	v.text("likeness", (*string)(&d.Likeness))
	v.text("target", &d.Target)
}

func (d *BadFile) fields(v visitor) {
	v.text("path", &d.Path)
	v.text("flaw", (*string)(&d.Flaw))
	v.text("detail", &d.Detail)
}

func (d *Undefined) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	boolean(v, "dlsym", &d.Dlsym)
	list(v, "symbols", &d.Symbols, (*Missing).fields)
	number(v, "more", asSigned, &d.More)
}

func (d *Missing) fields(v visitor) {
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	list(v, "leads", &d.Leads, (*Lead).fields)
}

func (d *Lead) fields(v visitor) {
	v.text("cause", (*string)(&d.Cause))
	v.text("path", &d.Path)
	number(v, "object", asObject, &d.Object)
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
}

func (d *Interpreter) fields(v visitor) {
	v.text("file", &d.File)
	v.text("path", &d.Path)
	boolean(v, "script", &d.Script)
	boolean(v, "via_env", &d.ViaEnv)
	v.text("machine", &d.Machine)
	v.text("similar", &d.Similar)
	v.text("target", &d.Target)
}

func (d *Unused) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	list(v, "libraries", &d.Libraries, objectItem)
}
