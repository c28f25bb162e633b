package trace

func (d *Header) fields(v visitor) {
	v.text("ldtui", &d.Ldtui)
	v.text("kernel", &d.Kernel)
	v.text("machine", &d.Machine)
	v.text("distribution", &d.Distribution)
	instant(v, "started", &d.Started)
	v.text("bind", &d.Bind)
	boolean(v, "attached", &d.Attached)
	v.text("home", &d.Home)
}

func (d *Unrecognized) fields(v visitor) {
	number(v, "code", asSigned, &d.Code)
}

func (d *Location) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "object", asObject, &d.Object)
	v.text("function", &d.Function)
	number(v, "offset", asUnsigned, &d.Offset)
}

func (d *Exec) fields(v visitor) {
	v.text("path", &d.Path)
	v.text("script", &d.Script)
	v.text("dir", &d.Dir)
	v.text("machine", &d.Machine)
	list(v, "env", &d.Env, textItem)
	list(v, "args", &d.Args, textItem)
	boolean(v, "secure", &d.Secure)
	boolean(v, "found", &d.Found)
}

func (d *Loader) fields(v visitor) {
	v.text("flavor", (*string)(&d.Flavor))
	v.text("version", &d.Version)
	number(v, "object", asObject, &d.Object)
	v.text("hooks", &d.Hooks)
	list(v, "default_dirs", &d.DefaultDirs, textItem)
}

func (d *ExecFailed) fields(v visitor) {
	v.text("path", &d.Path)
	v.text("errno", &d.Errno)
}

func (d *Fork) fields(v visitor) {
	number(v, "child", asSigned, &d.Child)
	boolean(v, "shares_memory", &d.SharesMemory)
}

func (d *Main) fields(v visitor) {
	v.location("at", &d.At)
	number(v, "held", asDuration, &d.Held)
}

func (d *Exit) fields(v visitor) {
	number(v, "status", asSigned, &d.Status)
	v.text("signal", &d.Signal)
	number(v, "held", asDuration, &d.Held)
}

func (d *Crash) fields(v visitor) {
	v.text("signal", &d.Signal)
	v.location("pc", &d.PC)
	v.location("fault", &d.Fault)
	list(v, "callers", &d.Callers, locationItem)
	boolean(v, "overflow", &d.Overflow)
	d.Stack.fields(v)
}

func (d *Unfinished) fields(v visitor) {
	v.text("call", &d.Call)
	v.text("name", &d.Name)
	number(v, "object", asObject, &d.Object)
	number(v, "elapsed", asDuration, &d.Elapsed)
	d.Stack.fields(v)
}

func (d *Detach) fields(v visitor) {
	v.text("reason", &d.Reason)
	boolean(v, "early", &d.Early)
}

func (d *Gap) fields(v visitor) {
	v.text("what", &d.What)
	v.text("why", &d.Why)
}

func (d *Output) fields(v visitor) {
	number(v, "fd", asSigned, &d.FD)
	v.text("text", &d.Text)
}

func (d *Step) fields(v visitor) {
	v.location("at", &d.At)
	v.text("code", &d.Code)
	v.text("text", &d.Text)
	v.text("role", (*string)(&d.Role))
	number(v, "slot", asAddress, &d.Slot)
	v.location("caller", &d.Caller)
}

func (d *Init) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
}

func (d *Fini) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
}

func (d *Routine) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	boolean(v, "fini", &d.Fini)
	v.text("source", &d.Source)
	v.location("at", &d.At)
	boolean(v, "open", &d.Open)
}

func (d *Return) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	boolean(v, "fini", &d.Fini)
	v.location("at", &d.At)
	number(v, "duration", asDuration, &d.Duration)
}

func (d *Enter) fields(v visitor) {
	v.text("func", &d.Func)
	v.text("name", &d.Name)
	number(v, "flags", asOpenFlags, &d.Flags)
	number(v, "object", asObject, &d.Object)
	v.location("caller", &d.Caller)
	d.Stack.fields(v)
}

func (d *Dlopen) fields(v visitor) {
	v.text("func", &d.Func)
	v.text("name", &d.Name)
	number(v, "flags", asOpenFlags, &d.Flags)
	boolean(v, "made_lazy", &d.MadeLazy)
	number(v, "namespace", asSigned, &d.Namespace)
	v.location("caller", &d.Caller)
	number(v, "handle", asAddress, &d.Handle)
	number(v, "object", asObject, &d.Object)
	number(v, "open_count", asSigned, &d.OpenCount)
	v.text("error", &d.Error)
	number(v, "duration", asDuration, &d.Duration)
	d.Stack.fields(v)
}

func (d *Dlsym) fields(v visitor) {
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	v.text("pseudo", &d.Pseudo)
	number(v, "object", asObject, &d.Object)
	v.location("caller", &d.Caller)
	number(v, "value", asAddress, &d.Value)
	number(v, "provider", asObject, &d.Provider)
	v.text("error", &d.Error)
	number(v, "duration", asDuration, &d.Duration)
	d.Stack.fields(v)
}

func (d *Dlclose) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	v.text("name", &d.Name)
	v.location("caller", &d.Caller)
	number(v, "open_count", asSigned, &d.OpenCount)
	boolean(v, "unloaded", &d.Unloaded)
	v.text("error", &d.Error)
	number(v, "duration", asDuration, &d.Duration)
	d.Stack.fields(v)
}

func (d *Dlerror) fields(v visitor) {
	v.location("caller", &d.Caller)
	v.text("message", &d.Message)
}

func (d *Message) fields(v visitor) {
	v.text("text", &d.Text)
}

func (d *ThreadDestructor) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	v.location("at", &d.At)
}
