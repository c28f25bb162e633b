package explain

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

func describeMisses(seq int, near []trace.NearMiss) []Evidence {
	var facts []Evidence
	for _, miss := range near {
		state := "exists, in a folder that was not searched"
		if miss.Likeness == trace.DanglingLink {
			state = "is a dangling symbolic link to " + words.Spelled(miss.Target)
		} else if miss.Place.Searched || miss.Likeness == trace.Unsplit {
			state = "exists"
		}
		facts = append(facts, fact(seq, "%s %s.", words.Spelled(miss.Place.Path), state))
	}
	return facts
}

// explainMiss adds the remedy for a near miss, and returns a clause that says what it is.
func explainMiss(d *doctor, f *draft, failed failure, lookup trace.Lookup, miss trace.NearMiss) string {
	request := lookup.Request
	file, wanted := miss.Place.Path, path.Base(request.Name)
	switch miss.Likeness {
	case trace.SameName:
		if miss.Place.Searched {
			return explainPassedOver(d, f, lookup, miss.Place)
		}
		return explainFolder(d, f, failed, request, miss.Place)
	case trace.DanglingLink:
		f.fix("Restore %s, or point the link %s at a release that exists.", words.Spelled(miss.Target), words.Spelled(file))
		return "which is a symbolic link to the missing " + words.Spelled(miss.Target)
	case trace.OtherVersion:
		f.fix("Install the release that provides %s, or rebuild %s against %s.", wanted, d.name(request.By), path.Base(file))
		f.fix("A link from one name to the other is unsafe, since the ABI differs.")
		return "but only another major version is installed: " + path.Base(file)
	case trace.OtherName:
		link := fmt.Sprintf("the missing symbolic link: ln -s %s %s", words.Shell(file), words.Shell(path.Join(path.Dir(file), wanted)))
		if strings.HasSuffix(wanted, ".so") {
			f.fix("Ask for the soname, %s, since the linker name comes only with a development package.", path.Base(file))
			f.fix("Or add %s", link)
		} else {
			f.fix("The loader goes by the soname, which is normally a link. Add %s", link)
		}
	default:
		f.fix("Correct the name to %s.", words.Spelled(path.Base(file)))
	}
	if !miss.Place.Searched && !strings.Contains(request.Name, "/") {
		f.Fix = "Put " + words.Spelled(path.Dir(file)) + " on LD_LIBRARY_PATH. " + f.Fix
	}
	return "but the file is there under another name: " + words.Spelled(path.Base(file))
}

// explainPassedOver says why a library was not found in a folder that is searched.
func explainPassedOver(d *doctor, f *draft, lookup trace.Lookup, at trace.Place) string {
	dir := words.Spelled(path.Dir(at.Path))
	for e, try := range trace.Each[*trace.Search](lookup.Attempts) {
		if path.Clean(try.Path) == at.Path && try.Path != at.Path {
			f.cite(e.Seq, "The loader tried %s. The kernel goes through the folder before a .., and follows it if it is a link.",
				words.Spelled(try.Path))
			f.tryUsing(lookup.Name, at.Path)
			if slip := citeRunPath(d, f, d.load(cmp.Or(try.Owner, lookup.By))); slip != "" {
				return "which is in " + dir + slip
			}
			f.fix("Link %s with -Wl,-rpath,%[2]s, or run with LD_LIBRARY_PATH=%[2]s.", d.name(lookup.By), words.Shell(path.Dir(at.Path)))
			return "which is in " + dir + "; the way there has a .. after a folder that is missing or a symbolic link, so it " +
				"leads elsewhere"
		} else if try.Path == at.Path {
			f.fix("Create the file before it is loaded.")
			return fmt.Sprintf("which was not in %s until later", dir)
		}
	}
	f.cite(lookup.Seq, "%s names that folder, but the loader did not try it.", d.rule(at.Rule, at.Owner))
	f.fix("Create %s before the program starts, or open the library by its full path.", dir)
	return fmt.Sprintf("which is in %s; that folder did not exist at an earlier search, and the loader remembers it as missing", dir)
}

