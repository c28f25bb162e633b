package text

import (
	"cmp"
	"fmt"

	"ldtui/trace"
)

func (p Printer) callSentence(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Init:
		return fmt.Sprintf("%s is ready, so its initializers (constructors) run now, before anything uses it.", p.Object(d.Object))
	case *trace.Fini:
		return fmt.Sprintf("%s is about to go, so its finalizers (destructors) run now.", p.Object(d.Object))
	case *trace.Routine:
		return fmt.Sprintf("The %s %s runs, because %s lists it as %s.", routine(d.Fini), p.function(d.At), p.Object(d.Object), d.Source)
	case *trace.Return:
		return fmt.Sprintf("The %s %s returned after %s.", routine(d.Fini), p.function(d.At), Duration(d.Duration))
	case *trace.Enter:
		return p.enterSentence(d)
	case *trace.Dlopen:
		return p.dlopenSentence(d)
	case *trace.Dlsym:
		return p.dlsymSentence(d)
	case *trace.Dlclose:
		return p.dlcloseSentence(d)
	case *trace.Dlerror:
		return p.code(d.Caller) + " asked dlerror what went wrong: " + cmp.Or(d.Message, "nothing since it last asked") + "."
	case *trace.Message:
		return "The loader printed: " + d.Text
	case *trace.ThreadDestructor:
		return fmt.Sprintf("%s registered a destructor for a thread_local variable. It cannot be unloaded until this thread ends.",
			p.Object(d.Object))
	}
	return ""
}

func routine(fini bool) string { return either(fini, "finalizer", "initializer") }

func (p Printer) function(at trace.Location) string {
	return cmp.Or(p.Symbol(at.Function), "at "+p.Location(at))
}

func (p Printer) enterSentence(d *trace.Enter) string {
	switch d.Func {
	case "dlclose":
		return fmt.Sprintf("%s calls dlclose: it has finished with %s.", p.code(d.Caller), p.Object(d.Object))
	case trace.InternalOpen:
		return fmt.Sprintf("The C library needs %s for its own work, and loads it.", opened(d.Name))
	}
	return fmt.Sprintf("%s calls %s to open %s", p.code(d.Caller), d.Func, opened(d.Name)) +
		either(d.Flags&trace.OpenNoLoad != 0, ", but only if it is already loaded.",
			either(d.Flags&trace.OpenNow != 0, ", binding every symbol at once.", ", binding each function at its first call.")) +
		when(d.Flags&trace.OpenGlobal != 0, " Its symbols will be visible to all.")
}

func (p Printer) dlopenSentence(d *trace.Dlopen) string {
	call := either(d.Func == trace.InternalOpen, "The C library's own dlopen", d.Func)
	switch {
	case d.Error != "":
		return fmt.Sprintf("%s of %s failed: %s.", call, opened(d.Name), d.Error)
	case d.Object == 0:
		return fmt.Sprintf("%s returned NULL with no error: %s is not loaded.", call, opened(d.Name))
	}
	return fmt.Sprintf("%s returned a handle for %s", call, p.Object(d.Object)) +
		when(d.OpenCount >= 0, fmt.Sprintf(", whose open count is now %d", d.OpenCount)) + "." +
		when(d.MadeLazy, " --bind lazy replaced its RTLD_NOW.")
}

func (p Printer) dlsymSentence(d *trace.Dlsym) string {
	where := map[string]string{
		"RTLD_DEFAULT": "the global scope",
		"RTLD_NEXT":    "the objects after " + p.Object(d.Caller.Object),
	}[d.Pseudo]
	looked := fmt.Sprintf("dlsym looked for %s in %s", p.Versioned(d.Symbol, d.Version), cmp.Or(where, p.handle(d)))
	switch {
	case d.Error != "":
		return looked + " and failed: " + d.Error + "."
	case d.Value == 0:
		return looked + " and found that its value is NULL. That is no failure: only dlerror tells the two apart."
	}
	return looked + " and found it" + when(d.Provider != 0 && d.Provider != d.Object, " in "+p.Object(d.Provider)) + " at " + Hex(d.Value) +
		"."
}

func (p Printer) dlcloseSentence(d *trace.Dlclose) string {
	name := p.closed(d)
	switch {
	case d.Error != "":
		return fmt.Sprintf("dlclose of %s failed: %s.", name, d.Error)
	case d.Unloaded:
		return fmt.Sprintf("dlclose returned. Nothing else was using %s, so it was unloaded.", name)
	case d.OpenCount > 0:
		return fmt.Sprintf("dlclose returned. %s stays loaded, because its open count is still %d.", name, d.OpenCount)
	}
	return fmt.Sprintf("dlclose returned, but something keeps %s loaded.", name)
}
