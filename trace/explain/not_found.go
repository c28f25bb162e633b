package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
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

	asked := d.asker(f, request) + " " + words.Spelled(request.Name)
	if len(near) == 0 {
		absent := "is in none of the places searched"
		if strings.Contains(request.Name, "/") {
			absent = "does not exist"
		}
		finding.summary("%s, which %s.", asked, absent)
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
	return slices.DeleteFunc(folders, func(sub string) bool {
		return sub == dir || strings.HasPrefix(sub, dir+"/") && isHardwareFolder(sub[len(dir)+1:])
	})
}

func isHardwareFolder(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"glibc-hwcaps", "tls", "x86_64", "haswell", "xeon_phi", "avx512_1", "i686", "i586", "sse2", "aarch64", "atomics"}, top)
}

// fixAbsent gives the remedy when nothing like the library was found.
func (x *index) fixAbsent(f *draft, s trace.State, request trace.Request) {
	switch name := path.Base(request.Name); {
	case strings.HasPrefix(name, "libc.musl") && flavor(s) == trace.Glibc:
		f.fix("%s was built for musl, as on Alpine. Use a build for glibc.", x.name(request.By))
	case strings.HasPrefix(name, "ld-linux") && flavor(s) == trace.Musl:
		f.fix("%s was built for glibc. Use a build for musl, or install gcompat.", x.name(request.By))
	case path.IsAbs(request.Name):
		f.fix("Install %s, or correct the path.", words.Spelled(request.Name))
	case strings.Contains(request.Name, "/"):
		f.fix("Put the file at %s, or correct the path. A relative one starts at the working directory.", words.Spelled(request.Name))
	default:
		f.fix("Install the package that provides %s, or add the folder that has it to LD_LIBRARY_PATH.", words.Spelled(name))
		x.citeRunPath(f, x.load(request.By))
	}
}

// citeOtherUnmet names the libraries that the loader would have missed next.
func (x *index) citeOtherUnmet(f *draft, s trace.State, request trace.Request) {
	var others []string
	for e, unmet := range evidenceAfter[*trace.Unmet](x.t, s.Event()) {
		if unmet.Inferred && unmet.Name != request.Name {
			others = append(others, unmet.Name)
			f.cite(e.Seq, "%s, which %s needs, is missing too (inferred: the loader stops at the first).", words.Spelled(unmet.Name), x.name(unmet.By))
			f.add(describeMisses(e.Seq, unmet.Near[:min(1, len(unmet.Near))])...)
		}
	}
	if len(others) > 0 {
		f.Summary += fmt.Sprintf(" %s %s missing too.", words.List(others), words.Agree(len(others), "is", "are"))
	}
}