// explainFolder says why the folder that has a library was not searched.
func explainFolder(d *doctor, f *draft, failed failure, request trace.Request, at trace.Place) string {
	s, by, dir := failed.state, d.load(request.By), words.Spelled(path.Dir(at.Path))
	name, flag := d.name(request.By), d.rpathFlag(request.By, at.Path)
	setting := "LD_LIBRARY_PATH=" + words.Shell(path.Dir(at.Path))
	there, inhibitor := "which is in "+dir, inhibitingOption(d.index, s, at)
	switch {
	case strings.Contains(request.Name, "/") && request.Reason == trace.ReasonNeeded:
		f.fix("Give the library a soname (-Wl,-soname,%s), and relink %s with %s.", words.Shell(path.Base(request.Name)), name, flag)
		return "a path that the linker copied because the library had no soname; the file is now in " + dir
	case strings.Contains(request.Name, "/"):
		f.fix("Use the path %s.", words.Spelled(at.Path))
		if !path.IsAbs(request.Name) {
			f.fix("A relative one starts at the working directory, not at the program.")
		}
		return "but the file is in " + dir
	case execOf(s).Secure:
		citeRunPath(d, f, by)
		f.fix("Link %s with -Wl,-rpath,%s, or install the library in a system folder.", name, words.Shell(path.Dir(at.Path)))
		return there + "; the program is set-user-ID or has capabilities, so the loader ignores LD_LIBRARY_PATH and the program's $ORIGIN"
	case inhibitor != "":
		f.fix("Run the loader without %s.", inhibitor)
		return fmt.Sprintf("%s; %s leads there, but the loader was run with %s", there, d.rule(at.Rule, at.Owner), inhibitor)
	case setTooLate(f, failed, at):
		if d.isOwn(request.By) {
			f.fix("Set %s before the program starts, or link %s with %s.", setting, name, flag)
		} else {
			f.fix("Set %s before the program starts, or open %s by its full path first.", setting, words.Spelled(at.Path))
		}
		return there + "; the program sets LD_LIBRARY_PATH itself, but the loader reads that only at the start"
	case at.Rule == trace.RuleRunPath && at.Owner != request.By:
		fixReachOf(d, f, request.By, at.Path)
		if by.RunPath == "" && d.isAncestor(at.Owner, request.By) {
			f.fix("Or link %s with -Wl,--disable-new-dtags to get an RPATH, which is inherited.", d.name(at.Owner))
		}
		if request.Reason == trace.ReasonDlopen && d.wraps(request.By, "dlopen") {
			return fmt.Sprintf("%s; %s wraps dlopen, so the loader takes it for the caller, and does not search %s",
				there, name, d.rule(at.Rule, at.Owner))
		}
		return fmt.Sprintf("%s; only %s names that folder, and a RUNPATH is not inherited", there, d.rule(at.Rule, at.Owner))
	case at.Rule == trace.RuleRPath && at.Owner != request.By && by.RunPath != "":
		fixReachOf(d, f, request.By, at.Path)
		return fmt.Sprintf("%s; %s names that folder, but %s has a RUNPATH, which turns off every RPATH",
			there, d.rule(at.Rule, at.Owner), name)
	case at.Rule == trace.RuleRPath && at.Owner != request.By:
		fixReachOf(d, f, request.By, at.Path)
		return fmt.Sprintf("%s; %s names that folder, but serves only what that object loads", there, d.rule(at.Rule, at.Owner))
	case at.Rule == trace.RuleLibraryPath && option(s, "--library-path") != "":
		f.fix("Add %s to --library-path.", dir)
		return there + "; LD_LIBRARY_PATH names that folder, but the loader was run with --library-path, which replaces it"
	case at.Rule == trace.RuleLibraryPath:
		f.fix("Keep LD_LIBRARY_PATH when starting %s: add to it instead of replacing it. Or link %s with %s.",
			d.name(s.Program()), name, flag)
		return there + "; LD_LIBRARY_PATH named that folder earlier in the run, but no longer does"
	case at.Rule == trace.RuleCache && hasAnyPrefix(request.Name, "lib", "ld-") && strings.Contains(request.Name, ".so"):
		f.fix("Run ldconfig as root. If that is not enough, add %s to a file in /etc/ld.so.conf.d first.", dir)
		return there + " but not in ld.so.cache"
	case at.Rule == trace.RuleCache:
		fixReachOf(d, f, request.By, at.Path)
		return there + " but not in ld.so.cache, which lists only names of the form lib*.so*"
	case request.Reason == trace.ReasonDlopen && path.Dir(at.Path) == execOf(s).Dir:
		f.fix("Open it as %s, or link %s with %s.", words.Spelled("./"+request.Name), name, flag)
		return "which is in the working directory, where a name without a slash is not searched for"
	}
	if slip := libraryPathSlip(s, at.Path); slip != "" {
		f.cite(s.OfKind(trace.KindExec).Last(), "LD_LIBRARY_PATH is %s.", words.Spelled(env(s).LibraryPath))
		f.fix("Name the folder by its absolute path: %s", setting)
		return there + "; " + slip
	}
	slip := citeRunPath(d, f, by)
	fixReachOf(d, f, request.By, at.Path)
	if by.Role == trace.RoleLibrary && path.Dir(by.RealPath()) != d.folder(request.By) && strings.Contains(by.RPath+by.RunPath, "ORIGIN") {
		f.cite(d.t.LoadSeq(request.By), "%s is a symbolic link to %s. A library's $ORIGIN is the folder of the link, not of the real file.",
			name, by.RealPath())
	}
	return there + ", a folder that is not searched" + slip
}

