// Package inspect describes a program, library, object or archive without
// running anything, and predicts what the loader would do with it.
package inspect

import (
	"strconv"

	"ldtui/elf"
	"ldtui/elf/oldest"
	"ldtui/elf/search"
)

// Kind is the sort of file that a [Report] describes.
type Kind string

// The kinds of file.
const (
	KindProgram Kind = "program"
	KindLibrary Kind = "library"
	KindObject  Kind = "object"
	KindArchive Kind = "archive"
)

// Report is everything known about one file. The part for its kind is set.
type Report struct {
	Path    string `json:"path"`
	Root    string `json:"root,omitempty"` // that Path is in, if it is not this machine's
	Kind    Kind   `json:"kind"`
	Size    uint64 `json:"size"`
	Machine string `json:"machine,omitempty"`

	*Tree
	*Linked
	*Object
	Members []Member `json:"members,omitzero"`
}

// Addr is an address in a file, before any load bias.
type Addr uint64

// String returns the address in hex.
func (a Addr) String() string { return "0x" + strconv.FormatUint(uint64(a), 16) }

// MarshalText makes the address a hex string in JSON.
func (a Addr) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// Tree is what it takes to load a program or a shared library.
type Tree struct {
	Fixed       bool     `json:"fixed_address"`
	Static      bool     `json:"static"` // a program that no loader serves
	Interpreter string   `json:"interpreter,omitempty"`
	Soname      string   `json:"soname,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	NoLoader    bool     `json:"-"` // the system has none for its machine, as a warning says

	Dependencies []Dependency  `json:"dependencies"`
	Oldest       []oldest.Need `json:"oldest"` // does not point into any file
	Problems     []Problem     `json:"problems,omitzero"`
}

// ProblemKind is what is missing.
type ProblemKind string

// The kinds of problem.
const (
	MissingInterpreter ProblemKind = "interpreter"
	MissingLibrary     ProblemKind = "library"
	MissingVersion     ProblemKind = "version"
	MissingSymbol      ProblemKind = "symbol"
	MissingBytes       ProblemKind = "truncated" // from the file itself
)

// Problem is something that a file needs and would not get.
type Problem struct {
	Kind     ProblemKind `json:"kind"`
	Name     string      `json:"name"`
	Version  string      `json:"version,omitempty"` // of a symbol
	NeededBy string      `json:"needed_by"`
	Path     *string     `json:"path,omitempty"` // of the library that was found, and will not do
	Detail   string      `json:"detail"`
}

// Linked is the rest of what a program or a shared library holds.
type Linked struct {
	BuildID    string   `json:"build_id,omitempty"`
	RPath      string   `json:"rpath,omitempty"`
	RunPath    string   `json:"runpath,omitempty"`
	Flags      []string `json:"flags,omitempty"`
	Binding    string   `json:"binding,omitempty"` // "lazy" or "now"
	BindingWhy string   `json:"binding_why,omitempty"`
	Relro      string   `json:"relro"` // "none", "partial" or "full"
	TLSSize    uint64   `json:"tls_size"`
	ExecStack  bool     `json:"executable_stack"`
	Versions   []string `json:"versions,omitempty"` // that it defines

	Segments   []Segment  `json:"segments"`
	SearchPath []Place    `json:"search_path"`
	Imports    []Import   `json:"imports"`
	PLT        []PLTEntry `json:"plt"`
	Exports    []*Symbol  `json:"exports"`
}

// Segment is one PT_LOAD.
type Segment struct {
	Addr     Addr     `json:"addr"`
	Size     uint64   `json:"size"`
	Offset   uint64   `json:"offset"`
	FileSize uint64   `json:"file_size"`
	Prot     string   `json:"prot"`
	Sections []string `json:"sections,omitempty"`
}

// Place is a step of the search for the file's own dependencies.
type Place struct {
	Rule    search.Rule `json:"rule"`
	Path    string      `json:"path"`
	Skipped string      `json:"skipped,omitempty"`
}

// The ways to meet a request that involve no search.
const (
	RuleLoaded search.Rule = "already loaded"
	RuleLoader search.Rule = "loader"
)

// Dependency is a request for a library, and its predicted outcome.
type Dependency struct {
	Name    string      `json:"name"`
	Path    *string     `json:"path"` // nil if it is not found
	Rule    search.Rule `json:"rule,omitempty"`
	Owner   string      `json:"owner,omitempty"` // whose RPATH or RUNPATH it was
	Preload bool        `json:"preload,omitempty"`
	Filtee  bool        `json:"filtee,omitempty"`  // named by DT_FILTER or DT_AUXILIARY
	Problem string      `json:"problem,omitempty"` // why the loader would fail here
	// Needs is set only where a library is first loaded.
	Needs []Dependency `json:"needs,omitempty"`
}

// Import is a symbol that the file takes from another.
type Import struct {
	Name     string  `json:"symbol"`
	Version  string  `json:"version,omitempty"`
	Weak     bool    `json:"weak,omitempty"`
	Copied   bool    `json:"copied,omitempty"` // by a copy relocation
	Provider *string `json:"provider"`         // nil if it is left to run time
}

// PLTEntry is a stub, with the GOT slot that it jumps through.
type PLTEntry struct {
	Addr   Addr   `json:"addr"`
	Slot   Addr   `json:"slot"`
	Symbol string `json:"symbol,omitempty"`
	Type   string `json:"type"` // of the slot's relocation
}

// Symbol is an export, or an entry of an object's symbol table.
type Symbol struct {
	Name    string `json:"symbol"`
	Version string `json:"version,omitempty"`
	Hidden  bool   `json:"hidden,omitempty"` // not the default version
	Type    string `json:"type"`
	Bind    string `json:"bind"`
	Value   Addr   `json:"value"`
	Size    uint64 `json:"size"`
	Section string `json:"section,omitempty"` // in an object; empty if undefined
}

// Object describes a relocatable object.
type Object struct {
	Sections    []Section    `json:"sections"`
	Symbols     []Symbol     `json:"symbols"`
	Relocations []Relocation `json:"relocations"`
}

// Section is a section of an object.
type Section struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Size uint64 `json:"size"`
	Prot string `json:"prot,omitempty"` // empty if it is never loaded
}

// Relocation is a place that the link editor has yet to fill in.
type Relocation = elf.PendingReloc

// Member is a file in an archive.
type Member struct {
	Name    string   `json:"name"`
	Size    uint64   `json:"size"`
	Machine string   `json:"machine,omitempty"`
	Defines []string `json:"defines,omitempty"`
	Needs   []string `json:"needs,omitempty"`
	Problem string   `json:"problem,omitempty"` // why it could not be read as an object
}
