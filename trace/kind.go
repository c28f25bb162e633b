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
	KindInstallation
	KindLiteral
	KindTwins
	KindReplaced
	KindWalk
	KindStale
	KindWrite
	KindOverride
)

var kinds = [...]kindInfo{
	KindUnrecognized:     kind[Unrecognized]("unrecognized"),
	KindExec:             kind[Exec]("exec"),
	KindLoader:           kind[Loader]("loader"),
	KindExecFailed:       kind[ExecFailed]("exec_failed"),
	KindFork:             kind[Fork]("fork"),
	KindMain:             kind[Main]("main"),
	KindExit:             kind[Exit]("exit"),
	KindCrash:            kind[Crash]("crash"),
	KindUnfinished:       kind[Unfinished]("unfinished"),
	KindDetach:           kind[Detach]("detach"),
	KindGap:              kind[Gap]("gap"),
	KindOutput:           kind[Output]("output"),
	KindStep:             kind[Step]("step"),
	KindRequest:          kind[Request]("request"),
	KindSearch:           kind[Search]("search"),
	KindReuse:            kind[Reuse]("reuse"),
	KindLoad:             kind[Load]("load"),
	KindUnload:           kind[Unload]("unload"),
	KindScope:            kind[Scope]("scope"),
	KindMmap:             kind[Mmap]("mmap"),
	KindMprotect:         kind[Mprotect]("mprotect"),
	KindMunmap:           kind[Munmap]("munmap"),
	KindPages:            kind[Pages]("pages"),
	KindRelocate:         kind[Relocate]("relocate"),
	KindBind:             kind[Bind]("bind"),
	KindInit:             kind[Init]("init"),
	KindFini:             kind[Fini]("fini"),
	KindRoutine:          kind[Routine]("routine"),
	KindReturn:           kind[Return]("return"),
	KindEnter:            kind[Enter]("enter"),
	KindDlopen:           kind[Dlopen]("dlopen"),
	KindDlsym:            kind[Dlsym]("dlsym"),
	KindDlclose:          kind[Dlclose]("dlclose"),
	KindDlerror:          kind[Dlerror]("dlerror"),
	KindMessage:          kind[Message]("message"),
	KindThreadDestructor: kind[ThreadDestructor]("thread_destructor"),
	KindDuplicates:       evidence[Duplicates]("duplicates"),
	KindRival:            evidence[Rival]("rival"),
	KindUnmet:            evidence[Unmet]("unmet"),
	KindBadFile:          evidence[BadFile]("bad_file"),
	KindUndefined:        evidence[Undefined]("undefined"),
	KindInterpreter:      evidence[Interpreter]("interpreter"),
	KindUnused:           evidence[Unused]("unused"),
	KindInstallation:     evidence[Installation]("installation"),
	KindLiteral:          evidence[Literal]("literal"),
	KindTwins:            evidence[Twins]("twins"),
	KindReplaced:         evidence[Replaced]("replaced"),
	KindWalk:             evidence[Walk]("walk"),
	KindStale:            kind[Stale]("stale"),
	KindWrite:            kind[Write]("write"),
	KindOverride:         kind[Override]("override"),
}

type kindInfo struct {
	name     string // in JSON
	blank    func() Data
	evidence bool
}

// pointerTo is the Data whose struct is T.
type pointerTo[T any] interface {
	*T
	Data
}

func kind[T any, P pointerTo[T]](name string) kindInfo {
	return kindInfo{name: name, blank: func() Data { return P(new(T)) }}
}

func evidence[T any, P pointerTo[T]](name string) kindInfo {
	info := kind[T, P](name)
	info.evidence = true
	return info
}

// IsEvidence reports whether an event is a fact read from the disk.
func IsEvidence(data Data) bool { return kinds[data.Kind()].evidence }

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
func (*Installation) Kind() Kind     { return KindInstallation }
func (*Literal) Kind() Kind          { return KindLiteral }
func (*Twins) Kind() Kind            { return KindTwins }
func (*Replaced) Kind() Kind         { return KindReplaced }
func (*Walk) Kind() Kind             { return KindWalk }
func (*Stale) Kind() Kind            { return KindStale }
func (*Write) Kind() Kind            { return KindWrite }
func (*Override) Kind() Kind         { return KindOverride }
