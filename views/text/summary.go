package text

import (
	"cmp"
	"strconv"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// Summary says in one short line what an event was. It reads after its [Label].
func (p Printer) Summary(e trace.Event) string {
	// The topics come most frequent first: a filter summarizes every event.
	for _, topic := range [...]func(Printer, trace.Data) string{
		Printer.loadSummary, Printer.memorySummary, Printer.callSummary, Printer.processSummary, Printer.evidenceSummary,
	} {
		if s := topic(p, e.Data); s != "" {
			return Safe(s)
		}
	}
	return ""
}

func (p Printer) loadSummary(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Bind:
		return p.Object(d.From) + " → " + either(d.To == 0, "nothing", p.Object(d.To)) + "  " + p.Symbol(d.Symbol) + aside(
			when(d.Is(trace.BindLazy), "lazy"), when(d.To == 0 && d.Is(trace.BindWeak), "weak"),
			when(d.Holds() == trace.HoldsCopy, "copy"), when(d.Holds().TLS(), "TLS"), when(d.Is(trace.BindIfunc), "ifunc"),
			when(d.Is(trace.BindInferred), "inferred"), when(d.Is(trace.BindFound), "found"),
			when(d.Is(trace.BindUnwritten), "slot not written"), when(d.Is(trace.BindForeign), "not the loader's value"))
	case *trace.Relocate:
		slots := when(len(d.Unbound) > 0, ", "+words.Count(len(d.Unbound), "lazy slot"))
		return p.Object(d.Object) + ": " + words.Number(d.Relative) + " relative" + slots +
			aside(after("now: ", d.Why), when(d.Partial, "stopped by an error"), when(d.Found, "found"))
	case *trace.Request:
		return d.Name + aside(p.reason(d.Reason, d.By), when(d.Inferred, "inferred"))
	case *trace.Search:
		return d.Path + ": " + string(d.Result) + aside(p.Rule(d.Rule, d.Owner), when(d.Result != trace.ResultMissing, d.Detail))
	case *trace.Reuse:
		return d.Name + " is already loaded" + aside(p.reason(d.Reason, d.By), when(d.Inferred, "inferred"))
	case *trace.Load:
		return cmp.Or(p.Trace.Path(d.Object), d.Path) + " at " + Hex(d.Base) + aside(when(d.Role != trace.RoleLibrary, string(d.Role)),
			when(d.Namespace != 0, "namespace "+strconv.Itoa(d.Namespace)), when(d.Found, "found"))
	case *trace.Unload:
		return p.Object(d.Object)
	case *trace.Scope:
		return p.Object(d.Owner) + ": " + p.objects(d.Members) + aside(when(d.Inferred, "inferred"))
	}
	return ""
}

func (p Printer) reason(reason trace.Reason, by trace.ObjectID) string {
	if by != 0 && (reason == trace.ReasonNeeded || reason == trace.ReasonDlopen) {
		return string(reason) + " by " + p.Object(by)
	}
	return string(reason)
}

func (p Printer) memorySummary(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Mmap:
		return p.mapped(d) + "  " + d.Prot.String() + " " + extent(d.Addr, d.Size) + aside(
			when(d.Object != 0 && d.Path == "" && d.By == trace.ByLoader, "zeroed"),
			when(d.By == trace.ByKernel || d.By == trace.ByLdtui, "by "+string(d.By)),
			when(d.By == trace.ByFound, "found"), after("failed: ", d.Errno))
	case *trace.Mprotect:
		return p.owner(d.Object) + "  " + d.Prot.String() + " " + extent(d.Addr, d.Size) +
			aside(when(d.Relro, "RELRO"), after("failed: ", d.Errno))
	case *trace.Munmap:
		return p.owner(d.Object) + "  " + extent(d.Addr, d.Size)
	case *trace.Pages:
		sum := totalPages(d)
		return Size(sum.Shared) + " shared, " + Size(sum.Clean) + " clean, " + Size(sum.Private) + " private"
	}
	return ""
}

func extent(addr, size uint64) string { return Size(size) + " at " + Hex(addr) }

func (p Printer) mapped(d *trace.Mmap) string {
	if d.Object != 0 {
		return p.Object(d.Object)
	}
	return cmp.Or(d.Label, Base(d.Path), "anonymous")
}

func (p Printer) owner(id trace.ObjectID) string { return either(id == 0, "memory", p.Object(id)) }

func totalPages(d *trace.Pages) (sum trace.PageRange) {
	for _, r := range d.Ranges {
		sum.Shared, sum.Clean, sum.Private = sum.Shared+r.Shared, sum.Clean+r.Clean, sum.Private+r.Private
	}
	return sum
}

