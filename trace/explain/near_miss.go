package explain

import (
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
func (x *index) explainMiss(f *draft, s trace.State, request trace.Request, miss trace.NearMiss) string {
	file, wanted := miss.Place.Path, path.Base(request.Name)
	switch miss.Likeness {
	case trace.SameName:
		return x.explainFolder(f, s, request, miss.Place)
	case trace.DanglingLink:
		f.fix("Restore %s, or point the link %s at a release that exists.", words.Spelled(miss.Target), words.Spelled(file))
		return "which is a symbolic link to the missing " + words.Spelled(miss.Target)
	case trace.OtherVersion:
		f.fix("Install the release that provides %s, or rebuild %s against %s. A link from one name to the other is unsafe, since the ABI differs.", wanted, x.name(request.By), path.Base(file))
		return "but only another major version is installed: " + path.Base(file)
	case trace.OtherName:
		link := fmt.Sprintf("the missing symbolic link: ln -s %s %s", words.Shell(file), words.Shell(path.Join(path.Dir(file), wanted)))
		if strings.HasSuffix(wanted, ".so") {
			f.fix("Ask for the soname, %s, since the linker name comes only with a development package. Or add %s", path.Base(file), link)
		} else {
			f.fix("The loader goes by the soname, which is normally a link that ldconfig makes. Add %s", link)
		}
	default:
		f.fix("Correct the name to %s.", words.Spelled(path.Base(file)))
	}
	if !miss.Place.Searched {
		f.Fix = "Put " + words.Spelled(path.Dir(file)) + " on the search path. " + f.Fix
	}
	return "but the file is there under another name: " + words.Spelled(path.Base(file))
}

// explainFolder says why the folder that has a library was not searched.
func (x *index) explainFolder(f *draft, s trace.State, request trace.Request, at trace.Place) string {
	by, dir := x.load(request.By), words.Spelled(path.Dir(at.Path))
	name, flag := x.name(request.By), x.rpathFlag(request.By, at.Path)
	env := "LD_LIBRARY_PATH=" + words.Shell(path.Dir(at.Path))
	exec := s.Process().Exec
	switch {
	case strings.Contains(request.Name, "/") && request.Reason == trace.ReasonNeeded:
		f.fix("Give the library a soname (-Wl,-soname,%s), and relink %s with %s.", words.Shell(path.Base(request.Name)), name, flag)
		return "a path that the linker copied because the library had no soname; the file is now in " + dir
	case strings.Contains(request.Name, "/"):
		f.fix("Use the path %s. A relative one starts at the working directory, not at the program.", words.Spelled(at.Path))
		return "but the file is in " + dir
	case at.Rule == trace.RuleRunPath && at.Owner != request.By:
		f.fix("Link %s with %s, or link %s with -Wl,--disable-new-dtags to get an RPATH, which is inherited.", name, flag, x.name(at.Owner))
		return fmt.Sprintf("which is in %s; only %s names that folder, and a RUNPATH is not inherited", dir, x.rule(at.Rule, at.Owner))
	case at.Rule == trace.RuleRPath && at.Owner != request.By:
		f.fix("Link %s with %s.", name, flag)
		if by.RunPath != "" {
			return fmt.Sprintf("which is in %s; %s names that folder, but %s has a RUNPATH, which turns off every RPATH", dir, x.rule(at.Rule, at.Owner), name)
		}
		return fmt.Sprintf("which is in %s; %s names that folder, but serves only what that object loads", dir, x.rule(at.Rule, at.Owner))
	case at.Rule == trace.RuleLibraryPath && (exec == nil || !exec.Secure):
		f.fix("Keep LD_LIBRARY_PATH when starting %s: add to it instead of replacing it. Or link %s with %s.", x.name(s.Program()), name, flag)
		return fmt.Sprintf("which is in %s; LD_LIBRARY_PATH named that folder earlier in the run, but no longer does", dir)
	case at.Rule == trace.RuleCache:
		f.fix("Run ldconfig as root. If that is not enough, add %s to a file in /etc/ld.so.conf.d first.", dir)
		return fmt.Sprintf("which is in %s but not in ld.so.cache", dir)
	case request.Reason == trace.ReasonDlopen && exec != nil && path.Dir(at.Path) == exec.Dir:
		f.fix("Open it as %s, or link %s with %s.", words.Spelled("./"+request.Name), name, flag)
		return "which is in the working directory, where a name without a slash is not searched for"
	}
	if slip := libraryPathSlip(s, at.Path); slip != "" {
		f.cite(s.OfKind(trace.KindExec).Last(), "LD_LIBRARY_PATH is %s.", words.Spelled(variable(s, "LD_LIBRARY_PATH")))
		f.fix("Name the folder by its absolute path: %s", env)
		return fmt.Sprintf("which is in %s; %s", dir, slip)
	}
	f.fix("Link %s with %s, or run with %s.", name, flag, env)
	x.citeRunPath(f, by)
	if n := len(by.Links); n > 0 && by.Role == trace.RoleLibrary && path.Dir(by.Links[n-1]) != path.Dir(x.path(request.By)) {
		f.cite(x.t.LoadSeq(request.By), "%s is a symbolic link to %s. A library's $ORIGIN is the folder of the link, not of the real file.", name, by.Links[n-1])
	}
	if seq := setsEnvironment(s); seq != trace.None && request.Reason == trace.ReasonDlopen && !x.isSystem(s.Program()) {
		f.cite(seq, "The program changes its environment, but the loader reads LD_LIBRARY_PATH only at start-up, so setenv cannot add a folder.")
	}
	return fmt.Sprintf("which is in %s, a folder that is not searched", dir)
}

// libraryPathSlip gives, as a clause, the mistake in an element of LD_LIBRARY_PATH
// that was meant to lead to a file. It is empty if there is none.
func libraryPathSlip(s trace.State, file string) string {
	for entry := range strings.SplitSeq(variable(s, "LD_LIBRARY_PATH"), ":") {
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

// setsEnvironment gives the program's binding to setenv or putenv, or None.
func setsEnvironment(s trace.State) int {
	for e, b := range trace.Each[*trace.Bind](s.Bindings()) {
		if (b.Symbol == "setenv" || b.Symbol == "putenv") && b.From == s.Program() {
			return e.Seq
		}
	}
	return trace.None
}

// citeRunPath points out the usual slips in an object's own search path.
func (x *index) citeRunPath(f *draft, load *trace.Load) {
	tag, value := trace.RuleRunPath, load.RunPath
	if value == "" {
		tag, value = trace.RuleRPath, load.RPath
	}
	seq, name := x.t.LoadSeq(load.Object), x.name(load.Object)
	if value == "" {
		f.cite(seq, "%s has no RUNPATH or RPATH.", name)
		return
	}
	f.cite(seq, "The %s of %s is %s.", tag, name, words.Spelled(value))
	for dir := range strings.SplitSeq(value, ":") {
		if strings.HasPrefix(dir, "RIGIN") {
			f.fix("make has eaten the $O of $ORIGIN: in a Makefile, write '$$ORIGIN'.")
		} else if strings.HasPrefix(dir, "/..") {
			f.fix("A shell has expanded $ORIGIN to nothing: put it in single quotes.")
		} else if !path.IsAbs(dir) && !strings.HasPrefix(dir, "$") {
			f.cite(seq, "%s is relative, so it starts at the working directory, not at %s.", words.Spelled(dir), name)
		}
	}
}
