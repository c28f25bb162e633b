package explain

import (
	"cmp"
	"path"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// remedies pair the phrases of an error with its remedy, in which FILE is the file.
// The first that matches counts.
var remedies = [...]struct{ phrases, remedy string }{
	{"noexec", "Move the file to a file system that allows execution. For a program that unpacks libraries, set TMPDIR."},
	{"not executable", "Allow it to run: chmod +x FILE"},
	{"executable stack", "Relink it with -Wl,-z,noexecstack."},
	{"segment prot", "Rebuild it with -fPIC: it has text relocations, which the security policy forbids."},
	{"cannot be dlopen", "Relink it without -z nodlopen, or load it at the start: LD_PRELOAD=FILE"},
	{"executable", "Link it with -shared, not as a program."},
	{"open files|EMFILE", "Close the descriptors that the program leaks, or raise the limit with ulimit -n."},
	{"ermission denied|EACCES", "Let this user read the file and enter every folder above it: namei -l FILE"},
	{"ELOOP", "Repair the loop of symbolic links: namei FILE"},
	{"ETXTBSY", "Close the file after writing it, before it is run."},
	{"ENOENT", "Correct the path, or install the program."},
	{"ENOMEM", "Raise the limit on address space (ulimit -v) or on mappings (vm.max_map_count), or shrink the library's data."},
	{"failed to map", "Check that its file system is not mounted noexec, and that ulimit -v and the security policy allow the mapping."},
	{"invalid mode", "Pass exactly one of RTLD_LAZY and RTLD_NOW, and no RTLD_GLOBAL to dlmopen."},
	{"no more namespaces", "Reuse a namespace, or close all that one holds before making another: glibc has 16, and no setting adds more."},
	{"namespace", "Pass dlmopen LM_ID_NEWLM, or a namespace that dlinfo gave and that is still in use."},
	{"aligned", "Its segments are out of step with the page size, as strip leaves them after patchelf. Strip first, then run patchelf."},
	{"ISA level", "Use a build for an older processor, such as -march=x86-64."},
	{"reloc type|relocation type", "Rebuild it with -fPIC, by a toolchain no newer than this loader."},
	{"DT_RELR", "Relink it without -z pack-relative-relocs, or against this system's glibc."},
}

func remedyFor(problem, file string) string {
	problem = strings.ReplaceAll(problem, path.Base(file), "")
	for _, r := range remedies {
		if containsAny(problem, strings.Split(r.phrases, "|")...) {
			return strings.Replace(r.remedy, "FILE", words.Shell(file), 1)
		}
	}
	return "Check the file against the loader's message, then rebuild or reinstall it: ldtui inspect " + words.Shell(file)
}

// unreadable gives the last attempt that failed for a reason other than absence.
func unreadable(lookup trace.Lookup) *trace.Search {
	return newestFirst[*trace.Search](lookup.Attempts).find(func(try *trace.Search) bool {
		// A file in the place of a folder is as good as a missing folder.
		return try.Result == trace.ResultUnreadable && !containsAny(try.Detail, "ENOTDIR", "ot a directory")
	}).data
}

func loadFailed(d *doctor, f failure, lookup trace.Lookup) {
	finding := d.begin(LoadFailed, f, refused)
	file, problem := f.File, f.text
	if _, rest, named := strings.Cut(f.text, f.File+": "); named && namesFile(d, f, lookup) {
		problem = rest
	} else if f.open != nil {
		file = f.open.Name
	} else {
		file = ""
	}
	if try := cmp.Or(lookup.Winner, unreadable(lookup)); try != nil {
		file = try.Path
		if try.Detail != "" && !strings.Contains(strings.ToLower(problem), strings.ToLower(try.Detail)) {
			problem = try.Detail
		}
	}
	clues := problem
	if bad := d.unfitFile(lookup); bad.data != nil {
		file, problem, clues = bad.data.Path, "it is "+bad.data.Detail, bad.data.Detail
		finding.cite(bad.Seq, "%s is %s.", words.Spelled(file), bad.data.Detail)
	} else if call := refusedMapping(f, lookup); call.data != nil {
		clues = trace.ErrorText(call.Data) + " " + clues
		finding.cite(call.Seq, "The kernel refused the loader's %s with %s.", call.Data.Kind(), trace.ErrorText(call.Data))
	}
	if file == "" {
		finding.summary("The loader failed: %s.", problem)
	} else {
		finding.summary("%s cannot be loaded: %s.", words.Spelled(file), problem)
	}
	finding.fix("%s", remedyFor(clues, file))
	if strings.Contains(clues, "cannot be dlopen") {
		finding.tryPreloading(f.state, file)
	}
}

// namesFile reports whether what stands before the colon of an error is a file, and not the first half of a sentence.
func namesFile(d *doctor, f failure, lookup trace.Lookup) bool {
	return f.File == lookup.Name || f.open != nil && f.File == f.open.Name || d.load(d.called(f.state, f.File)).Called(f.File) ||
		!strings.Contains(f.File, " ") && strings.ContainsAny(f.File, "/.")
}

// refusedMapping finds a system call of the loader that failed during a request.
func refusedMapping(f failure, lookup trace.Lookup) seen[trace.Data] {
	if lookup.Seq == trace.None {
		return unseen[trace.Data]()
	}
	for e, data := range since[trace.Data](f.state.Failures().Until(f.Seq-1), lookup.Seq) {
		if kind := data.Kind(); e.TID == f.TID && (kind == trace.KindMmap || kind == trace.KindMprotect) {
			return seen[trace.Data]{e, data}
		}
	}
	return unseen[trace.Data]()
}

func failedDlclose(d *doctor, e trace.Event, call *trace.Dlclose) {
	if !d.isNew(e, call.Error) {
		return
	}
	r := unusual
	if d.isOwn(call.Caller.Object) {
		r = suspect
	}
	f := d.report(LoadFailed, e, r)
	f.summary("dlclose failed: %s.", call.Error)
	f.cite(e.Seq, "%s passed it a handle that is not open.", d.caller(call.Caller))
	f.add(d.callSite(e)...)
	f.fix("Close each handle once, and only one that dlopen returned.")
}

// crashWhileLoading reports a crash before the loader had come to any initializer.
func crashWhileLoading(d *doctor, e trace.Event, crash *trace.Crash, frames []trace.Call) {
	s := d.t.At(e.Seq)
	during := "the program was being loaded"
	if len(frames) > 0 {
		enter, _ := frames[len(frames)-1].Entry.(*trace.Enter)
		if enter == nil {
			return
		}
		during = enter.Func + " was handling " + words.Spelled(cmp.Or(enter.Name, d.name(enter.Object)))
	} else if !stillLoading(s) {
		return
	}
	f := d.report(LoadFailed, e, died)
	f.summary("The process died of %s at %s while %s.", crash.Signal, d.where(crash.PC), during)
	d.tie(f, d.death(e))
	if at := d.load(crash.PC.Object); at.Role == trace.RoleLibrary && !trace.IsCLibrary(at.Path) || at.Role == trace.RoleProgram {
		f.cite(e.Seq, "Only an IFUNC resolver runs this early (inferred), before its library is fully relocated.")
		f.fix("Make the resolver use nothing that needs relocation or an initializer.")
		return
	}
	if last := latest[*trace.Load](s).first(); last.data != nil {
		f.cite(last.Seq, "The last object mapped was %s.", last.data.Path)
	}
	f.fix("Reinstall or rebuild that library, which may be damaged. If it went through patchelf, strip it before that and not after.")
}

// stillLoading reports whether a watched loader has yet to run any of a program's code.
func stillLoading(s trace.State) bool {
	if flavor(s) == trace.Unknown || flavor(s) == trace.Static || execOf(s).Found || s.Loader().Hooks == "none" {
		return false
	}
	return s.OfKind(trace.KindInit).Len()+s.OfKind(trace.KindMain).Len()+s.OfKind(trace.KindGap).Len() == 0
}
