package explain

import (
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// unreadPreload reports a program in which nothing reads LD_PRELOAD.
func unreadPreload(d *doctor, e trace.Event, loader *trace.Loader) {
	s := d.t.At(e.Seq)
	exec, value := execOf(s), env(s).Preload
	why, fix := "is statically linked, so it has no loader to read", "Use a dynamically linked build of it, or link the library into it."
	if loader.Flavor != trace.Static {
		if !exec.Secure || !strings.Contains(value, "/") {
			return
		}
		why, fix = "is set-user-ID or has capabilities, so the loader ignores paths in", "Use a copy of it without those privileges."
	}
	if len(env(s).Preloads()) == 0 || !d.isNew(e, "preload in "+exec.Path) {
		return
	}
	f := d.report(PreloadIgnored, e, unusual)
	if e.PID == d.t.RootPID() {
		f.rank = complained
	}
	f.summary("%s %s LD_PRELOAD.", path.Base(exec.Path), why)
	f.cite(s.OfKind(trace.KindExec).Last(), "LD_PRELOAD is %s.", words.Spelled(value))
	f.fix("%s", fix)
}

// ignoredPreload reports an entry that the loader could not load.
func ignoredPreload(d *doctor, e trace.Event, request *trace.Request) {
	if request.Reason != trace.ReasonPreload && request.Reason != trace.ReasonPreloadFile {
		return
	}
	s := d.end(e)
	lookup, _ := s.Lookup(e.Seq)
	if lookup.Outcome != trace.Failed || !d.isNew(e, "preload "+request.Name) {
		return
	}
	f := d.report(PreloadIgnored, e, complained)
	if message, ok := d.t.Events()[lookup.End].Data.(*trace.Message); ok {
		f.cite(lookup.End, "The loader said: %s", message.Text)
	}
	source := "/etc/ld.so.preload"
	if lookup.Reason == trace.ReasonPreload {
		source = preloadVariable
		value := env(s).Preload
		entries := env(s).Preloads()
		f.cite(s.OfKind(trace.KindExec).Last(), "LD_PRELOAD is %s. Split at spaces and colons, it has %s: %s.",
			words.Spelled(value), words.Count(len(entries), "entry"), words.ListFunc(words.MaxListed, entries, words.Spelled))
	}
	near, nearFacts := d.nearMisses(lookup.Request, e.PID)
	f.add(nearFacts...)
	if i := slices.IndexFunc(near, func(miss trace.NearMiss) bool { return miss.Likeness == trace.Unsplit }); i >= 0 {
		f.summary("The preload %s is ignored: LD_PRELOAD is split at spaces and colons, and no quoting protects them.",
			words.Spelled(near[i].Place.Path))
		f.fix("Move the library to a path without a space or a colon.")
		if base := path.Base(near[i].Place.Path); !strings.ContainsAny(base, " :") && !strings.Contains(near[i].Place.Path, ":") {
			f.fix("Or put its folder on LD_LIBRARY_PATH, and preload it as %s.", words.Spelled(base))
		}
		return
	}
	f.summary("The %s entry %s is ignored: %s.", source, words.Spelled(lookup.Name), explainPreload(d, f, s, lookup, near))
	for _, load := range sofar[*trace.Load](s) {
		// A list may name one library for each machine that children run on.
		if load.Reason == lookup.Reason && path.Base(load.Path) == path.Base(lookup.Name) {
			f.rank = handled
		}
	}
}

// explainPreload adds the remedy for an entry, and returns why it failed as a clause.
func explainPreload(d *doctor, f *draft, s trace.State, lookup trace.Lookup, near []trace.NearMiss) string {
	name := lookup.Name
	if bad := d.unfitFile(lookup); bad.data != nil {
		explainFlaw(d, f, s, bad)
		return "it is " + bad.data.Detail
	}
	if try := unreadable(lookup); try != nil {
		f.fix("%s", remedyFor(try.Detail, try.Path))
		return "it cannot be opened (" + try.Detail + ")"
	}
	f.add(describeSearch(d.index, lookup)...)
	switch {
	case lookup.Winner != nil:
		f.fix("%s", remedyFor("", lookup.Winner.Path))
		return "the loader opened it, but could not load it"
	case strings.ContainsAny(name, ",;"):
		value := strings.NewReplacer(",", ":", ";", ":").Replace(env(s).Preload)
		f.fix("Separate the entries with a colon: LD_PRELOAD=%s", words.Shell(value))
		f.trySetting(preloadVariable, value)
		return "a comma or a semicolon does not separate entries"
	case strings.ContainsAny(name, `~"'`) || strings.Contains(name, "$HOME"):
		f.fix("Write the absolute path, without quotes inside the value.")
		return "the loader neither removes quotes nor expands ~ and shell variables"
	case len(near) == 0:
		f.fix("Install the library, correct the path, or remove the entry.")
		return "there is no such file"
	}
	f.fix("Give its absolute path: LD_PRELOAD=%s", words.Shell(near[0].Place.Path))
	f.tryUsing(name, near[0].Place.Path)
	switch {
	case near[0].Likeness != trace.SameName:
		return "there is no such file, though " + words.Spelled(path.Base(near[0].Place.Path)) + " is close"
	case !strings.Contains(name, "/"):
		return "a name without a slash is looked for on the library search path, not in the working directory"
	case !path.IsAbs(name):
		return "a relative path starts at the working directory, which is " + words.Spelled(execOf(s).Dir)
	}
	return "the file is in " + words.Spelled(path.Dir(near[0].Place.Path))
}
