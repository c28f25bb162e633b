package explain

import (
	"path"

	"ldtui/trace"
	"ldtui/trace/words"
)

// untracedStart reports the libraries that a privileged program, which could not be watched, has no way to find.
func untracedStart(d *doctor, e trace.Event, _ *trace.Detach) {
	const loaderFailed = 127
	exec := execOf(d.t.At(e.Seq))
	for found, unmet := range evidenceAfter[*trace.Unmet](d.t, e) {
		f, program := d.report(LibraryNotFound, e, refused), path.Base(exec.Path)
		for ended, exit := range all[*trace.Exit](d.t) {
			if ended.PID == e.PID && exit.Status == loaderFailed {
				f.rank = fatal
				f.cite(ended.Seq, "It ended with status 127, as it does when its loader gives up.")
			}
		}
		f.because("untraced", exec.Path)
		f.summary("%s needs %s, and cannot find it (inferred). It is set-user-ID or has capabilities, "+
			"so the loader is in secure mode, and ignores LD_LIBRARY_PATH and the program's $ORIGIN.",
			program, words.Spelled(unmet.Name))
		f.cite(e.Seq, "It ran untraced, to keep its privilege, so the search was worked out from its files.")
		f.add(describeMisses(found.Seq, unmet.Near)...)
		if len(unmet.Near) > 0 && unmet.Near[0].Likeness == trace.SameName {
			f.fix("Link %s with -Wl,-rpath,%s, or install the library in a system folder.",
				program, words.Shell(path.Dir(unmet.Near[0].Place.Path)))
		} else {
			f.fix("Install the library in a system folder, or link %s with -Wl,-rpath and the absolute path of its folder.", program)
		}
	}
}
