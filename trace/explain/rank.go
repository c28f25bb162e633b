package explain

import (
	"slices"

	"ldtui/trace"
)

// rank is how likely a finding is to be why its process failed.
type rank int

// The ranks, from the least likely.
const (
	trivial     rank = iota // never a cause
	handled                 // harmless, or the program found another way
	routine                 // common in healthy programs
	unusual                 // the lowest that is a warning when the run fails
	suspect                 // often a mistake
	accident                // hardly ever meant
	lastWords               // the last dl* call failed, with nothing to say why
	complained              // the loader printed a warning
	nearMiss                // a dl* call failed, and what it wanted is close by
	refused                 // the loader found a file and could not load it
	died                    // the process died in an initializer
	behindDeath             // it explains such a death
	fatal                   // the loader or the kernel ended the process
)

// What a finding loses for being in a process that did not fail the run.
const (
	failedAside rank = -4
	succeeded   rank = -5
)

// outcome is which processes failed.
type outcome struct {
	runFailed bool
	failed    map[int]bool
	culprits  map[int]bool // the root, the child that it failed with, and so on down
}

func newOutcome(t *trace.Trace) outcome {
	o := outcome{failed: map[int]bool{}, culprits: map[int]bool{}}
	parents, statuses, failedChildren := map[int]int{}, map[int]int{}, map[int][]int{}
	for e, fork := range trace.Each[*trace.Fork](t.OfKind(trace.KindFork)) {
		parents[fork.Child] = e.PID
	}
	for e, exit := range trace.Each[*trace.Exit](t.OfKind(trace.KindExit)) {
		if exit.Status != 0 && (!interrupted(exit) || t.At(e.Seq).OfKind(trace.KindUnfinished).Len() > 0) {
			o.failed[e.PID], statuses[e.PID] = true, exit.Status
			failedChildren[parents[e.PID]] = append(failedChildren[parents[e.PID]], e.PID)
		}
	}
	if t.Len() > 0 && t.Events()[0].Data.Kind() == trace.KindExecFailed {
		o.failed[t.RootPID()] = true
	}
	o.runFailed = o.failed[t.RootPID()]
	for pid := t.RootPID(); o.failed[pid] && !o.culprits[pid]; pid = blamed(failedChildren[pid], statuses, statuses[pid]) {
		o.culprits[pid] = true
	}
	return o
}

// blamed picks the last child whose status the parent passed on, or else the last.
func blamed(children []int, statuses map[int]int, status int) int {
	for _, pid := range slices.Backward(children) {
		if statuses[pid] == status {
			return pid
		}
	}
	if len(children) == 0 {
		return 0
	}
	return children[len(children)-1]
}

// interrupted reports whether a process was told to stop, which is no failure.
func interrupted(exit *trace.Exit) bool {
	return slices.Contains([]string{"SIGINT", "SIGTERM", "SIGHUP", "SIGPIPE"}, exit.Signal)
}

// weight is what a process adds to the rank of its findings.
func (o outcome) weight(pid int) rank {
	switch {
	case !o.runFailed || o.culprits[pid]:
		return 0
	case o.failed[pid]:
		return failedAside
	}
	return succeeded
}

// grade settles a finding's severity and its final rank.
func (d *doctor) grade(f *draft) {
	weight := d.weight(f.PID)
	if d.replaced(f.PID, f.Seq) {
		f.rank, weight = min(f.rank, refused), min(weight, succeeded)
	}
	ended := f.rank >= died && d.failed[f.PID]
	candidate := d.runFailed && (f.rank > unusual || f.rank == unusual && weight != succeeded)
	switch {
	case ended && d.culprits[f.PID]:
		f.Severity = Error
	case ended, candidate, f.loud:
		f.Severity = Warning
	default:
		f.Severity = Note
	}
	f.rank += weight
}

// tier orders findings by severity, with those that are never a cause last.
func (f *draft) tier() int {
	severities := []Severity{Error, Warning, Note}
	if f.Kind == UnusedDependency {
		return len(severities)
	}
	return slices.Index(severities, f.Severity)
}
