package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/elf/search"
	"ldtui/trace"
	"ldtui/trace/words"
)

func libraryNotFound(d *doctor, f failure, lookup trace.Lookup) {
	request := lookup.Request
	request.Name = cmp.Or(request.Name, f.File)
	near, nearFacts := d.nearMisses(request, f.PID)

	finding := d.begin(LibraryNotFound, f, rankAbsence(d, f, request, near))
	finding.because("lack of", request.Name)
	citeSearch(d, finding, f.state, lookup)

	asked := askerOf(d, f, request) + " " + words.Spelled(request.Name)
	if hidden := oldestFirst[*trace.Search](lookup.Attempts).find(isHidden).data; hidden != nil {
		finding.summary("%s, which %s hides.", asked, hidden.Detail)
		finding.fix("Leave out that flag, or give it another file with --use.")
		return
	}
	if len(near) == 0 {
		absent := "is in none of the places searched"
		if strings.Contains(request.Name, "/") {
			absent = "does not exist"
		}
		finding.summary("%s, which %s.", asked, absent)
		fixAbsent(d, finding, f.state, request)
	} else {
		finding.summary("%s, %s.", asked, explainMiss(d, finding, f, lookup, near[0]))
		if near[0].Likeness != trace.SameName || !near[0].Place.Searched { // else explainPassedOver has seen to it
			tryMiss(d, finding, f.state, request, near[0])
		}
	}
	if finding.rank < suspect && len(finding.Experiment) > 0 {
		finding.Fix = "The program carries on without it, so it needs nothing unless you want that part: the experiment loads it."
	}
	finding.add(nearFacts...)
	citeOtherUnmet(d, finding, f.state, request)
	if request.Reason == trace.ReasonNeeded && trace.IsCLibrary(request.Name) {
		foreignLibc(d, finding, f.state, request.By, request.Name)
	}
}

// isHidden reports whether an attempt failed only because of --hide.
func isHidden(try *trace.Search) bool { return try.Result == trace.ResultMissing && try.Detail != "" }

// rankAbsence judges a request that no file met, apart from what came after it.
func rankAbsence(d *doctor, f failure, request trace.Request, near []trace.NearMiss) rank {
	if f.open == nil {
		return fatal
	}
	caller := f.open.Caller.Object
	if request.Reason == trace.ReasonNeeded {
		if len(near) == 0 && isOptionalBackend(d, f, request.By) && !gaveUpAt(d, f.Event, caller, f.open.Name, true) {
			return unusual
		}
		return refused // what dlopen named is there
	}
	if len(near) == 0 || near[0].Likeness == trace.OtherVersion {
		return unusual
	}
	if d.isOwn(caller) || d.isOwnFile(near[0].Place.Path) || gaveUpAt(d, f.Event, caller, f.open.Name, false) {
		return nearMiss
	}
	return unusual
}

// isOptionalBackend reports whether a module is one that an installed library ships for some hardware, leaving what
// that needs to those who have it. Such a module is named after a library that is loaded: libx_cuda.so after libx.so.
func isOptionalBackend(d *doctor, f failure, module trace.ObjectID) bool {
	prefix := d.installation(d.path(module))
	if prefix == "" || prefix == systemPrefix || prefix != d.installation(d.path(f.open.Caller.Object)) {
		return false
	}
	return sofar[*trace.Load](f.state).contains(func(load *trace.Load) bool {
		return load.Role == trace.RoleLibrary && load.Object < module && strings.HasPrefix(path.Base(f.open.Name), stem(load.Path)+"_")
	})
}

// tryMiss adds the experiment in which a request gets the file that came close.
func tryMiss(d *doctor, f *draft, s trace.State, request trace.Request, miss trace.NearMiss) {
	switch {
	case miss.Likeness == trace.DanglingLink:
	case miss.Likeness == trace.SameName && !strings.Contains(request.Name, "/") && !execOf(s).Secure &&
		setAtLaunch(d, s) && !strings.ContainsAny(miss.Place.Path, ":;$") && len(f.Experiment) == 0:
		// The folder serves what the library needs in turn.
		f.trySetting(libraryPathVariable, strings.TrimPrefix(env(s).LibraryPath+":"+path.Dir(miss.Place.Path), ":"))
	case len(f.Experiment) < 2 || !strings.HasSuffix(f.Experiment[1], path.Dir(miss.Place.Path)) || miss.Likeness != trace.SameName:
		f.tryUsing(request.Name, miss.Place.Path)
	}
}

