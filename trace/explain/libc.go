package explain

import (
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// builtFor gives the C library that an object was linked against, as far as its needs tell.
func builtFor(load *trace.Load) trace.Flavor {
	for _, name := range load.Needed {
		switch {
		case name == "libc.so" || strings.HasPrefix(name, "libc.musl"):
			return trace.Musl
		case name == "libc.so.6" || strings.HasPrefix(name, "ld-linux"):
			return trace.Glibc
		}
	}
	return trace.Unknown
}

// foreignLibc turns the finding of an object's failure into that of the wrong C library,
// if it was built for the other one. It tells whether it was.
func foreignLibc(d *doctor, f *draft, s trace.State, id trace.ObjectID, lacks string) bool {
	built, running := builtFor(d.load(id)), flavor(s)
	if built == trace.Unknown || built == running || running != trace.Glibc && running != trace.Musl {
		return false
	}
	name := d.name(id)
	f.Kind, f.Fix = LibcMismatch, ""
	f.summary("%s was built for %s, but the process runs on %s, which lacks %s.", name, built, running, lacks)
	f.cite(d.t.LoadSeq(id), "%s needs %s.", d.path(id), words.List(d.load(id).Needed))
	f.cite(s.OfKind(trace.KindLoader).Last(), "The loader is %s's.", running)
	f.fix("Use a build of %s for %s, or run it in a program and on a system with %s.", name, running, built)
	f.because("built for", built)
	return true
}

// isGlibcPart reports whether an object is one of those that glibc releases only as a set.
func isGlibcPart(load *trace.Load) bool {
	private := func(need trace.VersionNeed) bool { return slices.Contains(need.Versions, "GLIBC_PRIVATE") }
	return trace.IsCLibrary(load.Path) && (slices.ContainsFunc(load.Requires, private) || slices.Contains(load.Defines, "GLIBC_PRIVATE"))
}

// strayLibc gives a part of glibc that is not from the release of the program's loader, or nil.
func strayLibc(d *doctor, s trace.State) *trace.Load {
	if flavor(s) != trace.Glibc {
		return nil
	}
	loader := d.load(s.Loader().Object)
	for _, load := range sofar[*trace.Load](s) {
		if load.Role != trace.RoleLibrary || !isGlibcPart(load) || d.isSystem(load.Object) && d.isSystem(loader.Object) {
			continue
		}
		beside := path.Dir(load.RealPath()) == path.Dir(loader.RealPath()) || d.folder(load.Object) == d.folder(loader.Object)
		copied := slices.ContainsFunc(d.rivals[d.path(load.Object)], func(r seen[*trace.Rival]) bool { return r.data.Same })
		// A private name can change with no new build ID, so a copy is cleared only while nothing fails over one.
		if !beside && (!copied || privateFailure(s).Text != "") {
			return load
		}
	}
	return nil
}

// privateFailure gives the loader's complaint about glibc's private interface, or an empty one.
func privateFailure(s trace.State) Evidence {
	const private = "GLIBC_PRIVATE"
	if m := sofar[*trace.Message](s).find(func(m *trace.Message) bool { return strings.Contains(m.Text, private) }); m.data != nil {
		return Evidence{m.Seq, m.data.Text}
	}
	if o := sofar[*trace.Dlopen](s).find(func(o *trace.Dlopen) bool { return strings.Contains(o.Error, private) }); o.data != nil {
		return Evidence{o.Seq, o.data.Error}
	}
	return Evidence{}
}

// mixedCLibraries reports a program that got a part of another glibc than its loader's.
func mixedCLibraries(d *doctor, s trace.State) {
	stray := strayLibc(d, s)
	if stray == nil || !d.isNew(s.Event(), "stray "+stray.Path) {
		return
	}
	loader, death := s.Loader().Object, d.death(s.Event())
	f := d.report(LibcMismatch, d.t.Events()[d.t.LoadSeq(stray.Object)], suspect)
	f.because("stray libc")
	f.summary("%s is from another glibc than the loader %s. The two share the GLIBC_PRIVATE interface, and work only as one release.",
		d.path(stray.Object), d.path(loader))
	f.add(d.origin(stray.Object))
	complaint := privateFailure(s)
	if last := latest[*trace.Message](s).first(); last.data != nil && complaint.Text == "" && s.OfKind(trace.KindMain).Len() == 0 {
		complaint = Evidence{last.Seq, last.data.Text}
	}
	if complaint.Text != "" {
		f.cite(complaint.Seq, "The loader said: %s", complaint.Text)
	}
	inLibc := death.crash != nil && (s.OfKind(trace.KindMain).Len() == 0 || death.crash.PC.Object == loader)
	if d.failed(s.Event()) && (complaint.Text != "" || inLibc) {
		f.rank, f.Seq = fatal, s.Seq()
		d.tie(f, death)
	}
	if d.isSystem(loader) {
		f.fix("Take %s and glibc's other libraries out of %s, so that the system's are used.",
			d.name(stray.Object), d.folder(stray.Object))
		f.fix("Or ship the matching loader too, and start the program through it.")
	} else {
		f.fix("Put %s first on the program's RPATH, so that %s finds the libraries of its own release.",
			d.folder(loader), d.name(loader))
	}
	for _, load := range sofar[*trace.Load](s) {
		if isGlibcPart(load) && load.Role == trace.RoleLibrary && d.folder(load.Object) == d.folder(stray.Object) {
			f.tryUsing(d.soname(load.Object), path.Join(path.Dir(d.load(loader).RealPath()), d.soname(load.Object)))
		}
	}
}
