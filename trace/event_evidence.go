package trace

// The events in this file are evidence: facts read from the disk while
// recording, so that a trace explains itself when the files are gone. Each
// follows the event that called for it.

// Duplicates lists symbols that an object exports and that another object of
// its process exports too. It follows the [Load] that brought the two together,
// so one object can have several.
type Duplicates struct {
	Object  ObjectID
	Symbols []Definition
}

func (d *Duplicates) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	list(v, "symbols", &d.Symbols, (*Definition).fields)
}

// Definition is one exported symbol.
type Definition struct {
	Symbol  string
	Version string
	Size    uint64
	Data    bool // a variable, not a function
	Weak    bool // weak or GNU_UNIQUE: written to be merged, as C++ inline code is
	Hidden  bool // not the default version of its name

	// A reference to Version gets it. These say which others do, by the loader's rules.
	ForUnversioned, ForAnyVersion, ForDlsym bool

	// These are known only where the user's own file is one of those that define it.
	Digest      uint32 // of its contents, less addresses; zero unless another definition has its size
	Constant    bool   // a variable that is not written after relocation
	Unoptimized bool   // a function that starts as it does without optimization
	UsesGOT     bool   // a function that loads an address, which its source compiled for a program would not
}

func (d *Definition) fields(v visitor) {
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	number(v, "size", asUnsigned, &d.Size)
	boolean(v, "data", &d.Data)
	boolean(v, "weak", &d.Weak)
	boolean(v, "hidden", &d.Hidden)
	boolean(v, "for_unversioned", &d.ForUnversioned)
	boolean(v, "for_any_version", &d.ForAnyVersion)
	boolean(v, "for_dlsym", &d.ForDlsym)
	number(v, "digest", asUnsigned, &d.Digest)
	boolean(v, "constant", &d.Constant)
	boolean(v, "unoptimized", &d.Unoptimized)
	boolean(v, "uses_got", &d.UsesGOT)
}

// Rival is another file that could have met the request which Object met.
type Rival struct {
	Name    string // of the request
	By      ObjectID
	Object  ObjectID
	Reused  bool // Object was already loaded, so there was no search
	Place   Place
	Same    bool // it is the same build as Object
	BuildID string
	Defines []string // symbol versions
}

func (d *Rival) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	number(v, "object", asObject, &d.Object)
	d.Place.fields(v)
	boolean(v, "same", &d.Same)
	v.text("build_id", &d.BuildID)
	list(v, "defines", &d.Defines, textItem)
	boolean(v, "reused", &d.Reused)
}

// Place is a file, and how a search could reach it.
type Place struct {
	Path     string
	Searched bool     // its folder is on the request's search path
	Rule     Rule     // the list that names its folder, if one does
	Owner    ObjectID // whose RPATH or RUNPATH that is
}

// A Place is spelled out inside other records, so a field added here would renumber theirs.
func (d *Place) fields(v visitor) {
	v.text("path", &d.Path)
	boolean(v, "searched", &d.Searched)
	v.text("rule", (*string)(&d.Rule))
	number(v, "owner", asObject, &d.Owner)
}

// Unmet is a request that no file met, with the files that came close.
type Unmet struct {
	Name     string
	By       ObjectID
	Inferred bool // the loader gave up before it came to this request
	Near     []NearMiss
}

func (d *Unmet) fields(v visitor) {
	v.text("name", &d.Name)
	number(v, "by", asObject, &d.By)
	boolean(v, "inferred", &d.Inferred)
	list(v, "near", &d.Near, (*NearMiss).fields)
}

// Likeness is how a file's name relates to the one asked for.
type Likeness string

// The likenesses, closest first.
const (
	Unsplit       Likeness = "unsplit" // an LD_PRELOAD path that was split at a space or a colon
	SameName      Likeness = "same-name"
	DanglingLink  Likeness = "dangling-link"
	OtherName     Likeness = "other-name"    // one of linker name, soname and real name for another
	OtherVersion  Likeness = "other-version" // another major version
	OtherSpelling Likeness = "other-spelling"
)

// NearMiss is a file that a request may have meant.
type NearMiss struct {
	Place    Place
	Likeness Likeness
	Target   string // of a dangling link
}

