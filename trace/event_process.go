package trace

import (
	"path"
	"time"
)

// Exec begins a new program in a process. It is the first event of a trace.
type Exec struct {
	Path    string   // the ELF file that the kernel ran
	Script  string   // the #! file that led to Path, if any
	Dir     string   // the working directory
	Machine string   // "x86-64", "i386" or "aarch64"
	Env     []string // KEY=VALUE, only the variables that a loader reads
	Args    []string // only with --keep-args
	Secure  bool     // AT_SECURE: the loader ignores most of Env
	Found   bool     // the program was already running when ldtui attached
	// Options are those of a loader that is run as a command, as far as they steer its searches.
	Options []string
}

func (d *Exec) fields(v visitor) {
	v.text("path", &d.Path)
	v.text("script", &d.Script)
	v.text("dir", &d.Dir)
	v.text("machine", &d.Machine)
	list(v, "env", &d.Env, textItem)
	list(v, "args", &d.Args, textItem)
	boolean(v, "secure", &d.Secure)
	boolean(v, "found", &d.Found)
	list(v, "options", &d.Options, textItem)
}

// Abs resolves a path against the folder that the program started in.
func (d *Exec) Abs(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(d.Dir, name)
}

// Flavor is a family of loaders.
type Flavor string

// The loaders that ldtui tells apart.
const (
	Glibc   Flavor = "glibc"
	Musl    Flavor = "musl"
	Static  Flavor = "static" // no loader
	Unknown Flavor = "unknown"
)

// Loader follows the objects that the kernel mapped, and says what will load
// the rest.
type Loader struct {
	Flavor      Flavor
	Version     string   // such as "2.36"; empty when the file does not say
	Object      ObjectID // zero for Static
	Hooks       string   // "probes", "traps" or "none"
	DefaultDirs []string // the folders that it searches last
}

func (d *Loader) fields(v visitor) {
	v.text("flavor", (*string)(&d.Flavor))
	v.text("version", &d.Version)
	number(v, "object", asObject, &d.Object)
	v.text("hooks", &d.Hooks)
	list(v, "default_dirs", &d.DefaultDirs, textItem)
}

// ExecFailed is an exec that returned. It is the first event of a trace whose
// program could not start.
type ExecFailed struct {
	Path  string
	Errno string // such as "ENOENT"
}

func (d *ExecFailed) fields(v visitor) {
	v.text("path", &d.Path)
	v.text("errno", &d.Errno)
}

// Fork is reported by the parent, before any event of the child.
type Fork struct {
	Child int
	// SharesMemory is set for vfork: until the child execs or exits, what it
	// loads and binds is its parent's too.
	SharesMemory bool
}

func (d *Fork) fields(v visitor) {
	number(v, "child", asSigned, &d.Child)
	boolean(v, "shares_memory", &d.SharesMemory)
}

// Main is the entry to the program's main function.
type Main struct {
	At   Location
	Held time.Duration // how long the process has waited for ldtui so far
}

func (d *Main) fields(v visitor) {
	v.location("at", &d.At)
	number(v, "held", asDuration, &d.Held)
}

// Exit ends a process.
type Exit struct {
	Status int           // as a shell reports it: 128+n for signal n
	Signal string        // such as "SIGSEGV"; empty for a normal exit
	Held   time.Duration // how long the process waited for ldtui in all

	// Named and Omitted are the names of the last failed dl* calls after which a process that
	// failed wrote to standard error: those that it wrote there, and the rest.
	Named, Omitted []string
	// Searched says that a static program failed, and that its memory was searched for Residue:
	// part of the error of a dlopen, or the path of a library that one mapped.
	Searched bool
	Residue  []string
}

func (d *Exit) fields(v visitor) {
	number(v, "status", asSigned, &d.Status)
	v.text("signal", &d.Signal)
	number(v, "held", asDuration, &d.Held)
	list(v, "named", &d.Named, textItem)
	list(v, "omitted", &d.Omitted, textItem)
	boolean(v, "searched", &d.Searched)
	list(v, "residue", &d.Residue, textItem)
}

