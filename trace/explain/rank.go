package explain

import (
	"slices"

	"ldtui/trace"
)

// rank is how strong the evidence is that a finding is what went wrong. An exit
// status is none: a failure raises no rank by itself, though a success clears a suspect.
type rank int

// The ranks, from the weakest.
const (
	// Working programs have these, so they are notes.
	trivial rank = iota // never a cause
	handled             // deliberate, or the program found another way
	routine
	unusual

	// Working programs seldom have these. They are warnings, unless the run succeeds or has an error.
	suspect  // often a mistake
	accident // hardly ever meant
	nearMiss // a dl* call failed, and what it wanted is close by

	// These are warnings.
	gaveUp     // a dl* call failed with nothing to say why, and its caller went no further
	complained // the loader printed a warning
	refused    // a library is there and cannot be loaded

	// These ended their process, and are errors if that failed the run.
	gaveUpOnMiss
	gaveUpOnRefusal
	died        // in an initializer or the loader
	behindDeath // the fatal stack runs through it
	fatal       // the loader or the kernel ended the process
)

// part is what a process had to do with the failure of its run.
type part int

// The parts, as what they take from a finding's rank in the order of findings.
const (
	culprit     part = 0 // the root, the child that it failed with, and so on down; or any, if the run did not fail
	failedAside part = -5
	bystander   part = -6
)

// outcome is which processes failed. It knows each by the event that started it, since pids repeat.
type outcome struct {
	succeeded bool
	failed    map[int]bool
	culprits  map[int]bool
}

const rootProcess = 0

func processOf(t *trace.Trace, seq int) int { return t.At(seq).Process().Started }

func newOutcome(t *trace.Trace) outcome {
	o := outcome{failed: map[int]bool{}, culprits: map[int]bool{}}
	statuses, failedChildren := map[int]int{}, map[int][]int{}
	for e, exit := range all[*trace.Exit](t) {
		process := processOf(t, e.Seq)
		if exit.Status == 0 || interrupted(exit) && t.At(e.Seq).OfKind(trace.KindUnfinished).Len() == 0 {
			o.succeeded = o.succeeded || process == rootProcess && exit.Status == 0
			continue
		}
		o.failed[process], statuses[process] = true, exit.Status
		if process != rootProcess {
			parent := processOf(t, process)
			failedChildren[parent] = append(failedChildren[parent], process)
		}
	}
	if t.Len() > 0 && t.Events()[0].Data.Kind() == trace.KindExecFailed {
		o.failed[rootProcess] = true
	}
	for p := rootProcess; o.failed[p] && !o.culprits[p]; p = passedOn(failedChildren[p], statuses, statuses[p]) {
		o.culprits[p] = true
	}
	return o
}

// passedOn picks the last child whose status the parent passed on, or else the last.
func passedOn(children []int, statuses map[int]int, status int) int {
	for _, child := range slices.Backward(children) {
		if statuses[child] == status {
			return child
		}
	}
	if len(children) == 0 {
		return trace.None
	}
	return children[len(children)-1]
}

// interrupted reports whether a process was told to stop, which is no failure.
func interrupted(exit *trace.Exit) bool {
	return slices.Contains([]string{"SIGINT", "SIGTERM", "SIGHUP", "SIGPIPE"}, exit.Signal)
}

// failed reports whether the program in which an event happened ended in failure.
func (d *doctor) failed(e trace.Event) bool {
	return d.outcome.failed[processOf(d.t, e.Seq)] && !d.replaced(e)
}

func (d *doctor) part(e trace.Event) part {
	switch {
	case d.replaced(e):
		return bystander
	case !d.outcome.failed[rootProcess] || d.outcome.culprits[processOf(d.t, e.Seq)]:
		return culprit
	case d.failed(e):
		return failedAside
	}
	return bystander
}

// grade settles a finding's severity.
func (d *doctor) grade(f *draft) {
	e := d.t.Events()[f.Seq]
	f.part = d.part(e)
	failedTheRun := d.failed(e) && d.outcome.culprits[processOf(d.t, e.Seq)]
	switch {
	case f.rank >= gaveUpOnMiss && failedTheRun:
		f.Severity = Error
	case f.rank == gaveUp && !failedTheRun:
		f.Severity = Note
	case f.rank >= gaveUp && f.rank != gaveUpOnMiss, f.rank >= suspect && !d.outcome.succeeded:
		f.Severity = Warning
	default:
		f.Severity = Note
	}
}

func (f *draft) weight() int { return int(f.rank) + int(f.part) }

// yieldsTo reports whether the first finding leaves this one nothing to explain.
func (f *draft) yieldsTo(first *draft) bool {
	return f.rank <= gaveUp && first.Severity == Error || f.rank == gaveUp && first.rank == refused
}

// tier orders findings by severity, with those that are never a cause last.
func (f *draft) tier() int {
	severities := []Severity{Error, Warning, Note}
	if f.Kind == UnusedDependency {
		return len(severities)
	}
	return slices.Index(severities, f.Severity)
}
