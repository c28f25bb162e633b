// Package explain draws answers from a trace: what went wrong, and why a
// library or a symbol ended up as it did.
//
// Its sentences hold names from the trace as they are, so they must be made
// safe before they are printed.
package explain

// Kind is a family of faults. Its value is its id in JSON.
type Kind string

// The kinds of finding.
const (
	LibraryNotFound    Kind = "library-not-found"
	WrongELF           Kind = "wrong-elf"
	VersionNotFound    Kind = "version-not-found"
	UndefinedSymbol    Kind = "undefined-symbol"
	SymbolCollision    Kind = "symbol-collision"
	ShadowedLibrary    Kind = "shadowed-library"
	NotUnloaded        Kind = "not-unloaded"
	UseAfterUnload     Kind = "use-after-unload"
	StaticTLS          Kind = "static-tls"
	MissingInterpreter Kind = "missing-interpreter"
	InitializerCrash   Kind = "initializer-crash"
	PreloadIgnored     Kind = "preload-ignored"
	CopySizeMismatch   Kind = "copy-size-mismatch"
	UnusedDependency   Kind = "unused-dependency"
	LoadFailed         Kind = "load-failed"
	DuplicateState     Kind = "duplicate-state"
	LibcMismatch       Kind = "libc-mismatch"
	ForeignSlot        Kind = "foreign-slot"
	SlowStart          Kind = "slow-start"
	StaleLibrary       Kind = "stale-library"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // it ended the process that failed the run
	Warning Severity = "warning" // it ended another, or working programs do not have it
	Note    Severity = "note"    // healthy programs have these too
)

// Verdict is what came of a finding's experiment.
type Verdict string

// The verdicts.
const (
	Untested  Verdict = "untested"
	Confirmed Verdict = "confirmed" // the run succeeds under the experiment
	Changed   Verdict = "changed"   // it fails in another way
	RuledOut  Verdict = "ruled-out" // it fails as before
)

// Finding is one fault or oddity, with its cause and its remedy.
type Finding struct {
	Kind     Kind       `json:"kind"`
	Severity Severity   `json:"severity"`
	Summary  string     `json:"summary"`
	Evidence []Evidence `json:"evidence"`
	Fix      string     `json:"fix"`
	// Experiment holds the flags (overrides and -e) under which this cause is absent, if there are any.
	Experiment []string `json:"experiment"`
	Verdict    Verdict  `json:"verdict"`
	Outcome    string   `json:"outcome,omitempty"` // the verdict as a sentence, once the experiment has been considered
	Seq        int      `json:"seq"`               // the event at which it showed
	PID        int      `json:"pid"`
}

// Problems counts the findings that are more than notes.
func Problems(findings []Finding) int {
	n := 0
	for _, f := range findings {
		if f.Severity != Note {
			n++
		}
	}
	return n
}

// Evidence is one fact, and the event that holds it.
type Evidence struct {
	Seq  int    `json:"seq"`
	Text string `json:"text"`
}
