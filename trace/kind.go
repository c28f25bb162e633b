package trace

// Kind identifies an event's type. Its value is stored in files.
type Kind uint8

// The kinds of event. The list is append-only.
const (
	KindExec Kind = iota + 1
	KindLoader
	KindExecFailed
	KindFork
	KindMain
	KindExit
	KindCrash
	KindUnfinished
	KindDetach
	KindGap
	KindOutput
	KindStep
	KindRequest
	KindSearch
	KindReuse
	KindLoad
	KindUnload
	KindScope
	KindMmap
	KindMprotect
	KindMunmap
	KindPages
	KindRelocate
	KindBind
	KindInit
	KindFini
	KindRoutine
	KindReturn
	KindEnter
	KindDlopen
	KindDlsym
	KindDlclose
	KindDlerror
	KindMessage
	KindThreadDestructor
)

var kindNames = [...]string{
	KindExec:             "exec",
	KindLoader:           "loader",
	KindExecFailed:       "exec_failed",
	KindFork:             "fork",
	KindMain:             "main",
	KindExit:             "exit",
	KindCrash:            "crash",
	KindUnfinished:       "unfinished",
	KindDetach:           "detach",
	KindGap:              "gap",
	KindOutput:           "output",
	KindStep:             "step",
	KindRequest:          "request",
	KindSearch:           "search",
	KindReuse:            "reuse",
	KindLoad:             "load",
	KindUnload:           "unload",
	KindScope:            "scope",
	KindMmap:             "mmap",
	KindMprotect:         "mprotect",
	KindMunmap:           "munmap",
	KindPages:            "pages",
	KindRelocate:         "relocate",
	KindBind:             "bind",
	KindInit:             "init",
	KindFini:             "fini",
	KindRoutine:          "routine",
	KindReturn:           "return",
	KindEnter:            "enter",
	KindDlopen:           "dlopen",
	KindDlsym:            "dlsym",
	KindDlclose:          "dlclose",
	KindDlerror:          "dlerror",
	KindMessage:          "message",
	KindThreadDestructor: "thread_destructor",
}

// String gives the kind's name in JSON.
func (k Kind) String() string { return kindNames[k] }

func (*Exec) Kind() Kind             { return KindExec }
func (*Loader) Kind() Kind           { return KindLoader }
func (*ExecFailed) Kind() Kind       { return KindExecFailed }
func (*Fork) Kind() Kind             { return KindFork }
func (*Main) Kind() Kind             { return KindMain }
func (*Exit) Kind() Kind             { return KindExit }
func (*Crash) Kind() Kind            { return KindCrash }
func (*Unfinished) Kind() Kind       { return KindUnfinished }
func (*Detach) Kind() Kind           { return KindDetach }
func (*Gap) Kind() Kind              { return KindGap }
func (*Output) Kind() Kind           { return KindOutput }
func (*Step) Kind() Kind             { return KindStep }
func (*Request) Kind() Kind          { return KindRequest }
func (*Search) Kind() Kind           { return KindSearch }
func (*Reuse) Kind() Kind            { return KindReuse }
func (*Load) Kind() Kind             { return KindLoad }
func (*Unload) Kind() Kind           { return KindUnload }
func (*Scope) Kind() Kind            { return KindScope }
func (*Mmap) Kind() Kind             { return KindMmap }
func (*Mprotect) Kind() Kind         { return KindMprotect }
func (*Munmap) Kind() Kind           { return KindMunmap }
func (*Pages) Kind() Kind            { return KindPages }
func (*Relocate) Kind() Kind         { return KindRelocate }
func (*Bind) Kind() Kind             { return KindBind }
func (*Init) Kind() Kind             { return KindInit }
func (*Fini) Kind() Kind             { return KindFini }
func (*Routine) Kind() Kind          { return KindRoutine }
func (*Return) Kind() Kind           { return KindReturn }
func (*Enter) Kind() Kind            { return KindEnter }
func (*Dlopen) Kind() Kind           { return KindDlopen }
func (*Dlsym) Kind() Kind            { return KindDlsym }
func (*Dlclose) Kind() Kind          { return KindDlclose }
func (*Dlerror) Kind() Kind          { return KindDlerror }
func (*Message) Kind() Kind          { return KindMessage }
func (*ThreadDestructor) Kind() Kind { return KindThreadDestructor }
