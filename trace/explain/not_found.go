package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
)

func (d *doctor) libraryNotFound(f failure, lookup trace.Lookup) {
	request := lookup.Request
	request.Name = cmp.Or(request.Name, f.File)
	near, seq := d.nearMisses(request, f.PID)

	r := unusual
	if request.Reason == trace.ReasonNeeded {
		r = refused // what dlopen named is there
	} else if len(near) > 0 && near[0].Likeness != trace.OtherVersion {
		r = nearMiss
	} else if len(near) > 0 {
		r = suspect
	}
	finding := d.begin(LibraryNotFound, f, r)
	d.citeSearch(finding, f.state, lookup)

	asked := d.asker(f, request) + " " + spelled(request.Name)
	if len(near) == 0 {
		finding.summary("%s, which is in none of the places searched.", asked)
		d.fixAbsent(finding, f.state, request)
	} else {
		finding.summary("%s, %s.", asked, d.explainMiss(finding, f.state, request, near[0]))
	}
	finding.add(describeMisses(seq, near)...)
	d.citeOtherUnmet(finding, f.state, request)
}

func (x *index) nearMisses(request trace.Request, pid int) ([]trace.NearMiss, int) {
	if unmet, ok := closest(x.unmet[[2]string{request.Name, x.path(request.By)}], pid); ok {
		return unmet.data.Near, unmet.seq
	}
	return nil, trace.None
}

// citeSearch says where the loader looked, and what is odd about that.
func (x *index) citeSearch(f *draft, s trace.State, lookup trace.Lookup) {
	f.add(x.searched(lookup)...)
	if flavor(s) == trace.Glibc && lookup.Attempts.Len() > 0 && !strings.Contains(lookup.Name, "/") && !triedCache(lookup) {
		f.cite(lookup.Seq, "ld.so.cache has no entry for it (inferred).")
	}
	if by := x.load(lookup.By); by.Role == trace.RoleLibrary {
		f.add(x.origin(lookup.By))
	}
	if exec := s.Process().Exec; exec != nil && exec.Secure {
		f.cite(lookup.Seq, "The program is set-user-ID or has capabilities, so the loader ignores LD_LIBRARY_PATH.")
	}
}

func triedCache(lookup trace.Lookup) bool {
	for _, try := range trace.Each[*trace.Search](lookup.Attempts) {
		if try.Rule == trace.RuleCache {
			return true
		}
	}
	return false
}

// searched lists the folders of a request's attempts, rule by rule.
func (x *index) searched(lookup trace.Lookup) []Evidence {
	var rules set
	folders, first := map[string][]string{}, map[string]int{}
	for e, try := range trace.Each[*trace.Search](lookup.Attempts) {
		rule, dir := x.rule(try.Rule, try.Owner), path.Dir(try.Path)
		switch {
		case try.Result == trace.ResultFound:
			continue
		case strings.Contains(try.Name, "/"):
			return []Evidence{fact(e.Seq, "A name with a slash is not searched for: the loader tried only %s.", spelled(try.Path))}
		case rules.add(rule):
			first[rule] = e.Seq
		}
		// The loader tries a folder's hardware subfolders before the folder itself.
		folders[rule] = append(slices.DeleteFunc(folders[rule], func(sub string) bool {
			return sub == dir || strings.HasPrefix(sub, dir+"/") && isHardwareFolder(sub[len(dir)+1:])
		}), dir)
	}
	var facts []Evidence
	for _, rule := range rules.names {
		facts = append(facts, fact(first[rule], "Tried %s: %s.", rule, list(folders[rule])))
	}
	return facts
}

func isHardwareFolder(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"glibc-hwcaps", "tls", "x86_64", "haswell", "xeon_phi", "avx512_1", "i686", "i586", "sse2", "aarch64", "atomics"}, top)
}

func describeMisses(seq int, near []trace.NearMiss) []Evidence {
	var facts []Evidence
	for _, miss := range near {
		state := "exists, in a folder that was not searched"
		if miss.Likeness == trace.DanglingLink {
			state = "is a dangling symbolic link to " + spelled(miss.Target)
		} else if miss.Place.Searched || miss.Likeness == trace.Unsplit {
			state = "exists"
		}
		facts = append(facts, fact(seq, "%s %s.", spelled(miss.Place.Path), state))
	}
	return facts
}

