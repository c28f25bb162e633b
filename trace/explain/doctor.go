package explain

import (
	"cmp"
	"slices"

	"ldtui/trace"
)

// checks each look through a trace for one family of faults. None depends on another.
var checks = []func(*doctor){
	(*doctor).loaderErrors,
	(*doctor).silentFailures,
	(*doctor).untracedStarts,
	(*doctor).failedDlsyms,
	(*doctor).failedEnvs,
	(*doctor).ignoredPreloads,
	(*doctor).deathsInLoader,
	(*doctor).damagedFiles,
	(*doctor).shortFiles,
	(*doctor).usesAfterUnload,
	(*doctor).wrapperRecursions,
	(*doctor).weakCalls,
	(*doctor).lockedSlots,
	(*doctor).lateSanitizers,
	(*doctor).mixedCLibraries,
	(*doctor).staticDlopens,
	(*doctor).copySizes,
	(*doctor).collisions,
	(*doctor).twoRuntimes,
	(*doctor).splitAllocators,
	(*doctor).duplicateState,
	(*doctor).shadowedLibraries,
	(*doctor).pinnedLibraries,
	(*doctor).staleOpens,
	(*doctor).staleLibraries,
	(*doctor).foreignSlots,
	(*doctor).slowStarts,
	(*doctor).unusedDependencies,
}

// Findings diagnoses a run. The likeliest cause of a failed one comes first.
func Findings(t *trace.Trace) []Finding { return ranked(examine(t)) }

// doctor collects the drafts of one trace.
type doctor struct {
	*index
	outcome outcome
	drafts  []*draft
	seen    map[occasion]bool
}

// examine gives a trace's graded drafts, which hold no reference to it.
func examine(t *trace.Trace) []*draft {
	d := &doctor{index: newIndex(t), outcome: newOutcome(t), seen: map[occasion]bool{}}
	for _, check := range checks {
		check(d)
	}
	d.drafts = slices.DeleteFunc(d.drafts, func(f *draft) bool { return !t.At(f.Seq).Whole() })
	for _, f := range d.drafts {
		d.grade(f)
	}
	return d.drafts
}

// occasion identifies a fault that a trace may hold many times.
type occasion struct {
	what string
	part part
}

// first reports whether a fault is new, among processes that matter as much.
func (d *doctor) first(e trace.Event, what string) bool {
	if !d.t.At(e.Seq).Whole() {
		return false
	}
	key := occasion{what, d.part(e)}
	repeat := d.seen[key]
	d.seen[key] = true
	return !repeat
}

// report starts a finding about an event.
func (d *doctor) report(kind Kind, e trace.Event, r rank) *draft {
	f := &draft{Finding: Finding{Kind: kind, Experiment: []string{}, Verdict: Untested, Seq: e.Seq, PID: e.PID}, rank: r}
	d.drafts = append(d.drafts, f)
	return f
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
