package inspect

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"ldtui/elf"
	"ldtui/elf/search"
)

// Options say what to find out, and about which system.
type Options struct {
	Environ []string // that the loader is given
	Root    string   // another root file system, or empty for this machine's
	Brief   bool     // leave out all but the [Tree] of a program or library
	// Exhaustive lists even the requests below the top level that a loaded library meets, and
	// names the symbols in [Tree.Oldest] even of a brief report.
	Exhaustive bool
	Check      bool // fill in [Tree.Problems]
}

// Inspector reports on files, and shares what it reads among them. It is safe for concurrent use.
type Inspector struct {
	Options
	system   *disk    // where the loader runs
	host     *disk    // the same, unless there is a Root
	carried  sync.Map // has the paths of this machine's files that are to run under Root
	searches memo[ordinarySearch, outcome]
	unmet    memo[*elf.File, unmetImports]
}

// New fails if the root is no folder. Close the result when done with its reports.
func New(o Options) (*Inspector, error) {
	o.Environ = slices.DeleteFunc(slices.Clone(o.Environ), func(entry string) bool { return !search.IsVariable(entry) })
	in := &Inspector{Options: o, host: &disk{outlines: o.Brief}}
	in.system = in.host
	if o.Root == "" {
		return in, nil
	}
	if info, err := os.Stat(o.Root); err != nil {
		return nil, fmt.Errorf("%s: %w", o.Root, errors.Unwrap(err))
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", o.Root)
	}
	if root := realPath(o.Root); root != "/" {
		in.system = &disk{root: search.Root(root), outlines: in.host.outlines}
	}
	return in, nil
}

// OpenFiles is the most files that it may hold of either system.
func (in *Inspector) OpenFiles() int { return max(in.host.files.len(), in.system.files.len()) }

// Close lets go of the files that the reports so far point into. More reports may follow.
func (in *Inspector) Close() {
	in.host.close()
	in.system.close()
	clear(in.searches.entries)
	clear(in.unmet.entries)
}

// ErrPassedOver is the result for a file in a folder that is no program or library.
var ErrPassedOver = errors.New("neither a program nor a library")

// Reporter makes one report after another, for one goroutine.
type Reporter struct{ prediction prediction }

// NewReporter gives a reporter that shares the files with the others.
func (in *Inspector) NewReporter() *Reporter {
	return &Reporter{prediction{Inspector: in, byName: map[string]*object{}, byFile: map[*elf.File]*object{}, requests: []Dependency{}}}
}

// Report describes a file. One of another format gives an [*elf.FormatError]. The report
// lasts until the next call, and points into mapped files: see [elf.Guard].
func (rep *Reporter) Report(input Input) (*Report, error) {
	if input.err != nil {
		return nil, input.err
	}
	at := input.disk.stat(input.Path)
	if input.found {
		if _, err := at.openOutline(); errors.Is(err, elf.ErrNotELF) {
			return nil, ErrPassedOver
		}
	}
	r := &Report{Path: input.disk.absolute(input.Path), Root: string(input.disk.root)}
	f, err := input.disk.open(at)
	if err == nil && debugOnly(at, f) {
		err = &elf.FormatError{Kind: elf.KindOther, What: "separate debug information, which holds no code"}
	}
	switch kind := elf.KindOf(err); {
	case input.found && !worthReporting(kind):
		err = ErrPassedOver
	case kind == elf.KindObject, kind == elf.KindArchive:
		err = r.addUnlinked(input.disk, kind)
	case err == nil:
		rep.prediction.addLinked(r, f, input)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// debugOnly reads the sections only of a file that has no sound dynamic table.
func debugOnly(at *place, f *elf.File) bool {
	if f.Has(elf.TagStrtab) && f.Missing() == 0 {
		return false
	}
	whole, err := at.openWhole()
	return err == nil && whole.DebugOnly()
}

// worthReporting holds for a program or library, even a broken one, and for a file that cannot be read.
func worthReporting(flaw elf.Kind) bool {
	return flaw == "" || flaw == elf.KindTruncated || flaw == elf.KindDamaged
}
