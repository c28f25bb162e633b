package evidence

import (
	"iter"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/trace"
)

// The bounds on a hunt through libraries that are not loaded.
const (
	maxCandidates = 3000    // libraries opened to see whether they define a symbol
	maxReadNearby = 1 << 13 // symbols whose names are read while the process runs
	maxRead       = 1 << 19 // and once it has failed
)

// inUnlinked looks in the libraries that are not loaded: the C library's and the
// program's own, and the rest of the system's once the process has failed.
func (h *hunt) inUnlinked() {
	if len(h.unexplained()) == 0 {
		return
	}
	var own, runtime, rest []string
	for _, at := range h.filesAround(trace.Request{Name: "lib"}, h.by, nearby, isLibraryName) {
		stem, _ := trace.SplitLibraryName(at.Path)
		switch {
		case strings.HasSuffix(stem, "san"): // sanitizers define all of libc
		case !trace.IsSystemFile(at.Path):
			own = append(own, at.Path)
		case trace.IsCLibrary(at.Path) || stem == "libstdc++":
			runtime = append(runtime, at.Path)
		case h.how == thorough && !strings.HasSuffix(at.Path, ".so"):
			rest = append(rest, at.Path)
		}
	}
	for name, f := range h.unloaded(slices.Concat(own, runtime, rest)) {
		open := h.unexplained()
		if !h.lookUp(open, f, trace.CauseUnlinked, name, 0) || h.dlsym {
			continue
		}
		if host := h.hostLike(f); host != nil {
			for _, m := range slices.DeleteFunc(open, func(m *trace.Missing) bool { return len(m.Leads) == 0 }) {
				m.Leads[0].Cause, m.Leads[0].Object = trace.CauseOtherRelease, host.Object
			}
		}
	}
	h.inDropped(own)
}

func isLibraryName(name string) bool { return strings.Contains(name, ".so") }

// inDropped looks under other names. A linker run with --as-needed drops a library
// that meets no reference, so the wrong name also hides where the right one is.
func (h *hunt) inDropped(candidates []string) {
	budget := maxReadNearby
	if h.how == thorough {
		budget = maxRead
	}
	for file, f := range h.unloaded(candidates) {
		if f.NumSymbols() > budget {
			continue
		}
		budget -= f.NumSymbols()
		for _, m := range h.scanned() {
			wanted := parseName(m.Symbol)
			for s := range f.Exports() {
				if cause := wanted.mismatch(s.Name); cause == trace.CauseMangled || cause == trace.CauseStringABI {
					addLead(m, cause, file, 0, s)
				}
			}
		}
	}
}

// unloaded yields the candidates that the process could load and has not, for as
// long as a symbol has no lead.
func (h *hunt) unloaded(candidates []string) iter.Seq2[string, *elf.File] {
	return func(yield func(string, *elf.File) bool) {
		var known fileSet
		for _, o := range h.objects {
			known.add(h.disk.stat(o.Path))
		}
		for _, name := range candidates[:min(len(candidates), maxCandidates)] {
			if len(h.unexplained()) == 0 {
				return
			}
			if !known.add(h.disk.stat(name)) {
				continue
			}
			if f := h.disk.library(name, h.search.Loader); f != nil && !yield(h.disk.bySoname(name, f), f) {
				return
			}
		}
	}
}
