package text

import (
	"cmp"
	"fmt"

	"ldtui/trace"
	"ldtui/trace/words"
)

func (p Printer) loadSentence(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Request:
		return p.asker(d.Reason, d.By, d.Name) + ", so the loader looks for it." + inferred(d.Inferred)
	case *trace.Search:
		return p.searchSentence(d)
	case *trace.Reuse:
		as := p.Object(d.Object)
		return p.asker(d.Reason, d.By, d.Name) + ", which is already loaded" + when(as != Base(d.Name), " as "+as) +
			". One copy serves all." + inferred(d.Inferred)
	case *trace.Load:
		return p.arrivalSentence(d)
	case *trace.Unload:
		return fmt.Sprintf("%s is gone from memory. Any pointer into it now dangles.", p.Object(d.Object))
	case *trace.Relocate:
		return p.relocateSentence(d)
	case *trace.Bind:
		return p.bindingSentence(d) + when(d.Is(trace.BindInferred), " (The provider is inferred.)")
	case *trace.Scope:
		what := "The scope of " + p.Object(d.Owner)
		if load := p.Trace.LoadOf(d.Owner); load != nil && load.Role == trace.RoleProgram {
			what = "The global scope"
		}
		return fmt.Sprintf("%s is searched for symbols in this order, and the first definition wins: %s.", what, p.objects(d.Members)) +
			inferred(d.Inferred)
	}
	return ""
}

func (p Printer) asker(reason trace.Reason, by trace.ObjectID, name string) string {
	switch reason {
	case trace.ReasonNeeded:
		return p.Object(by) + " needs " + name
	case trace.ReasonDlopen:
		return p.Object(by) + " opens " + name
	case trace.ReasonProgram:
		return "The command line names " + name
	}
	return string(reason) + " names " + name
}

func (p Printer) searchSentence(d *trace.Search) string {
	tried := fmt.Sprintf("The loader tried %s (%s)", d.Path, p.Rule(d.Rule, d.Owner))
	switch d.Result {
	case trace.ResultFound:
		return tried + " and found the library." + when(d.Rule == trace.RuleCache, " No RPATH, LD_LIBRARY_PATH or RUNPATH led to it first.")
	case trace.ResultMissing:
		if d.Detail != "" {
			return tried + ", but " + d.Detail + " hid it."
		}
		return tried + ", but there is no such file."
	case trace.ResultRejected:
		return tried + ", but it is no library for this process" + after(": ", d.Detail) + "."
	}
	return tried + ", but could not open it" + after(": ", d.Detail) + "."
}

func (p Printer) arrivalSentence(d *trace.Load) string {
	name := p.Object(d.Object)
	switch {
	case d.Found:
		return fmt.Sprintf("%s was already in memory, at %s, when ldtui attached.", name, Hex(d.Start))
	case d.Role == trace.RoleProgram:
		return fmt.Sprintf("The program, %s, is in memory.", name) +
			when(len(d.Needed) > 0, " It needs "+words.Count(len(d.Needed), "library")+" before it can run.")
	case d.Role == trace.RoleLoader:
		return fmt.Sprintf("The kernel also mapped %s, the dynamic loader.", name)
	case d.Role == trace.RoleVDSO:
		return "The kernel gives every process the vDSO, a small library that tells the time without a system call."
	}
	return fmt.Sprintf("%s is now in memory at %s. It cannot run until it is relocated.", name, Hex(d.Start))
}

func (p Printer) memorySentence(data trace.Data) string {
	switch d := data.(type) {
	case *trace.Mmap:
		return p.mmapSentence(d)
	case *trace.Mprotect:
		switch {
		case d.Errno != "":
			return fmt.Sprintf("The loader could not change the permissions of %s: %s.", p.owner(d.Object), errno(d.Errno))
		case d.Relro:
			return fmt.Sprintf("The loader locked %s of %s, now that its addresses are filled in, so that nothing can "+
				"overwrite them (RELRO).", Size(d.Size), p.owner(d.Object))
		}
		return fmt.Sprintf("The loader made %s of %s %s.", Size(d.Size), p.owner(d.Object), access(d.Prot))
	case *trace.Munmap:
		return fmt.Sprintf("The loader gave %s of %s back to the kernel.", Size(d.Size), p.owner(d.Object))
	case *trace.Pages:
		sum := totalPages(d)
		return fmt.Sprintf("Of the loaded files, %s in memory is shared with other processes, and %s was written to and is this one's own.",
			Size(sum.Shared), Size(sum.Private))
	}
	return ""
}

