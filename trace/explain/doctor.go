package explain

import (
	"cmp"
	"fmt"
	"slices"

	"ldtui/trace"
)

// checks each look through a trace for one family of faults. None depends on another.
var checks = []func(*doctor){
	loaderErrors,
	each(silentFailure),
	each(untracedStart),
	failedDlsyms,
	each(failedEnv),
	each(unreadPreload),
	each(ignoredPreload),
	each(crashInLoader),
	each(exitInLoader),
	each(damagedFile),
	each(shortFile),
	eachProgram(substitutedLibraries),
	each(useAfterUnload),
	each(wrapperRecursion),
	each(weakCall),
	each(lockedSlot),
	each(lateSanitizer),
	eachProgram(mixedCLibraries),
	staticDlopens,
	each(copySize),
	each(copySizeWarning),
	collisions,
	twoRuntimes,
	eachProgram(splitAllocator),
	eachProgram(lateAllocator),
	each(twinVariables),
	each(ignoredCopy),
	each(splitAddress),
	eachProgram(twinLibraries),
	eachProgram(embeddedCopy),
	shadowedLibraries,
	pinnedLibraries,
	each(replacedFile),
	each(reusedDescriptor),
	eachProgram(lastOpenRanNoConstructor),
	staleLibraries,
	foreignSlots,
	each(slowInitializer),
	eachProgram(slowSearch),
	each(unusedDependency),
}

// each applies a check to every event of one kind.
func each[T trace.Data](check func(*doctor, trace.Event, T)) func(*doctor) {
	return func(d *doctor) {
		for e, data := range all[T](d.t) {
			check(d, e, data)
		}
	}
}

// eachProgram applies a check to the last state of every program.
func eachProgram(check func(*doctor, trace.State)) func(*doctor) {
	return func(d *doctor) {
		for _, s := range d.programs() {
			check(d, s)
		}
	}
}

// Findings diagnoses a run. The likeliest cause of a failed one comes first.
func Findings(t *trace.Trace) []Finding { return ranked(examine(t)) }

// doctor is what a check is given: a trace's index, and a way to report.
type doctor struct {
	*index
	outcome  outcome
	drafts   []*draft
	reported map[occasion]bool
}

// examine gives a trace's graded drafts, which hold no reference to it.
func examine(t *trace.Trace) []*draft {
	d := &doctor{index: newIndex(t), outcome: newOutcome(t), reported: map[occasion]bool{}}
	for _, check := range checks {
		check(d)
	}
	d.drafts = slices.DeleteFunc(d.drafts, func(f *draft) bool { return !t.At(f.Seq).Whole() })
	for _, f := range d.drafts {
		citeOptions(d, f)
		d.grade(f)
	}
	return d.drafts
}

// occasion identifies a fault that a trace may hold many times.
type occasion struct {
	what string
	part part
}

// isNew reports whether a fault comes for the first time, among processes that matter as much.
func (d *doctor) isNew(e trace.Event, what string) bool {
	if !d.t.At(e.Seq).Whole() {
		return false
	}
	key := occasion{what, d.part(e)}
	repeat := d.reported[key]
	d.reported[key] = true
	return !repeat
}

// report starts a finding about an event.
func (d *doctor) report(kind Kind, e trace.Event, r rank) *draft {
	f := &draft{Finding: Finding{Kind: kind, Experiment: []string{}, Verdict: Untested, Seq: e.Seq, PID: e.PID}, rank: r}
	d.drafts = append(d.drafts, f)
	return f
}

// tie makes a finding one of the explanations of a death, and cites that.
func (d *doctor) tie(f *draft, death death) {
	f.because("death", death.event.PID, death.event.Time)
	if death.crash == nil {
		if death.routine != nil && f.Seq != death.event.Seq {
			f.cite(death.event.Seq, "The process ended in an initializer of %s.", d.name(death.routine.Object))
		}
		return
	}
	access := ""
	if death.crash.Signal != "SIGABRT" && death.crash.Fault.Addr != death.crash.PC.Addr {
		access = fmt.Sprintf(", on access to address %#x", death.crash.Fault.Addr)
	}
	f.cite(death.event.Seq, "%s at %s%s.", death.crash.Signal, d.frame(death.frames[0]), access)
	if callers := d.callChain(death.frames[1:]); callers != "" && len(death.crash.Stack.Frames) == 0 {
		f.cite(death.event.Seq, "Called from %s (inferred from the stack).", callers)
	} else if callers != "" {
		f.cite(death.event.Seq, "Called from %s.", callers)
	}
}

// ranked orders drafts, and makes one finding of those that share a cause.
func ranked(drafts []*draft) []Finding {
	// Of equals the latest wins: a program goes on after a harmless failure.
	order := func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.tier(), b.tier()), cmp.Compare(b.weight(), a.weight()), cmp.Compare(b.Seq, a.Seq))
	}
	slices.SortStableFunc(drafts, order)
	drafts = merged(drafts)
	for _, f := range drafts {
		if f != drafts[0] && f.yieldsTo(drafts[0]) {
			f.Severity = Note
		}
	}
	slices.SortStableFunc(drafts, order)
	findings := make([]Finding, len(drafts))
	for i, f := range drafts {
		findings[i] = f.Finding
	}
	return findings
}

// merged drops repeats, and makes evidence of each draft that has the cause of an earlier one.
func merged(drafts []*draft) (kept []*draft) {
	said, byCause := map[string]bool{}, map[string]*draft{}
	for _, f := range drafts {
		if said[f.Summary] {
			continue
		}
		said[f.Summary] = true
		var owner *draft
		for _, name := range f.causes {
			owner = cmp.Or(owner, byCause[name])
		}
		if owner == nil {
			owner, kept = f, append(kept, f)
		} else {
			owner.cite(f.Seq, "Also: %s", f.Summary)
		}
		for _, name := range slices.Concat(f.causes, f.explains) {
			byCause[name] = cmp.Or(byCause[name], owner)
		}
	}
	return kept
}
