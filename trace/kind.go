package trace

// Kind identifies an event's type. Its value is stored in files.
type Kind uint8

// The kinds of event. The list is append-only.
const (
	KindUnrecognized Kind = iota
	KindExec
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
	KindDuplicates
	KindRival
	KindUnmet
	KindBadFile
	KindUndefined
	KindInterpreter
	KindUnused
)

var kinds = [...]struct {
	name  string
	blank func() Data
}{
	KindUnrecognized:     {"unrecognized", func() Data { return new(Unrecognized) }},
	KindExec:             {"exec", func() Data { return new(Exec) }},
	KindLoader:           {"loader", func() Data { return new(Loader) }},
	KindExecFailed:       {"exec_failed", func() Data { return new(ExecFailed) }},
	KindFork:             {"fork", func() Data { return new(Fork) }},
	KindMain:             {"main", func() Data { return new(Main) }},
	KindExit:             {"exit", func() Data { return new(Exit) }},
	KindCrash:            {"crash", func() Data { return new(Crash) }},
	KindUnfinished:       {"unfinished", func() Data { return new(Unfinished) }},
	KindDetach:           {"detach", func() Data { return new(Detach) }},
	KindGap:              {"gap", func() Data { return new(Gap) }},
	KindOutput:           {"output", func() Data { return new(Output) }},
	KindStep:             {"step", func() Data { return new(Step) }},
	KindRequest:          {"request", func() Data { return new(Request) }},
	KindSearch:           {"search", func() Data { return new(Search) }},
	KindReuse:            {"reuse", func() Data { return new(Reuse) }},
	KindLoad:             {"load", func() Data { return new(Load) }},
	KindUnload:           {"unload", func() Data { return new(Unload) }},
	KindScope:            {"scope", func() Data { return new(Scope) }},
	KindMmap:             {"mmap", func() Data { return new(Mmap) }},
	KindMprotect:         {"mprotect", func() Data { return new(Mprotect) }},
	KindMunmap:           {"munmap", func() Data { return new(Munmap) }},
	KindPages:            {"pages", func() Data { return new(Pages) }},
	KindRelocate:         {"relocate", func() Data { return new(Relocate) }},
	KindBind:             {"bind", func() Data { return new(Bind) }},
	KindInit:             {"init", func() Data { return new(Init) }},
	KindFini:             {"fini", func() Data { return new(Fini) }},
	KindRoutine:          {"routine", func() Data { return new(Routine) }},
	KindReturn:           {"return", func() Data { return new(Return) }},
	KindEnter:            {"enter", func() Data { return new(Enter) }},
	KindDlopen:           {"dlopen", func() Data { return new(Dlopen) }},
	KindDlsym:            {"dlsym", func() Data { return new(Dlsym) }},
	KindDlclose:          {"dlclose", func() Data { return new(Dlclose) }},
	KindDlerror:          {"dlerror", func() Data { return new(Dlerror) }},
	KindMessage:          {"message", func() Data { return new(Message) }},
	KindThreadDestructor: {"thread_destructor", func() Data { return new(ThreadDestructor) }},
	KindDuplicates:       {"duplicates", func() Data { return new(Duplicates) }},
	KindRival:            {"rival", func() Data { return new(Rival) }},
	KindUnmet:            {"unmet", func() Data { return new(Unmet) }},
	KindBadFile:          {"bad_file", func() Data { return new(BadFile) }},
	KindUndefined:        {"undefined", func() Data { return new(Undefined) }},
	KindInterpreter:      {"interpreter", func() Data { return new(Interpreter) }},
	KindUnused:           {"unused", func() Data { return new(Unused) }},
}

// String gives the kind's name in JSON.
func (k Kind) String() string { return kinds[k].name }

// New gives empty data of this kind.
func (k Kind) New() Data { return kinds[k].blank() }

// Kinds gives every kind, in order.
func Kinds() []Kind {
	all := make([]Kind, len(kinds))
	for k := range all {
		all[k] = Kind(k)
	}
	return all
}

//revive:disable:exported The methods below only make each struct a Data.

func (*Unrecognized) Kind() Kind     { return KindUnrecognized }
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
func (*Duplicates) Kind() Kind       { return KindDuplicates }
func (*Rival) Kind() Kind            { return KindRival }
func (*Unmet) Kind() Kind            { return KindUnmet }
func (*BadFile) Kind() Kind          { return KindBadFile }
func (*Undefined) Kind() Kind        { return KindUndefined }
func (*Interpreter) Kind() Kind      { return KindInterpreter }
func (*Unused) Kind() Kind           { return KindUnused }