func (d *NearMiss) fields(v visitor) {
	d.Place.fields(v)
	v.text("likeness", (*string)(&d.Likeness))
	v.text("target", &d.Target)
}

// Flaw is why a file cannot be loaded or run.
type Flaw string

// The flaws of a file.
const (
	FlawMachine   Flaw = "machine" // another architecture or class
	FlawScript    Flaw = "linker-script"
	FlawText      Flaw = "text"
	FlawTruncated Flaw = "truncated"
	FlawFormat    Flaw = "format" // any other kind of file
	FlawForbidden Flaw = "forbidden"
)

// BadFile is a file that was tried and cannot work.
type BadFile struct {
	Path   string
	Flaw   Flaw
	Detail string // completes "it is …"
}

func (d *BadFile) fields(v visitor) {
	v.text("path", &d.Path)
	v.text("flaw", (*string)(&d.Flaw))
	v.text("detail", &d.Detail)
}

// Undefined lists the symbols that an object needs and its scope lacks. The
// loader names only the first. For a failed dlsym it holds that one symbol, and
// Object is the caller.
type Undefined struct {
	Object  ObjectID
	Dlsym   bool
	Symbols []Missing
	More    int // symbols left out of a long list
}

func (d *Undefined) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	boolean(v, "dlsym", &d.Dlsym)
	list(v, "symbols", &d.Symbols, (*Missing).fields)
	number(v, "more", asSigned, &d.More)
}

// Missing is a symbol that a look-up cannot find.
type Missing struct {
	Symbol  string
	Version string
	Leads   []Lead // likeliest first
}

func (d *Missing) fields(v visitor) {
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	list(v, "leads", &d.Leads, (*Lead).fields)
}

// Cause is why a definition does not meet a reference.
type Cause string

// The causes of an undefined symbol, likeliest first.
const (
	CauseOutOfScope   Cause = "out-of-scope"  // exported by an object that the look-up does not reach
	CauseUnexported   Cause = "unexported"    // global, but not in the dynamic symbol table
	CauseHidden       Cause = "hidden"        // static, hidden, or made local by a version script
	CauseOtherCopy    Cause = "other-copy"    // exported by another copy of a loaded library
	CauseMangled      Cause = "mangled"       // a C name on one side, a C++ name on the other
	CauseStringABI    Cause = "string-abi"    // another std::string
	CauseVersion      Cause = "version"       // exported under another symbol version
	CauseUnlinked     Cause = "unlinked"      // exported by a library that is not loaded
	CauseOtherRelease Cause = "other-release" // exported by another release of Object, which is loaded
	CauseSignature    Cause = "signature"     // a C++ function with other parameters
	CauseSpelling     Cause = "spelling"      // a similar name
	CauseSibling      Cause = "sibling"       // the object has the rest of its family
)

// Lead is a definition that a missing symbol may have meant.
type Lead struct {
	Cause   Cause
	Path    string
	Object  ObjectID // Path's, when it is loaded; for CauseOtherCopy, the copy that is
	Symbol  string   // as Path defines it
	Version string
}

func (d *Lead) fields(v visitor) {
	v.text("cause", (*string)(&d.Cause))
	v.text("path", &d.Path)
	number(v, "object", asObject, &d.Object)
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
}

// Interpreter is the interpreter that a failed exec could not start.
type Interpreter struct {
	File    string // the program or script that names it
	Path    string // as File spells it
	Script  bool   // named by a #! line, not by PT_INTERP
	ViaEnv  bool   // the line runs env, which looked for Path in PATH
	Machine string // File's, when it is ELF
	Similar string // an interpreter that does exist, if one is close
	Target  string // of Path, when that is a dangling link
}

func (d *Interpreter) fields(v visitor) {
	v.text("file", &d.File)
	v.text("path", &d.Path)
	boolean(v, "script", &d.Script)
	boolean(v, "via_env", &d.ViaEnv)
	v.text("machine", &d.Machine)
	v.text("similar", &d.Similar)
	v.text("target", &d.Target)
}

// Unused lists the libraries in an object's DT_NEEDED that define none of the
// symbols it refers to. A trace has it once for a file, and not for the system's
// libraries that others need.
type Unused struct {
	Object    ObjectID
	Libraries []ObjectID
}

func (d *Unused) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	list(v, "libraries", &d.Libraries, objectItem)
}
