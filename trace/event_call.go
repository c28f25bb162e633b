package trace

import "time"

// Init precedes the first initializer of an object.
type Init struct {
	Object ObjectID
}

func (d *Init) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
}

// Fini precedes the first finalizer of an object.
type Fini struct {
	Object ObjectID
}

func (d *Fini) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
}

// Routine is the entry to one initializer or finalizer.
type Routine struct {
	Object ObjectID
	Fini   bool
	Source string // "DT_INIT", "DT_FINI", or such as "init_array[1]"
	At     Location
	Open   bool // this loader hides the return, so no Return follows
}

func (d *Routine) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	boolean(v, "fini", &d.Fini)
	v.text("source", &d.Source)
	v.location("at", &d.At)
	boolean(v, "open", &d.Open)
}

// Return ends the thread's innermost [Routine].
type Return struct {
	Object   ObjectID
	Fini     bool
	At       Location // the routine's
	Duration time.Duration
}

func (d *Return) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	boolean(v, "fini", &d.Fini)
	v.location("at", &d.At)
	number(v, "duration", asDuration, &d.Duration)
}

// Enter is the entry to dlopen, dlmopen or dlclose. The thread's events up to
// the matching [Dlopen] or [Dlclose] happened inside it.
type Enter struct {
	Func   string
	Name   string
	Flags  OpenFlags
	Object ObjectID // what dlclose was given
	Caller Location
	Stack  Stack
}

func (d *Enter) fields(v visitor) {
	v.text("func", &d.Func)
	v.text("name", &d.Name)
	number(v, "flags", asOpenFlags, &d.Flags)
	number(v, "object", asObject, &d.Object)
	v.location("caller", &d.Caller)
	d.Stack.fields(v)
}

// OpenFlags is the mode argument of dlopen.
type OpenFlags uint32

// The RTLD_* flags, which glibc and musl share.
const (
	OpenLazy     OpenFlags = 0x1
	OpenNow      OpenFlags = 0x2
	OpenNoLoad   OpenFlags = 0x4
	OpenDeepBind OpenFlags = 0x8
	OpenGlobal   OpenFlags = 0x100
	OpenNoDelete OpenFlags = 0x1000
)

// InternalOpen is the Func of a load that libc makes by itself, for NSS, gconv
// or unwinding.
const InternalOpen = "__libc_dlopen"

// Dlopen is the return from dlopen, dlmopen or [InternalOpen].
type Dlopen struct {
	Func      string
	Name      string    // empty for the program itself
	Flags     OpenFlags // as the program gave them
	MadeLazy  bool      // --bind lazy replaced RTLD_NOW
	Namespace int       // what dlmopen was given; -1 asks for a new one
	Caller    Location
	Handle    uint64
	Object    ObjectID // zero on failure, and when RTLD_NOLOAD finds nothing
	OpenCount int      // -1 when the loader hides it
	Error     string   // empty on success
	Duration  time.Duration
	Stack     Stack

	// LibraryPath is the program's LD_LIBRARY_PATH at a failure, if it has changed that since its start.
	LibraryPath string
	// Path is where a relative Name leads now, if it was met by a loaded library and so never opened.
	Path string
}

func (d *Dlopen) fields(v visitor) {
	v.text("func", &d.Func)
	v.text("name", &d.Name)
	number(v, "flags", asOpenFlags, &d.Flags)
	boolean(v, "made_lazy", &d.MadeLazy)
	number(v, "namespace", asSigned, &d.Namespace)
	v.location("caller", &d.Caller)
	number(v, "handle", asAddress, &d.Handle)
	number(v, "object", asObject, &d.Object)
	number(v, "open_count", asSigned, &d.OpenCount)
	v.text("error", &d.Error)
	number(v, "duration", asDuration, &d.Duration)
	d.Stack.fields(v)
	v.text("library_path", &d.LibraryPath)
	v.text("path", &d.Path)
}

// Dlsym is the return from dlsym or dlvsym.
type Dlsym struct {
	Symbol   string
	Version  string   // given to dlvsym
	Pseudo   string   // "RTLD_DEFAULT" or "RTLD_NEXT", when that was the handle
	Object   ObjectID // the handle's, otherwise
	Caller   Location
	Value    uint64 // zero is a failure only when Error is set
	Provider ObjectID
	Error    string
	Duration time.Duration
	Stack    Stack // only when Error is set
}

func (d *Dlsym) fields(v visitor) {
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	v.text("pseudo", &d.Pseudo)
	number(v, "object", asObject, &d.Object)
	v.location("caller", &d.Caller)
	number(v, "value", asAddress, &d.Value)
	number(v, "provider", asObject, &d.Provider)
	v.text("error", &d.Error)
	number(v, "duration", asDuration, &d.Duration)
	d.Stack.fields(v)
}

// Dlclose is the return from dlclose.
type Dlclose struct {
	Object    ObjectID
	Name      string // the object's path
	Caller    Location
	OpenCount int // -1 when the loader hides it
	Unloaded  bool
	Error     string
	Duration  time.Duration
	Stack     Stack
}

func (d *Dlclose) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	v.text("name", &d.Name)
	v.location("caller", &d.Caller)
	number(v, "open_count", asSigned, &d.OpenCount)
	boolean(v, "unloaded", &d.Unloaded)
	v.text("error", &d.Error)
	number(v, "duration", asDuration, &d.Duration)
	d.Stack.fields(v)
}

// Dlerror is the return from dlerror.
type Dlerror struct {
	Caller  Location
	Message string // empty for NULL
}

func (d *Dlerror) fields(v visitor) {
	v.location("caller", &d.Caller)
	v.text("message", &d.Message)
}

// Message is a warning or a fatal error that the loader printed.
type Message struct {
	Text string // without the program's name before it or the newline after
}

func (d *Message) fields(v visitor) {
	v.text("text", &d.Text)
}

// ThreadDestructor is an object's first registration of a thread_local
// destructor in a thread. It pins the object until the thread ends.
type ThreadDestructor struct {
	Object ObjectID
	At     Location
}

func (d *ThreadDestructor) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	v.location("at", &d.At)
}
