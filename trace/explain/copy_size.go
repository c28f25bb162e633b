package explain

import (
	"ldtui/trace"
	"ldtui/trace/words"
)

// copySize reports a copy relocation whose variable has changed its size.
func copySize(d *doctor, e trace.Event, b *trace.Bind) {
	if b.Type != copyRelocation {
		return
	}
	reserved, inProgram := d.defs.find(b.From, b.Symbol, b.Version)
	actual, inLibrary := d.defs.find(b.To, b.Symbol, b.Version)
	if !inProgram || !inLibrary || reserved.Size == actual.Size || !d.isNew(e, "size of "+b.Symbol+" in "+d.path(b.From)) {
		return
	}
	program, library := d.name(b.From), d.name(b.To)
	f := d.report(CopySizeMismatch, e, suspect)
	f.summary("%s reserves %d bytes for its copy of %s, but in %s it now has %d bytes.",
		program, reserved.Size, words.Brief(b.Symbol), library, actual.Size)
	f.cite(e.Seq, "%s has a copy relocation for %s, whose size was fixed when it was linked.", d.path(b.From), words.Exact(b.Symbol))
	if actual.Size > reserved.Size {
		f.rank = complained
		f.cite(e.Seq, "Only the first %d bytes are copied, and the library uses that copy too, so it runs past the end.", reserved.Size)
	} else {
		f.cite(e.Seq, "The last %d bytes of the copy stay zero.", reserved.Size-actual.Size)
	}
	f.add(d.origin(b.To))
	f.fix("Relink %s against this %s.", program, library)
	f.fix("To keep its ABI, a library must not resize an exported variable: export a function instead.")
}

// copySizeWarning reports the loader's warning where the files could not be read.
func copySizeWarning(d *doctor, e trace.Event, message *trace.Message) {
	c := trace.ParseComplaint(message.Text)
	if c.Topic != trace.AboutCopySize || d.defs.contested(c.Symbol) {
		return
	}
	f := d.report(CopySizeMismatch, e, complained)
	f.summary("The program's copy of %s has another size than the library's.", words.Brief(c.Symbol))
	f.cite(e.Seq, "The loader said: %s", message.Text)
	f.fix("Relink the program against the library that is installed.")
}