// Crash is a fault or an abort that ends the process, seen before its Exit.
type Crash struct {
	Signal string
	PC     Location
	Fault  Location // the address that the kernel blames; zero for an abort
	// Callers repeats the first return addresses of Stack. In a crash without one they
	// are guesses, with stale ones among them. [Crash.Frames] serves for both.
	Callers []Location
	// Overflow is a fault at the stack pointer, from which a full stack is inferred.
	Overflow bool
	Stack    Stack
	Relro    bool   // it wrote to memory that RELRO had made read-only
	Slot     string // the symbol whose slot that was, if any
}

func (d *Crash) fields(v visitor) {
	v.text("signal", &d.Signal)
	v.location("pc", &d.PC)
	v.location("fault", &d.Fault)
	list(v, "callers", &d.Callers, locationItem)
	boolean(v, "overflow", &d.Overflow)
	d.Stack.fields(v)
	boolean(v, "relro", &d.Relro)
	v.text("slot_symbol", &d.Slot)
}

// Unfinished is an initializer, finalizer or dl* call that the thread was
// still in when a signal ended the run. A thread's innermost comes first.
type Unfinished struct {
	Call    string   // "init", "fini", or a function such as "dlopen"
	Name    string   // the routine, or the call's library or symbol
	Object  ObjectID // the routine's owner, or the caller
	Elapsed time.Duration
	Stack   Stack // the thread's, when the run ended
}

func (d *Unfinished) fields(v visitor) {
	v.text("call", &d.Call)
	v.text("name", &d.Name)
	number(v, "object", asObject, &d.Object)
	number(v, "elapsed", asDuration, &d.Elapsed)
	d.Stack.fields(v)
}

// Detach ends the events of a process that runs on untraced.
type Detach struct {
	Reason string // a clause, such as "it outlived the program"
	Early  bool   // it was let go while the run went on
}

func (d *Detach) fields(v visitor) {
	v.text("reason", &d.Reason)
	boolean(v, "early", &d.Early)
}

// Gap says what ldtui cannot see in this process.
type Gap struct {
	What string // a noun phrase, such as "lazy bindings"
	Why  string // a clause
}

func (d *Gap) fields(v visitor) {
	v.text("what", &d.What)
	v.text("why", &d.Why)
}

// Output is what the program wrote. It is kept only with --keep-output.
type Output struct {
	FD   int // 1 or 2; 1 for a terminal
	Text string
}

func (d *Output) fields(v visitor) {
	number(v, "fd", asSigned, &d.FD)
	v.text("text", &d.Text)
}

// StepRole is the part that an instruction plays in a call through a slot.
type StepRole string

// The stages of a call through the PLT, in order. Other instructions have none.
const (
	StepStub     StepRole = "stub"     // in the PLT entry, before its jump
	StepGOTJump  StepRole = "got-jump" // the jump or call that reads the slot
	StepPush     StepRole = "push"     // the unbound path, which names the slot
	StepPLT0     StepRole = "plt0"     // the header that enters the resolver
	StepResolver StepRole = "resolver" // in the loader
	StepTarget   StepRole = "target"   // the function's first instruction
)

// Step is a thread stopped before one instruction.
type Step struct {
	At     Location
	Code   string // the program's own bytes, never a hook's
	Text   string // their disassembly
	Role   StepRole
	Slot   uint64   // the slot being called through, when Role is set
	Caller Location // where that call returns to
	// Pushed is what the PLT has put on the stack for the resolver, the latest first.
	// It is set up to the resolver's first instruction.
	Pushed []uint64
}

func (d *Step) fields(v visitor) {
	v.location("at", &d.At)
	v.text("code", &d.Code)
	v.text("text", &d.Text)
	v.text("role", (*string)(&d.Role))
	number(v, "slot", asAddress, &d.Slot)
	v.location("caller", &d.Caller)
	list(v, "pushed", &d.Pushed, func(word *uint64, v visitor) { number(v, "", asAddress, word) })
}
