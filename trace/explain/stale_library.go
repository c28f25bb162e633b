package explain

import (
	"path"
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
)

// staleLibraries makes one finding of the files that one upgrade left behind.
func staleLibraries(d *doctor) {
	var overwritten, changed, harmless []trace.Event
	for e, stale := range all[*trace.Stale](d.t) {
		switch {
		case stale.Overwritten:
			overwritten = append(overwritten, e)
		case stale.Same || isUnpacked(d, stale):
			harmless = append(harmless, e)
		default:
			changed = append(changed, e)
		}
	}
	if len(overwritten) > 0 {
		f := reportStale(d, overwritten, complained)
		f.Summary += " The process's memory no longer holds what the loader set up, so its next call there may crash."
		f.fix("Restart the process. Upgrade with `install` or `mv`, which make a new file, and never with `cp` onto the old one.")
	}
	if len(changed) > 0 {
		f := reportStale(d, changed, complained)
		f.Summary += " The process still runs the old code."
		f.fix("Restart the process. Until then, whatever it loads next may not match what it has.")
	}
	if len(harmless) > 0 {
		reportStale(d, harmless, handled).fix("Nothing is wrong: the code is the same, or was only ever a temporary file.")
	}
}

// isUnpacked holds for a library that a program wrote out, opened and deleted.
func isUnpacked(d *doctor, stale *trace.Stale) bool {
	return stale.Deleted && (stale.Object == 0 || d.load(stale.Object).Reason == trace.ReasonDlopen) &&
		slices.Contains([]string{"/tmp", "/var/tmp", "/dev/shm"}, path.Dir(stale.Path))
}

func reportStale(d *doctor, events []trace.Event, r rank) *draft {
	f := d.report(StaleLibrary, events[0], r)
	var names, fates words.Set
	for _, e := range events {
		stale := e.Data.(*trace.Stale)
		names.Add(path.Base(stale.Path))
		fates.Add(stale.Fate())
		f.add(staleFact(d.index, e.Seq, stale))
	}
	fate := fates.Names[0]
	if len(fates.Names) > 1 {
		fate = "replaced or deleted"
	}
	f.summary("%s %s been %s while loaded.", words.List(names.Names), words.Agree(len(names.Names), "has", "have"), fate)
	return f
}

func staleFact(x *index, seq int, stale *trace.Stale) Evidence {
	loaded := x.load(stale.Object).BuildID
	if loaded == "" || stale.BuildID == "" || stale.Same {
		return fact(seq, "%s has been %s.", stale.Path, stale.Fate())
	}
	return fact(seq, "%s has been %s: the process has build %.12s, and the disk has %.12s.",
		stale.Path, stale.Fate(), loaded, stale.BuildID)
}
