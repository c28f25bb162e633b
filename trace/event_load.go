package trace

import "time"

// Reason is why a library was asked for.
type Reason string

// The sources of a request.
const (
	ReasonNeeded      Reason = "needed" // DT_NEEDED, or a filter
	ReasonDlopen      Reason = "dlopen"
	ReasonPreload     Reason = "LD_PRELOAD"
	ReasonPreloadFile Reason = "ld.so.preload"
	ReasonProgram     Reason = "program" // ld.so was run as a command
)

// Request opens the search for a library. The thread's [Search] events follow,
// and then a [Load] or a [Reuse] unless it failed.
type Request struct {
	Name     string // as it was asked for
	By       ObjectID
	Reason   Reason
	Inferred bool // worked out from the files tried, on a loader that hides it
}

func (d *Request) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	v.text("reason", (*string)(&d.Reason))
	boolean(v, "inferred", &d.Inferred)
}

// Rule is the step of the search that produced a path.
type Rule string

// The rules. A path is observed; its rule is inferred from the search order.
const (
	RulePath        Rule = "path" // the name has a slash
	RulePreload     Rule = "LD_PRELOAD"
	RulePreloadFile Rule = "ld.so.preload"
	RuleRPath       Rule = "RPATH"
	RuleLibraryPath Rule = "LD_LIBRARY_PATH"
	RuleRunPath     Rule = "RUNPATH"
	RuleCache       Rule = "cache"
	RuleDefault     Rule = "default"
	RuleOverride    Rule = "--use"
	RuleUnknown     Rule = "unknown"
)

// Result is what came of trying one file.
type Result string

// The results of a search attempt.
const (
	ResultFound      Result = "found"
	ResultMissing    Result = "missing"
	ResultUnreadable Result = "unreadable" // any other error from open
	ResultRejected   Result = "rejected"   // it opened, but is no library for this process
)

// Search is one file that the loader tried.
type Search struct {
	Name   string // of the request
	By     ObjectID
	Path   string
	Rule   Rule
	Owner  ObjectID // whose RPATH or RUNPATH it was
	Result Result
	Detail string   // the error, what a rejected file really is, or the flag that hid a missing one
	Passed []Passed // since the attempt before
	// Duration is the time since then, less waits for ldtui. It is zero in a trace of the first release.
	Duration time.Duration
}

// Passed is a step of the search at which the loader tried no file. It is inferred.
type Passed struct {
	Rule  Rule
	Owner ObjectID
	Why   string
}

func (p *Passed) fields(v visitor) {
	v.text("rule", (*string)(&p.Rule))
	number(v, "owner", asObject, &p.Owner)
	v.text("why", &p.Why)
}

func (d *Search) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	v.text("path", &d.Path)
	v.text("rule", (*string)(&d.Rule))
	number(v, "owner", asObject, &d.Owner)
	v.text("result", (*string)(&d.Result))
	v.text("detail", &d.Detail)
	list(v, "passed", &d.Passed, (*Passed).fields)
	number(v, "duration", asDuration, &d.Duration)
}

// Reuse is a request met by an object that was already loaded. It stands alone
// when the name matched, and ends a [Request] when the file did.
type Reuse struct {
	Name     string
	By       ObjectID
	Reason   Reason
	Object   ObjectID
	Inferred bool
}

func (d *Reuse) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	v.text("reason", (*string)(&d.Reason))
	number(v, "object", asObject, &d.Object)
	boolean(v, "inferred", &d.Inferred)
}

// Role is an object's part in its process.
type Role string

// The roles of an object.
const (
	RoleProgram Role = "program"
	RoleLoader  Role = "loader"
	RoleVDSO    Role = "vdso"
	RoleLibrary Role = "library"
)