func (p Printer) callSummary(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Init, *trace.Fini:
		return p.Object(trace.Subject(d))
	case *trace.Routine:
		return p.Location(d.At) + aside(d.Source)
	case *trace.Return:
		return p.Location(d.At) + " took " + Duration(d.Duration)
	case *trace.Enter:
		if d.Func == "dlclose" {
			return p.Object(d.Object) + " …" + aside("from "+p.code(d.Caller))
		}
		return opened(d.Name) + " …" + aside(d.Flags.String(), "from "+p.code(d.Caller))
	case *trace.Dlopen:
		return opened(d.Name) + result(d.Error, either(d.Object == 0, "not loaded", p.Trace.Path(d.Object))) +
			aside(when(d.Object != 0, openCount(d.OpenCount)), when(d.MadeLazy, "made lazy"),
				when(d.Func == trace.InternalOpen, "by libc itself"),
				when(d.Func == "dlmopen", d.Func))
	case *trace.Dlsym:
		found := Hex(d.Value) + when(d.Provider != 0 && d.Provider != d.Object, " in "+p.Object(d.Provider))
		return p.Versioned(d.Symbol, d.Version) + " in " + p.handle(d) + result(d.Error, either(d.Value == 0, "NULL, no error", found))
	case *trace.Dlclose:
		return p.closed(d) + result(d.Error, either(d.Unloaded, "unloaded", "still loaded")) +
			aside(when(!d.Unloaded && d.Error == "", openCount(d.OpenCount)))
	case *trace.Dlerror:
		return cmp.Or(d.Message, "no error")
	case *trace.Message:
		return d.Text
	case *trace.ThreadDestructor:
		return p.Location(d.At) + aside("pins "+p.Object(d.Object))
	}
	return ""
}

func opened(name string) string { return cmp.Or(name, "the program itself") }

func (p Printer) closed(d *trace.Dlclose) string {
	if d.Object == 0 {
		return cmp.Or(Base(d.Name), "an unknown handle")
	}
	return p.Object(d.Object)
}

func (p Printer) handle(d *trace.Dlsym) string {
	return cmp.Or(d.Pseudo, either(d.Object == 0, "an unknown handle", p.Object(d.Object)))
}

func result(failure, success string) string {
	return either(failure != "", " failed: "+failure, " → "+success)
}

func openCount(n int) string { return when(n >= 0, "open count "+strconv.Itoa(n)) }

func (p Printer) processSummary(data trace.Data) string {
	const maxOutput = 200
	switch d := data.(type) {
	case *trace.Exec:
		args := after(" ", strings.Join(d.Args[min(1, len(d.Args)):], " "))
		return d.Path + args + aside(after("for ", d.Script), strings.Join(d.Env, " "), strings.Join(d.Options, " "),
			when(d.Secure, "secure mode"), when(d.Found, "found"))
	case *trace.ExecFailed:
		return d.Path + " failed: " + d.Errno
	case *trace.Loader:
		return LoaderName(d)
	case *trace.Fork:
		return "process " + strconv.Itoa(d.Child) + aside(when(d.SharesMemory, "vfork"))
	case *trace.Main:
		return p.Location(d.At)
	case *trace.Exit:
		return Ending(d)
	case *trace.Write:
		return p.writeSummary(d)
	case *trace.Crash:
		if d.Relro {
			return d.Signal + " at " + p.Location(d.PC) + aside("writing to RELRO memory", after("the slot of ", p.Symbol(d.Slot)))
		}
		return d.Signal + " at " + p.Location(d.PC) +
			aside(when(d.Fault.Addr != 0 && d.Fault.Addr != d.PC.Addr, "touching "+p.Location(d.Fault)))
	case *trace.Unfinished:
		return d.Call + " " + p.Symbol(d.Name) + aside("in "+p.Object(d.Object), "for "+Duration(d.Elapsed))
	case *trace.Detach:
		return d.Reason
	case *trace.Override:
		return p.overrideSummary(d)
	case *trace.Gap:
		return "cannot see " + d.What + ": " + d.Why
	case *trace.Output:
		return either(d.FD == 2, "stderr: ", "stdout: ") + Clip(d.Text, maxOutput)
	case *trace.Step:
		return p.Location(d.At) + "  " + d.Text
	case *trace.Unrecognized:
		return "an event of kind " + strconv.Itoa(d.Code) + ", from a later ldtui"
	}
	return ""
}