// citeSearch says where the loader looked, and what is odd about that.
func citeSearch(d *doctor, f *draft, s trace.State, lookup trace.Lookup) {
	f.add(describeSearch(d.index, lookup)...)
	cached := oldestFirst[*trace.Search](lookup.Attempts).contains(func(try *trace.Search) bool { return try.Rule == trace.RuleCache })
	if flavor(s) == trace.Glibc && lookup.Attempts.Len() > 0 && !strings.Contains(lookup.Name, "/") && !cached && !env(s).InhibitCache {
		f.cite(lookup.Seq, "ld.so.cache has no entry for it (inferred).")
	}
	if d.load(lookup.By).Role == trace.RoleLibrary {
		f.add(d.origin(lookup.By))
	}
	if execOf(s).Secure {
		f.cite(lookup.Seq, "The program is set-user-ID or has capabilities, so the loader is in secure mode, and ignores LD_LIBRARY_PATH.")
	}
}

// describeSearch lists the folders of a request's attempts, rule by rule.
func describeSearch(x *index, lookup trace.Lookup) []Evidence {
	var rules words.Set
	folders, first := map[string][]string{}, map[string]int{}
	for e, try := range trace.Each[*trace.Search](lookup.Attempts) {
		rule, dir := x.rule(try.Rule, try.Owner), path.Dir(try.Path)
		switch {
		case try.Result == trace.ResultFound:
			folders[rule] = withoutSubfolders(folders[rule], dir)
			continue
		case strings.Contains(try.Name, "/"):
			return []Evidence{fact(e.Seq, "A name with a slash is not searched for: the loader tried only %s.", words.Spelled(try.Path))}
		case rules.Add(rule):
			first[rule] = e.Seq
		}
		folders[rule] = append(withoutSubfolders(folders[rule], dir), dir)
	}
	var facts []Evidence
	for _, rule := range rules.Names {
		if len(folders[rule]) > 0 {
			facts = append(facts, fact(first[rule], "Tried %s: %s.", rule, words.List(folders[rule])))
		}
	}
	return facts
}

// withoutSubfolders drops a folder, and the hardware subfolders that the loader tries before it.
func withoutSubfolders(folders []string, dir string) []string {
	return slices.DeleteFunc(folders, func(sub string) bool { return sub == dir || search.IsHwcapsFolder(sub, dir) })
}

// fixAbsent gives the remedy when nothing like the library was found.
func fixAbsent(d *doctor, f *draft, s trace.State, request trace.Request) {
	switch name := path.Base(request.Name); {
	case strings.ContainsAny(name, "$@%{(") && request.Reason == trace.ReasonNeeded:
		f.fix("The name holds a build variable that was not expanded. Correct the library's soname, and relink %s.", d.name(request.By))
	case path.IsAbs(request.Name):
		f.fix("Install %s, or correct the path.", words.Spelled(request.Name))
	case strings.Contains(request.Name, "/"):
		f.fix("Put the file at %s, or correct the path. A relative one starts at the working directory.", words.Spelled(request.Name))
	default:
		citeRunPath(d, f, d.load(request.By))
		if execOf(s).Secure {
			f.fix("If you have the library, link %s with -Wl,-rpath and the absolute path of its folder.", d.name(request.By))
		} else {
			f.fix("If you have the library, add its folder to LD_LIBRARY_PATH.")
		}
		f.fix("Or install the package that provides it%s", packageQuery(d.t.Header.Distribution, name))
	}
}

// packageQuery ends a sentence with the command by which a distribution finds the package of a library.
func packageQuery(distribution, name string) string {
	for _, q := range []struct{ distributions, command, prefix string }{
		{"debian ubuntu mint pop!_os raspbian kali devuan elementary", "apt-file search", ""},
		{"fedora centos rocky alma hat oracle amazon", "dnf provides", "*/"},
		{"alpine wolfi chimera postmarketos", "apk search", "so:"},
		{"suse", "zypper search --provides", ""},
		{"arch manjaro endeavouros", "pacman -F", ""},
		{"nixos", "nix-locate", "lib/"},
	} {
		if containsAny(strings.ToLower(distribution), strings.Fields(q.distributions)...) && !strings.HasPrefix(name, "-") {
			return ", which this finds: " + q.command + " " + words.Shell(q.prefix+name)
		}
	}
	return "."
}

// citeOtherUnmet names the libraries that the loader would have missed next.
func citeOtherUnmet(d *doctor, f *draft, s trace.State, request trace.Request) {
	var others []string
	for e, unmet := range evidenceAfter[*trace.Unmet](d.t, s.Event()) {
		if unmet.Inferred && unmet.Name != request.Name {
			others = append(others, unmet.Name)
			f.cite(e.Seq, "%s, which %s needs, is missing too (inferred: the loader stops at the first).",
				words.Spelled(unmet.Name), d.name(unmet.By))
			f.add(describeMisses(e.Seq, unmet.Near[:min(1, len(unmet.Near))])...)
			if len(unmet.Near) > 0 && len(f.Experiment) > 0 {
				tryMiss(d, f, s, trace.Request{Name: unmet.Name}, unmet.Near[0])
			}
		}
	}
	if len(others) > 0 {
		f.Summary += fmt.Sprintf(" %s %s missing too.", words.List(others), words.Agree(len(others), "is", "are"))
	}
}
