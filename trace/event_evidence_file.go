package trace

// The events in this file are evidence about the files that a process has loaded.

// Installation is a folder that a package manager or an installer filled, with
// parts that were built to work together. It follows the first [Load] from there
// in each program.
type Installation struct {
	Prefix string
}

func (d *Installation) fields(v visitor) { v.text("prefix", &d.Prefix) }

// Literal says that an object's file spells out a text: the name that a failed dl*
// call was given, [StaticDlopenError] or [StaticDlopenCall]. It follows the [Exit] of a failed process.
type Literal struct {
	Object ObjectID
	Text   string
}

func (d *Literal) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	v.text("text", &d.Text)
}

// StaticDlopenError is all that dlopen does in a program linked statically with musl.
const StaticDlopenError = "Dynamic loading not supported"

// StaticDlopenCall stands for a call of dlopen in the code of a program linked statically with glibc.
const StaticDlopenCall = "call dlopen"

// Twins lists the variables, exported or not, that were linked from one source into
// both an object and an earlier one. A [Bind] may yet make one of them use the other's.
type Twins struct {
	Object, Other ObjectID
	Symbols       []string
	// Addresses says that the symbols are instead functions of Object, which takes their addresses without a
	// look-up, while the program Other has its PLT entries stand for them. This follows the [Exit] of a failed process.
	Addresses bool
}

func (d *Twins) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	number(v, "other", asObject, &d.Other)
	list(v, "symbols", &d.Symbols, textItem)
	boolean(v, "addresses", &d.Addresses)
}

// Replaced follows a [Dlopen] that returned a loaded object although its path now
// leads to another file.
type Replaced struct {
	Object ObjectID
}

func (d *Replaced) fields(v visitor) { number(v, "object", asObject, &d.Object) }

// Stale says that a file which a process had loaded when ldtui attached has since been
// deleted or overwritten, or that its path now leads to another.
type Stale struct {
	Object  ObjectID // zero if ldtui may not read the old file
	Path    string
	Deleted bool
	Same    bool   // the file that is there now is the same build
	BuildID string // of that file
	// Overwritten says that the loaded file itself was written to, which has changed the process's memory.
	Overwritten bool
}

func (d *Stale) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	v.text("path", &d.Path)
	boolean(v, "deleted", &d.Deleted)
	boolean(v, "same", &d.Same)
	v.text("build_id", &d.BuildID)
	boolean(v, "overwritten", &d.Overwritten)
}

// Fate says what became of the file, such as "deleted".
func (d *Stale) Fate() string {
	switch {
	case d.Overwritten:
		return "overwritten in place"
	case d.Deleted:
		return "deleted"
	case d.Same:
		return "replaced by a copy of itself"
	case d.Object != 0:
		return "replaced by another build"
	}
	return "replaced"
}
