package evidence

import (
	"iter"
	"path"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/trace"
)

// The bounds on a hunt.
const (
	maxLeads   = 3
	maxScanned = 16   // missing symbols that whole tables are scanned for
	maxGlanced = 4096 // symbols in a table that a glance will scan
)

// hunt is a search for the definitions that some missing symbols may have meant.
type hunt struct {
	*scene
	by        *object
	scope     []*object // where the loader looked
	libraries []*object // those that were meant to define the symbols
	closed    bool      // no other object could be meant, as for dlsym on a handle
	dlsym     bool
	how       effort
	missing   []trace.Missing // gains the leads
}

// run tries the causes from the likeliest, each for the symbols that still have no
// lead. It returns the other copies of libraries that its leads refer to.
func (h *hunt) run() []trace.Data {
	h.inUnexported()
	if !h.closed {
		h.inOtherObjects()
	}
	rivals := h.inOtherCopies()
	h.underOtherVersion()
	h.underOtherName()
	if !h.closed && h.how > glance {
		h.inUnlinked()
	}
	h.underOtherSpelling()
	if !h.dlsym {
		h.amongKin()
	}
	return rivals
}

// unexplained gives the symbols that have no lead yet.
func (h *hunt) unexplained() []*trace.Missing {
	var open []*trace.Missing
	for i := range h.missing {
		if len(h.missing[i].Leads) == 0 {
			open = append(open, &h.missing[i])
		}
	}
	return open
}

// scanned gives the unexplained symbols that are worth a pass over a whole table.
func (h *hunt) scanned() []*trace.Missing {
	open := h.unexplained()
	return open[:min(len(open), maxScanned)]
}

func addLead(m *trace.Missing, cause trace.Cause, file string, id trace.ObjectID, s elf.Symbol) {
	lead := trace.Lead{
		Cause: cause, Path: strings.Clone(path.Clean(file)), Object: id, Symbol: strings.Clone(s.Name), Version: strings.Clone(s.Version),
	}
	// An overload is the weakest lead, and a function can have more than maxLeads of them.
	if len(m.Leads) > 0 && m.Leads[0].Cause == trace.CauseSignature && cause != trace.CauseSignature {
		m.Leads = nil
	} else if len(m.Leads) > 0 && m.Leads[0].Cause != trace.CauseSignature && cause == trace.CauseSignature {
		return
	}
	same := func(l trace.Lead) bool { return l.Path == lead.Path && l.Symbol == lead.Symbol }
	if len(m.Leads) < maxLeads && !slices.ContainsFunc(m.Leads, same) {
		m.Leads = append(m.Leads, lead)
	}
}

// lookUp adds a lead to each symbol that a file exports, and reports whether there was one.
func (h *hunt) lookUp(open []*trace.Missing, f *elf.File, cause trace.Cause, file string, id trace.ObjectID) (found bool) {
	for _, m := range open {
		if s, ok := h.search.Rules().Import(m.Symbol, m.Version).In(f); ok && !s.Hidden {
			addLead(m, cause, file, id, s)
			found = true
		}
	}
	return found
}

// scannable gives the objects of the scope whose tables are worth scanning.
func (h *hunt) scannable() []*object {
	return slices.DeleteFunc(slices.Clone(h.scope), func(o *object) bool {
		return h.how == glance && (trace.IsSystemFile(o.Path) || o.file.NumSymbols() > maxGlanced || o.FileSize > 1<<20)
	})
}

func (h *hunt) inUnexported() {
	open := h.scanned()
	for _, o := range h.scannable() {
		if o != h.program && (trace.IsSystemFile(o.Path) || !slices.Contains(h.libraries, o)) {
			continue
		}
		for _, m := range open {
			s, ok := o.file.LookupSymtab(m.Symbol)
			switch {
			case !ok || len(o.file.Definitions(m.Symbol)) > 0:
			case o == h.program && !s.Local():
				addLead(m, trace.CauseUnexported, o.Path, o.Object, s)
			default:
				addLead(m, trace.CauseHidden, o.Path, o.Object, s)
			}
		}
	}
}

func (h *hunt) inOtherObjects() {
	open, reached := h.unexplained(), map[*object]bool{}
	for _, o := range h.scope {
		reached[o] = true
	}
	for _, o := range h.objects {
		if !reached[o] {
			h.lookUp(open, o.file.File, trace.CauseOutOfScope, o.Path, o.Object)
		}
	}
}

func (h *hunt) inOtherCopies() (used []trace.Data) {
	for _, library := range h.libraries {
		open := h.unexplained()
		if h.how == glance || len(open) == 0 || trace.IsCLibrary(library.Path) {
			continue
		}
		for _, rival := range h.otherCopies(library, h.by, nearby) {
			f := h.disk.library(rival.Place.Path, h.search.Loader)
			if f != nil && h.lookUp(open, f, trace.CauseOtherCopy, rival.Place.Path, library.Object) {
				used = append(used, rival)
			}
		}
	}
	return used
}

func (h *hunt) underOtherVersion() {
	for _, m := range h.unexplained() {
		for _, o := range h.scope {
			for _, s := range o.file.Definitions(m.Symbol) {
				if o != h.by && (s.Version != m.Version && m.Version != "" || s.Hidden) {
					addLead(m, trace.CauseVersion, o.Path, o.Object, s)
				}
			}
		}
	}
}

func (h *hunt) underOtherName() {
	for _, m := range h.scanned() {
		wanted := parseName(m.Symbol)
		for _, o := range h.scannable() {
			tables := []iter.Seq[elf.Symbol]{o.file.Exports()}
			if o == h.program { // it could export all that is global
				tables = append(tables, o.file.Symtab())
			}
			for _, table := range tables {
				for s := range table {
					if cause := wanted.mismatch(s.Name); cause != "" && s.Defined() && !s.Local() {
						addLead(m, cause, o.Path, o.Object, s)
					}
				}
			}
		}
	}
}