// inhibitingOption gives the option that turned off the step of a search which leads to a file, if one did.
func inhibitingOption(x *index, s trace.State, at trace.Place) string {
	switch {
	case at.Rule == trace.RuleCache && env(s).InhibitCache:
		return "--inhibit-cache"
	case at.Owner == s.Program() && env(s).InhibitsRPath(""), at.Owner != 0 && env(s).InhibitsRPath(x.t.Path(at.Owner)):
		return "--inhibit-rpath"
	}
	return ""
}

// fixReachOf says how to let an object find a file, by relinking only what the user built.
func fixReachOf(d *doctor, f *draft, id trace.ObjectID, file string) {
	if d.isOwn(id) {
		f.fix("Link %s with %s, or run with LD_LIBRARY_PATH=%s.", d.name(id), d.rpathFlag(id, file), words.Shell(path.Dir(file)))
	} else {
		f.fix("Run with LD_LIBRARY_PATH=%s.", words.Shell(path.Dir(file)))
	}
}

// setTooLate reports whether a program put a file's folder in its own LD_LIBRARY_PATH, and cites that.
func setTooLate(f *draft, failed failure, at trace.Place) bool {
	if failed.open == nil {
		return false
	}
	for _, entry := range env(failed.state).SplitLibraryPath(failed.open.LibraryPath) {
		if entry != "" && execOf(failed.state).Abs(entry) == path.Dir(at.Path) {
			f.cite(failed.Seq, "By now the program had changed LD_LIBRARY_PATH to %s.", words.Spelled(failed.open.LibraryPath))
			return true
		}
	}
	return false
}

// libraryPathSlip gives, as a clause, the mistake in an element of LD_LIBRARY_PATH
// that was meant to lead to a file. It is empty if there is none.
func libraryPathSlip(s trace.State, file string) string {
	for _, entry := range libraryDirs(s) {
		top, rest, _ := strings.Cut(entry, "/")
		switch {
		case path.Base(entry) == path.Base(file):
			return "LD_LIBRARY_PATH names the file, but must name its folder"
		case (top == "~" || top == "$HOME") && strings.HasSuffix(path.Dir(file), path.Clean("/"+rest)):
			return "LD_LIBRARY_PATH has " + words.Spelled(entry) + ", and the loader does not expand " + top
		case top != "" && strings.HasSuffix(path.Dir(file), path.Clean("/"+entry)):
			return fmt.Sprintf("LD_LIBRARY_PATH has the relative %s, which starts at the working directory", words.Spelled(entry))
		}
	}
	return ""
}

// citeRunPath points out the usual slips in an object's own search path, and returns one as a clause.
func citeRunPath(d *doctor, f *draft, load *trace.Load) (slip string) {
	tag, value := trace.RuleRunPath, load.RunPath
	if value == "" {
		tag, value = trace.RuleRPath, load.RPath
	}
	seq, name := d.t.LoadSeq(load.Object), d.name(load.Object)
	if value == "" {
		f.cite(seq, "%s has no RUNPATH or RPATH.", name)
		return ""
	}
	f.cite(seq, "The %s of %s is %s.", tag, name, words.Spelled(value))
	for dir := range strings.SplitSeq(value, ":") {
		top, _, _ := strings.Cut(dir, "/")
		switch {
		case strings.HasPrefix(dir, "RIGIN"):
			f.fix("make has eaten the $O of $ORIGIN: in a Makefile, write '$$ORIGIN'.")
		case strings.HasPrefix(dir, "/.."), dir == "/lib" && d.isOwn(load.Object):
			f.fix("A shell has expanded $ORIGIN to nothing: put it in single quotes.")
		case top != "$ORIGIN" && top != "${ORIGIN}" && (strings.Contains(strings.ToUpper(top), "ORIGIN") || strings.HasPrefix(top, "@")):
			f.fix("The loader knows only $ORIGIN and ${ORIGIN}, not %s.", words.Spelled(top))
		case !path.IsAbs(dir) && !strings.HasPrefix(dir, "$"):
			f.cite(seq, "%s is relative, so it starts at the working directory, not at %s.", words.Spelled(dir), name)
			continue
		default:
			continue
		}
		slip = fmt.Sprintf("; its %s has %s, a mangled $ORIGIN", tag, words.Spelled(dir))
	}
	return slip
}