// explainMiss adds the remedy for a near miss, and returns a clause that says what it is.
func (x *index) explainMiss(f *draft, s trace.State, request trace.Request, miss trace.NearMiss) string {
	file, wanted := miss.Place.Path, path.Base(request.Name)
	lead := "Add"
	switch miss.Likeness {
	case trace.SameName:
		return x.explainFolder(f, s, request, miss.Place)
	case trace.DanglingLink:
		f.fix("Restore %s, or point the link %s at a release that exists.", spelled(miss.Target), spelled(file))
		return "which is a symbolic link to the missing " + spelled(miss.Target)
	case trace.OtherVersion:
		f.fix("Install the release that provides %s, or rebuild %s against %s. A link from one name to the other is unsafe, since the ABI differs.", wanted, x.name(request.By), path.Base(file))
		return "but only another major version is installed: " + path.Base(file)
	case trace.OtherName:
		if strings.HasSuffix(wanted, ".so") {
			lead = "Ask for the soname, " + path.Base(file) + ", since the linker name comes only with a development package. Or add"
		}
	default:
		lead = "Correct the name to " + path.Base(file) + ". Or add"
	}
	if !miss.Place.Searched {
		f.fix("Put %s on the search path.", spelled(path.Dir(file)))
	}
	f.fix("%s the missing symbolic link: ln -s %s %s", lead, shell(file), shell(path.Join(path.Dir(file), wanted)))
	return "but the file is there under another name: " + spelled(path.Base(file))
}

// explainFolder says why the folder that has a library was not searched.
func (x *index) explainFolder(f *draft, s trace.State, request trace.Request, at trace.Place) string {
	by, dir := x.load(request.By), spelled(path.Dir(at.Path))
	name, flag := x.name(request.By), x.rpathFlag(request.By, at.Path)
	env := "LD_LIBRARY_PATH=" + shell(path.Dir(at.Path))
	exec := s.Process().Exec
	switch {
	case strings.Contains(request.Name, "/") && request.Reason == trace.ReasonNeeded:
		f.fix("Give the library a soname (-Wl,-soname,%s), and relink %s with %s.", shell(path.Base(request.Name)), name, flag)
		return "a path that the linker copied because the library had no soname; the file is now in " + dir
	case strings.Contains(request.Name, "/"):
		f.fix("Use the path %s. A relative one starts at the working directory, not at the program.", spelled(at.Path))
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
		f.fix("Open it as %s, or link %s with %s.", spelled("./"+request.Name), name, flag)
		return "which is in the working directory, where a name without a slash is not searched for"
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
	f.cite(seq, "The %s of %s is %s.", tag, name, spelled(value))
	for dir := range strings.SplitSeq(value, ":") {
		if strings.HasPrefix(dir, "RIGIN") {
			f.fix("make has eaten the $O of $ORIGIN: in a Makefile, write '$$ORIGIN'.")
		} else if !path.IsAbs(dir) && !strings.HasPrefix(dir, "$") {
			f.cite(seq, "%s is relative, so it starts at the working directory, not at %s.", spelled(dir), name)
		}
	}
}

// fixAbsent gives the remedy when nothing like the library was found.
func (x *index) fixAbsent(f *draft, s trace.State, request trace.Request) {
	switch name := path.Base(request.Name); {
	case strings.HasPrefix(name, "libc.musl") && flavor(s) == trace.Glibc:
		f.fix("%s was built for musl, as on Alpine. Use a build for glibc.", x.name(request.By))
	case strings.HasPrefix(name, "ld-linux") && flavor(s) == trace.Musl:
		f.fix("%s was built for glibc. Use a build for musl, or install gcompat.", x.name(request.By))
	case strings.Contains(request.Name, "/"):
		f.fix("Put the file at %s, or correct the path. A relative one starts at the working directory.", spelled(request.Name))
	default:
		f.fix("Install the package that provides %s, or add the folder that has it to LD_LIBRARY_PATH.", spelled(name))
		x.citeRunPath(f, x.load(request.By))
	}
}

// citeOtherUnmet names the libraries that the loader would have missed next.
func (x *index) citeOtherUnmet(f *draft, s trace.State, request trace.Request) {
	var others []string
	for e, unmet := range evidenceAfter[*trace.Unmet](x.t, s.Event()) {
		if unmet.Inferred && unmet.Name != request.Name {
			others = append(others, unmet.Name)
			f.cite(e.Seq, "%s, which %s needs, is missing too (inferred: the loader stops at the first).", spelled(unmet.Name), x.name(unmet.By))
			f.add(describeMisses(e.Seq, unmet.Near[:min(1, len(unmet.Near))])...)
		}
	}
	if len(others) > 0 {
		f.Summary += fmt.Sprintf(" %s %s missing too.", list(others), agree(len(others), "is", "are"))
	}
}
