// Package libs lists the libraries that a run loaded, and the oldest system
// libraries that its own files can live with.
//
// Its strings hold names from the trace as they are, so they must be made safe
// before they are printed.
package libs

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"ldtui/elf/oldest"
	"ldtui/trace"
	"ldtui/trace/words"
)

// Library is one real file, as it was first loaded.
type Library struct {
	Path    string       `json:"path"`  // with no symbolic link and no ".."
	Names   []string     `json:"names"` // that requests used for it
	By      string       `json:"by"`    // the file that asked first
	Reason  trace.Reason `json:"reason"`
	Rule    trace.Rule   `json:"rule"`                 // inferred; empty when no search was seen
	Owner   string       `json:"rule_owner,omitempty"` // whose RPATH or RUNPATH that is
	Program string       `json:"program"`
	Seq     int          `json:"seq"`
}

// ReasonInterpreter is why the loader itself is there: the program's PT_INTERP names it.
const ReasonInterpreter trace.Reason = "interpreter"

// Inventory gathers the libraries of a run, one program at a time. The zero value is empty.
type Inventory struct {
	Libraries []*Library // in the order of loading
	Unseen    words.Set  // why the list may be short
	Started   bool       // some program did

	byPath map[string]*Library
	requirements
}

// Add takes in the last state of a program.
func (inv *Inventory) Add(s trace.State) {
	inv.Started = inv.Started || s.Process().Exec != nil
	for e, load := range trace.Own[*trace.Load](s) {
		inv.addRequirements(s, load)
		if load.Role == trace.RoleLibrary || load.Role == trace.RoleLoader {
			inv.library(s, e.Seq, load).addName(load.Name)
		}
	}
	for _, reuse := range trace.Own[*trace.Reuse](s) {
		if l := inv.byPath[realPath(s, reuse.Object)]; l != nil {
			l.addName(reuse.Name)
		}
	}
	for _, detach := range trace.Own[*trace.Detach](s) {
		if exec := s.Process().Exec; exec != nil && !exec.Found {
			inv.Unseen.Add("a process was let go, as " + detach.Reason)
		}
	}
	for e, exit := range trace.Own[*trace.Exit](s) {
		switch {
		case exit.Status == 0:
		case e.PID == s.Trace().RootPID():
			inv.Unseen.Add("the run ended with status " + strconv.Itoa(exit.Status))
		case s.OfKind(trace.KindMessage).Len()+s.OfKind(trace.KindCrash).Len() > 0:
			inv.Unseen.Add(path.Base(realPath(s, s.Program())) + " failed after a loader error or a crash")
		}
	}
	for _, gap := range trace.Own[*trace.Gap](s) {
		inv.Unseen.Add("ldtui could not see " + gap.What)
	}
}

func (inv *Inventory) library(s trace.State, seq int, load *trace.Load) *Library {
	seen := inv.byPath[load.RealPath()]
	if seen != nil && seen.Seq <= s.Trace().Number(seq) {
		return seen
	}
	program := realPath(s, s.Program())
	l := &Library{Path: load.RealPath(), Names: []string{}, By: realPath(s, load.By), Reason: load.Reason, Program: program}
	l.Seq = s.Trace().Number(seq)
	if seen != nil { // in a program that came first, but loaded it later
		l.Names, inv.Libraries = seen.Names, slices.DeleteFunc(inv.Libraries, func(other *Library) bool { return other == seen })
	}
	if load.Role == trace.RoleLoader {
		l.By, l.Reason = program, ReasonInterpreter
		l.addName(load.Path)
	}
	if lookup, _ := s.Lookup(seq); lookup.Winner != nil {
		l.Rule, l.Owner = lookup.Winner.Rule, realPath(s, lookup.Winner.Owner)
	}
	if inv.byPath == nil {
		inv.byPath = map[string]*Library{}
	}
	at, _ := slices.BinarySearchFunc(inv.Libraries, l.Seq, func(l *Library, seq int) int { return cmp.Compare(l.Seq, seq) })
	inv.byPath[l.Path], inv.Libraries = l, slices.Insert(inv.Libraries, at, l)
	return l
}

func (l *Library) addName(name string) {
	if name != "" && !slices.Contains(l.Names, name) {
		l.Names = append(l.Names, name)
	}
}

func realPath(s trace.State, id trace.ObjectID) string {
	if load := s.Trace().LoadOf(id); load != nil {
		return load.RealPath()
	}
	return ""
}

// Answer is all that is known of a run's libraries, as JSON has it.
type Answer struct {
	Libraries []*Library    `json:"libraries"`
	Outside   []*Library    `json:"outside,omitzero"` // set when folders were given
	Oldest    []oldest.Need `json:"oldest"`
	Unseen    []string      `json:"unseen,omitempty"`
}

// Answer sums the inventory up. The folders are as for [Inventory.Outside].
func (inv *Inventory) Answer(folders []string) Answer {
	a := Answer{Libraries: append([]*Library{}, inv.Libraries...), Oldest: inv.Oldest(), Unseen: inv.Unseen.Names}
	if len(folders) > 0 {
		a.Outside = append([]*Library{}, inv.Outside(folders)...)
	}
	return a
}

// Outside lists the libraries that are under none of some absolute, clean folders.
func (inv *Inventory) Outside(folders []string) []*Library {
	return slices.DeleteFunc(slices.Clone(inv.Libraries), func(l *Library) bool {
		return slices.ContainsFunc(folders, func(folder string) bool {
			return strings.HasPrefix(path.Clean(l.Path), strings.TrimSuffix(folder, "/")+"/")
		})
	})
}

// SystemFolders lists the distribution's folders, such as /usr/lib, that hold any of some libraries.
func SystemFolders(list []*Library) []string {
	var folders words.Set
	for _, l := range list {
		folder := l.Path
		for trace.IsSystemFile(path.Dir(folder)) {
			folder = path.Dir(folder)
		}
		if folder != l.Path {
			folders.Add(folder)
		}
	}
	return folders.Names
}
