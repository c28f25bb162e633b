package explain

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

func wrongFile(d *doctor, f failure, lookup trace.Lookup, bad seen[*trace.BadFile]) {
	r := refused
	if !strings.Contains(path.Base(lookup.Name), ".so") &&
		(bad.data.Flaw == trace.FlawText || strings.Contains(bad.data.Detail, "directory")) {
		r = unusual // a host that tries all that its plugin folder holds
	}
	finding := d.begin(WrongELF, f, r)
	finding.because("unfit", bad.data.Path)
	finding.summary("%s %s, but the file is %s.", askerOf(d, f, lookup.Request), words.Spelled(lookup.Name), bad.data.Detail)
	for e, try := range trace.Each[*trace.Search](lookup.Attempts) {
		if try.Path == bad.data.Path && try.Rule != trace.RulePath {
			finding.cite(e.Seq, "The loader came to it through %s.", d.rule(try.Rule, try.Owner))
		}
	}
	explainFlaw(d, finding, f.state, bad)
	if bad.data.Flaw == trace.FlawMachine && strings.Contains(f.text, "No such file") {
		finding.cite(f.Seq, "The loader skips a file for another machine, and then reports it as absent.")
	}
	if lookup.Reason == trace.ReasonNeeded && trace.IsCLibrary(lookup.Name) &&
		foreignLibc(d, finding, f.state, lookup.By, "that "+lookup.Name) {
		return
	}
	near, nearFacts := d.nearMisses(lookup.Request, f.PID)
	finding.add(nearFacts...)
	if len(near) > 0 && (near[0].Likeness == trace.SameName || near[0].Likeness == trace.OtherName) {
		finding.fix("%s is a library that this program can load.", words.Spelled(near[0].Place.Path))
		finding.tryUsing(lookup.Name, near[0].Place.Path)
	}
}

// explainFlaw cites what a file really is, and adds the remedy.
func explainFlaw(d *doctor, f *draft, s trace.State, bad seen[*trace.BadFile]) {
	name, detail := words.Spelled(path.Base(bad.data.Path)), bad.data.Detail
	f.cite(bad.Seq, "%s is %s.", words.Spelled(bad.data.Path), detail)
	switch flaw := bad.data.Flaw; {
	case flaw == trace.FlawMachine:
		machine := cmp.Or(d.t.Header.Machine, "this machine")
		if exec := s.Process().Exec; exec != nil {
			machine = exec.Machine
			f.cite(s.OfKind(trace.KindExec).Last(), "The process is %s.", machine)
		}
		f.fix("Use a Linux build of %s for %s.", name, machine)
	case flaw == trace.FlawScript:
		f.fix("Only the static linker reads such a script. Load the library by its soname, which ends in a version number.")
	case flaw == trace.FlawTruncated:
		f.fix("Replace %s with a complete copy.", name)
		f.fix("Install it by renaming a new file over the old, never by writing into one that may be in use.")
	case flaw == trace.FlawForbidden:
		f.fix("%s", remedyFor(detail, bad.data.Path))
	case strings.Contains(detail, "align"):
		f.fix("%s", remedyFor("aligned", bad.data.Path))
	case strings.Contains(detail, "directory"):
		f.fix("Name the library's file, not its folder.")
	case strings.Contains(detail, "BOM"):
		f.fix("Save %s as UTF-8 without a byte order mark.", name)
	case strings.Contains(detail, "LFS"):
		f.fix("Fetch the real file: git lfs pull")
	case strings.Contains(detail, "symbolic link"):
		f.fix("Make %s a symbolic link again, and copy with a tool that keeps links, such as cp -a or tar.", name)
	case containsAny(detail, "archive", "executable", "object file"):
		f.fix("Build %s as a shared library: compile with -fPIC and link with -shared.", name)
	default:
		f.fix("Replace %s with the real ELF file, by installing or building it again.", name)
	}
}

// damagedFile reports a crash on a file that was cut short.
func damagedFile(d *doctor, e trace.Event, crash *trace.Crash) {
	if bad := evidenceAfter[*trace.BadFile](d.t, e).first(); bad.data != nil {
		f, name := d.report(WrongELF, e, fatal), words.Spelled(path.Base(bad.data.Path))
		f.summary("%s is %s, so the process died of %s on touching it.", name, bad.data.Detail, crash.Signal)
		d.tie(f, d.death(e))
		f.cite(e.Seq, "The loader maps what the headers promise, without checking the file's length.")
		explainFlaw(d, f, d.t.At(e.Seq), bad)
	}
}

// shortFile reports an object that lacks its end and was loaded all the same.
func shortFile(d *doctor, e trace.Event, load *trace.Load) {
	var needed uint64
	for _, segment := range load.Segments {
		if segment.FileSize > 0 {
			needed = max(needed, segment.Offset+segment.FileSize)
		}
	}
	if d.badFiles[load.Path] != nil || load.FileSize == 0 || needed <= load.FileSize {
		return
	}
	f := d.report(WrongELF, e, refused)
	f.summary("%s is truncated, so the end of its data reads as zeros.", d.name(load.Object))
	detail := fmt.Sprintf("%d bytes long, and its segments need %d", load.FileSize, needed)
	bad := &trace.BadFile{Path: load.Path, Flaw: trace.FlawTruncated, Detail: detail}
	explainFlaw(d, f, d.t.At(e.Seq), seen[*trace.BadFile]{e, bad})
}
