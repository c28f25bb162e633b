package explain

import (
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

func failedExec(d *doctor, e trace.Event, exec *trace.ExecFailed) {
	// A search through PATH fails many times, and a shell runs a script itself.
	r := fatal
	if d.replaced(e) {
		r = handled
	}
	interpreter, bad := evidenceAfter[*trace.Interpreter](d.t, e).first(), evidenceAfter[*trace.BadFile](d.t, e).first()
	switch {
	case interpreter.data != nil:
		f := d.report(MissingInterpreter, e, r)
		f.cite(e.Seq, "The kernel refused to run %s with %s, which is about the interpreter.", words.Spelled(exec.Path), exec.Errno)
		missingInterpreter(f, interpreter.Seq, interpreter.data)
	case r != fatal:
	case bad.data != nil:
		unrunnable(d, e, exec, bad)
	case e.Seq == 0:
		f := d.report(LoadFailed, e, r)
		f.summary("%s cannot be run: %s.", words.Spelled(exec.Path), exec.Errno)
		f.cite(e.Seq, "The kernel refused the exec.")
		f.fix("%s", remedyFor(exec.Errno, exec.Path))
	}
}

func unrunnable(d *doctor, e trace.Event, exec *trace.ExecFailed, bad seen[*trace.BadFile]) {
	// ldd runs the loader of each machine in turn, to find the one that takes a file.
	probe := e.Seq > 0 && bad.data.Path == exec.Path && bad.data.Flaw == trace.FlawMachine && trace.IsCLibrary(exec.Path)
	if probe || runByBash(d, e, bad.data) {
		return
	}
	f, subject := d.report(WrongELF, e, fatal), "it"
	if bad.data.Flaw == trace.FlawForbidden {
		f.Kind = LoadFailed
	}
	if bad.data.Path != exec.Path {
		subject = "its interpreter " + words.Spelled(bad.data.Path)
	}
	f.summary("%s cannot be run: %s is %s.", words.Spelled(path.Base(exec.Path)), subject, bad.data.Detail)
	f.cite(e.Seq, "The kernel refused to run %s, with %s.", words.Spelled(exec.Path), exec.Errno)
	explainFlaw(d, f, d.t.At(e.Seq), bad)
}

// runByBash reports whether a refused file is a script without a #! line, which
// bash goes on to run without another exec.
func runByBash(d *doctor, e trace.Event, bad *trace.BadFile) bool {
	program := d.load(d.t.At(e.Seq).Program())
	names := append([]string{program.Path}, program.Links...)
	isBash := slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == "bash" })
	return isBash && bad.Detail == "a text file"
}

// failedEnv reports a script whose interpreter env could not find.
func failedEnv(d *doctor, e trace.Event, interpreter *trace.Interpreter) {
	if interpreter.ViaEnv {
		f := d.report(MissingInterpreter, e, fatal)
		f.cite(d.t.At(e.Seq).OfKind(trace.KindExecFailed).Last(), "env looked for the interpreter in every folder of PATH.")
		missingInterpreter(f, e.Seq, interpreter)
	}
}

func missingInterpreter(f *draft, seq int, in *trace.Interpreter) {
	name, wanted := words.Spelled(path.Base(in.File)), words.Spelled(in.Path)
	source := "PT_INTERP"
	if in.Script {
		source = "#! line"
	}
	f.summary("%s exists, but the interpreter in its %s, %s, does not.", name, source, wanted)
	f.cite(seq, "The %s of %s names %s.", source, words.Spelled(in.File), wanted)
	if in.Similar != "" {
		f.cite(seq, "%s exists.", words.Spelled(in.Similar))
	}

	loader := path.Base(in.Path)
	switch {
	case in.Script && strings.HasSuffix(in.Path, "\r"):
		f.Summary += " The script has Windows (CRLF) line endings, and the carriage return counts as part of the name."
		f.fix(`Convert it to Unix line endings, with dos2unix or: sed -i 's/\r$//' %s`, words.Shell(in.File))
	case in.Target != "":
		f.Summary += " It is a symbolic link to the missing " + words.Spelled(in.Target) + "."
		f.fix("Install %s, or make the link again. For a virtual environment, create that anew.", words.Spelled(in.Target))
	case strings.HasPrefix(in.Similar, in.Path+" "):
		f.Summary += " The kernel ends the path at its first space, and no quoting protects it."
		f.fix("Move %s to a path without a space.", words.Spelled(in.Similar))
	case in.ViaEnv && strings.ContainsAny(in.Path, " \t"):
		f.fix("The kernel passes the rest of the line as one argument. Write #!/usr/bin/env -S to have it split.")
	case in.Script && in.Similar != "":
		f.fix("Change the #! line to name %s, or install %s.", words.Spelled(in.Similar), wanted)
	case in.Script:
		f.fix("Install %s, or correct the #! line.", wanted)
	case strings.HasPrefix(loader, "ld-musl") && in.Similar == "":
		f.fix("It was built for musl, as on Alpine. Install musl, or use a build for this system's C library.")
	case in.Similar != "":
		f.fix("Relink it without --dynamic-linker, or run: patchelf --set-interpreter %s %s", words.Shell(in.Similar), words.Shell(in.File))
	case in.Machine == "i386":
		f.fix("It is a 32-bit (i386) program. Install the 32-bit C library, such as libc6:i386 or glibc.i686.")
	default:
		f.fix("It was built for another C library or system (%s). Install the one that provides %s, or rebuild it here.",
			in.Machine, wanted)
	}
}
