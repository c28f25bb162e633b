package trace

// Override says that one of the user's overrides has changed what the loader does.
type Override struct {
	Flag  string // "--use", "--hide", "--rebind", "--dlopen" or "--no-aslr"
	Value string // the flag's

	Name     string    // that was asked for, for --use and --dlopen
	Path     string    // the file that is used or hidden, or that the slots now lead to
	Object   ObjectID  // whose slots changed
	Slots    int       // how many
	Was, Now OpenFlags // of the call of dlopen
}

func (d *Override) fields(v visitor) {
	v.text("flag", &d.Flag)
	v.text("value", &d.Value)
	v.text("name", &d.Name)
	v.text("path", &d.Path)
	number(v, "object", asObject, &d.Object)
	number(v, "slots", asSigned, &d.Slots)
	number(v, "was", asOpenFlags, &d.Was)
	number(v, "now", asOpenFlags, &d.Now)
}