// Load says that an object is mapped. The [Mmap] events before it already
// carry its ID.
type Load struct {
	Object     ObjectID
	Role       Role
	Path       string   // absolute, by the name that the loader opened
	Links      []string // where symbolic links lead from Path; the last is the real file
	LinkerName string   // the libNAME.so beside Path, if that leads to the same file
	Name       string   // of the request; empty for what the kernel mapped
	By         ObjectID
	Reason     Reason
	Found      bool // already there when ldtui attached

	Base       uint64 // the load bias
	Start, End uint64
	Namespace  int
	Segments   []Segment
	RelroStart uint64
	RelroEnd   uint64

	BuildID  string // hex
	FileSize uint64
	Soname   string
	Needed   []string
	Filtees  []string // loaded to stand in for its definitions: DT_FILTER and DT_AUXILIARY
	RPath    string   // as in the file
	RunPath  string
	Flags    []string // DT_FLAGS and DT_FLAGS_1 without prefix: "BIND_NOW", "NODELETE"
	TLSSize  uint64
	Defines  []string // symbol versions
	Requires []VersionNeed

	// These leave out waits for ldtui. They are zero in a trace of the first release.
	SearchTime, MapTime time.Duration
}

func (l *Load) fields(v visitor) {
	number(v, "object", asObject, &l.Object)
	v.text("role", (*string)(&l.Role))
	v.text("path", &l.Path)
	list(v, "links", &l.Links, textItem)
	v.text("name", &l.Name)
	number(v, "by", asObject, &l.By)
	v.text("reason", (*string)(&l.Reason))
	boolean(v, "found", &l.Found)
	number(v, "base", asAddress, &l.Base)
	number(v, "start", asAddress, &l.Start)
	number(v, "end", asAddress, &l.End)
	number(v, "namespace", asSigned, &l.Namespace)
	list(v, "segments", &l.Segments, (*Segment).fields)
	number(v, "relro_start", asAddress, &l.RelroStart)
	number(v, "relro_end", asAddress, &l.RelroEnd)
	v.text("build_id", &l.BuildID)
	number(v, "file_size", asUnsigned, &l.FileSize)
	v.text("soname", &l.Soname)
	list(v, "needed", &l.Needed, textItem)
	v.text("rpath", &l.RPath)
	v.text("runpath", &l.RunPath)
	list(v, "flags", &l.Flags, textItem)
	number(v, "tls_size", asUnsigned, &l.TLSSize)
	list(v, "defines", &l.Defines, textItem)
	list(v, "requires", &l.Requires, (*VersionNeed).fields)
	v.text("linker_name", &l.LinkerName)
	list(v, "filtees", &l.Filtees, textItem)
	number(v, "search_time", asDuration, &l.SearchTime)
	number(v, "map_time", asDuration, &l.MapTime)
}

// RealPath is the file itself, behind any symbolic links.
func (l *Load) RealPath() string {
	if len(l.Links) > 0 {
		return l.Links[len(l.Links)-1]
	}
	return l.Path
}

// Segment is one PT_LOAD, at its address in the process.
type Segment struct {
	Addr, Size       uint64
	Offset, FileSize uint64
	Prot             Prot
	Sections         []string // empty without section headers
}

func (d *Segment) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "offset", asUnsigned, &d.Offset)
	number(v, "file_size", asUnsigned, &d.FileSize)
	number(v, "prot", asProt, &d.Prot)
	list(v, "sections", &d.Sections, textItem)
}

// VersionNeed lists the symbol versions that an object requires of a library.
type VersionNeed struct {
	Library  string
	Versions []string
}

func (d *VersionNeed) fields(v visitor) {
	v.text("library", &d.Library)
	list(v, "versions", &d.Versions, textItem)
}

// Unload follows the [Munmap] that removed an object.
type Unload struct {
	Object ObjectID
}

func (d *Unload) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
}

// Scope is an object's search list, when it is made and whenever it changes.
// The program's is the global scope.
type Scope struct {
	Owner    ObjectID
	Members  []ObjectID // in look-up order
	Inferred bool
}

func (d *Scope) fields(v visitor) {
	number(v, "owner", asObject, &d.Owner)
	list(v, "members", &d.Members, objectItem)
	boolean(v, "inferred", &d.Inferred)
}