func (p Printer) mmapSentence(d *trace.Mmap) string {
	size, what := Size(d.Size), p.mapped(d)
	switch {
	case d.Errno != "":
		return fmt.Sprintf("The loader could not map %s of %s: %s.", size, what, errno(d.Errno))
	case d.By == trace.ByLdtui:
		return fmt.Sprintf("ldtui mapped %s of its own, to watch the loader. An untraced run has no such pages.", size)
	case d.By == trace.ByFound:
		return fmt.Sprintf("%s of %s was already mapped, %s, when ldtui attached.", size, what, access(d.Prot))
	case d.By == trace.ByKernel:
		return fmt.Sprintf("The kernel mapped %s for %s, %s.", size, what, access(d.Prot))
	case d.Path == "" && d.Object == 0:
		return fmt.Sprintf("The loader took %s of fresh memory for its own use.", size)
	case d.Prot == 0:
		return fmt.Sprintf("The loader reserved %s of addresses for %s.", size, what)
	case d.Path == "":
		return fmt.Sprintf("The loader added %s of zeroed memory to %s, for variables that take no room in the file.", size, what)
	case d.Object == 0:
		return fmt.Sprintf("The loader mapped %s to read it.", cmp.Or(d.Path, what))
	case d.Segment == 1:
		return fmt.Sprintf("The loader mapped %s, claiming %s of addresses for all of it. Its other segments go on top.", what, size)
	}
	return fmt.Sprintf("The loader mapped %s of %s from the file, %s.", size, what, access(d.Prot))
}

func access(prot trace.Prot) string {
	switch {
	case prot&trace.ProtExec != 0:
		return either(prot&trace.ProtWrite != 0, "writable and executable", "executable")
	case prot&trace.ProtWrite != 0:
		return "writable"
	}
	return either(prot == 0, "inaccessible", "read-only")
}

func tlsSlot(d *trace.Bind) string {
	switch d.Holds() {
	case trace.HoldsTLSModule:
		return fmt.Sprintf("the number of the block that it lies in, %d", d.Value)
	case trace.HoldsTLSOffset:
		return fmt.Sprintf("its offset in that library's block, %d", d.TLSOffset())
	case trace.HoldsStaticTLS:
		return fmt.Sprintf("its distance from the thread pointer, %d", d.TLSOffset())
	}
	return "a function that finds it"
}

func (p Printer) relocateSentence(d *trace.Relocate) string {
	name := p.Object(d.Object)
	switch {
	case d.Found:
		return fmt.Sprintf("%s was already relocated when ldtui attached. Its slots follow as they stood.", name)
	case d.Partial:
		return fmt.Sprintf("The loader began to fill in the addresses that %s uses, and an error stopped it.", name)
	}
	filled := fmt.Sprintf("The loader relocates %s: it fills in the addresses that its code uses", name)
	if len(d.Unbound) > 0 {
		return filled + ", but leaves " + words.Count(len(d.Unbound), "function") + " to be looked up when first called."
	}
	return filled + when(d.Why != "", ", all of them now because of "+d.Why) + "."
}

func (p Printer) bindingSentence(d *trace.Bind) string {
	from, to, symbol := p.Object(d.From), p.Object(d.To), p.Symbol(d.Symbol)
	switch {
	case d.Is(trace.BindForeign):
		return fmt.Sprintf("The slot for %s in %s holds %s, which the loader would not have put there. Something else patched it.",
			symbol, from, Hex(d.Value))
	case d.To == 0 && d.Is(trace.BindWeak):
		return fmt.Sprintf("Nothing defines %s. %s can do without it (a weak reference), so its slot stays empty.", symbol, from)
	case d.To == 0:
		return fmt.Sprintf("The slot for %s in %s holds %s, which is in no known object.", symbol, from, Hex(d.Value))
	case d.Holds() == trace.HoldsCopy:
		return fmt.Sprintf("The loader copied the variable %s from %s into %s. All now use that copy, %s too.", symbol, to, from, to)
	case d.Holds().TLS():
		return fmt.Sprintf("Each thread has its own %s (TLS, of %s), so the slot holds %s.", symbol, to, tlsSlot(d))
	case d.Is(trace.BindIfunc) && !d.Is(trace.BindUnwritten):
		return when(d.FirstCall(), "First call. ") +
			fmt.Sprintf("%s has variants of %s (IFUNC), and chose %s for this machine. The slot holds that.",
				to, symbol, p.Location(p.Trace.Variant(d)))
	case d.Is(trace.BindFound):
		return fmt.Sprintf("The slot for %s in %s already pointed into %s when ldtui attached.", symbol, from, to)
	case d.Is(trace.BindUnwritten):
		return fmt.Sprintf("First call to %s: the resolver found it in %s, but left the slot alone. Every call goes this way.", symbol, to)
	case d.Is(trace.BindLazy):
		return fmt.Sprintf("First call to %s: the resolver found it in %s and patched the slot. Later calls jump straight there.",
			symbol, to)
	case d.From == d.To:
		return fmt.Sprintf("%s uses its own %s. It still goes through a slot, since another object could have replaced it.", from, symbol)
	}
	return fmt.Sprintf("The loader found %s in %s, and wrote its address into a slot of %s%s.",
		symbol, to, from, when(d.Type == "JUMP_SLOT", " before any call"))
}
