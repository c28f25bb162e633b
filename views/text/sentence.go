package text

import (
	"cmp"
	"fmt"

	"ldtui/trace"
	"ldtui/trace/words"
)

// Sentence explains an event in plain words, to someone new to dynamic linking.
func (p Printer) Sentence(e trace.Event) string {
	return Safe(cmp.Or(p.loadSentence(e.Data), p.memorySentence(e.Data),
		p.callSentence(e.Data), p.processSentence(e.Data), p.evidenceSentence(e.Data)))
}

func inferred(is bool) string { return when(is, " (Inferred, not observed.)") }

func (p Printer) processSentence(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Exec:
		return execSentence(d)
	case *trace.ExecFailed:
		return fmt.Sprintf("The kernel could not start %s: %s.", d.Path, errno(d.Errno))
	case *trace.Loader:
		return loaderSentence(d)
	case *trace.Fork:
		return fmt.Sprintf("The process started a child, %d, which ", d.Child) + either(d.SharesMemory,
			"borrows its memory until it runs another program.", "begins with a copy of its libraries and bindings.")
	case *trace.Main:
		return "Start-up is over: the libraries are loaded and initialized, and main begins."
	case *trace.Exit:
		if d.Signal != "" {
			return fmt.Sprintf("The process was killed by %s.", d.Signal)
		}
		return fmt.Sprintf("The process exited with status %d.", d.Status)
	case *trace.Write:
		return p.writeSentence(d)
	case *trace.Crash:
		return p.crashSentence(d)
	case *trace.Unfinished:
		what := map[string]string{"init": "the initializer", "fini": "the finalizer"}[d.Call]
		return fmt.Sprintf("When the run ended, this thread had been in %s %s, in %s, for %s.",
			cmp.Or(what, d.Call+" of"), p.Symbol(d.Name), p.Object(d.Object), Duration(d.Elapsed))
	case *trace.Detach:
		return fmt.Sprintf("The process runs on without ldtui, because %s.", d.Reason)
	case *trace.Override:
		return p.overrideSentence(d)
	case *trace.Gap:
		return fmt.Sprintf("ldtui cannot see %s in this process, because %s.", d.What, d.Why)
	case *trace.Output:
		return fmt.Sprintf("The program wrote %s to its %s.",
			words.Count(len(d.Text), "byte"), either(d.FD == 2, "standard error", "standard output"))
	case *trace.Step:
		return p.stepSentence(d)
	case *trace.Unrecognized:
		return "A later ldtui recorded this event. Upgrade to see what it says."
	}
	return ""
}

func (p Printer) crashSentence(d *trace.Crash) string {
	crashed := fmt.Sprintf("The process crashed with %s at %s", d.Signal, p.Location(d.PC))
	switch {
	case d.Relro:
		what := either(d.Slot == "", p.Location(d.Fault), p.Object(d.Fault.Object)+"'s slot for "+p.Symbol(d.Slot))
		return crashed + ", when it wrote to " + what + ". RELRO had made that read-only once it was relocated."
	case d.Overflow:
		return crashed + ". It seems to have run out of stack."
	}
	return crashed + when(d.Fault.Addr != 0 && d.Fault.Addr != d.PC.Addr, ", when it touched "+p.Location(d.Fault)) + "."
}

func execSentence(d *trace.Exec) string {
	if d.Found {
		return fmt.Sprintf("%s was already running. What follows was found in its memory, not seen to happen.", Base(d.Path))
	}
	return fmt.Sprintf("The kernel started %s%s. None of its own code has run yet.",
		Base(d.Path), after(" to run the script ", Base(d.Script))) +
		when(d.Secure, " It is privileged, so the loader ignores most LD_ variables.")
}

func loaderSentence(d *trace.Loader) string {
	switch d.Flavor {
	case trace.Static:
		return "This program is statically linked: it has no loader to watch."
	case trace.Unknown:
		return "ldtui does not recognise this loader, and records only what it can see safely."
	}
	return fmt.Sprintf("The dynamic loader (%s) runs first. It will find the program's libraries, map them and connect them.",
		LoaderName(d))
}

// errno explains the errors that loading meets. The names are Linux's, whatever
// system reads the trace.
func errno(name string) string {
	meaning := map[string]string{
		"ENOENT":  "it, or the interpreter that it names, does not exist",
		"EACCES":  "permission denied",
		"EPERM":   "not permitted",
		"ENOEXEC": "it is not a program for this machine",
		"ENOMEM":  "out of memory or address space",
	}[name]
	return either(meaning == "", name, meaning+" ("+name+")")
}

func (p Printer) stepSentence(d *trace.Step) string {
	switch d.Role {
	case trace.StepStub:
		return "The call has reached a stub in the PLT, a table with a few instructions for each imported function."
	case trace.StepGOTJump:
		return "This instruction jumps to whatever address the function's GOT slot holds."
	case trace.StepPush:
		return "The slot is not bound yet, so it led back into the PLT, which notes which function is wanted."
	case trace.StepPLT0:
		return "Every unbound stub comes to the PLT's header, which enters the loader's resolver."
	case trace.StepResolver:
		return "The loader's resolver looks the function up, writes its address into the slot, and jumps to it."
	case trace.StepTarget:
		return fmt.Sprintf("The call has arrived at %s.", p.code(d.At))
	}
	return fmt.Sprintf("The thread is about to run one instruction of %s.", p.code(d.At))
}
