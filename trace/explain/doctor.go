package explain

import (
	"cmp"
	"fmt"
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
)

// The most findings of one kind that are worth reading.
const (
	maxProblems = 12
	maxNotes    = 5
)

// Findings diagnoses a run. The likeliest cause of a failed one comes first.
func Findings(t *trace.Trace) []Finding {
	d := &doctor{index: newIndex(t), outcome: newOutcome(t), seen: map[occasion]bool{}, dying: map[trace.ObjectID]bool{}, explained: map[string]bool{}}
	d.failures()
	d.silentFailures()
	d.failedDlsyms()
	d.failedEnvs()
	d.ignoredPreloads()
	d.deaths()
	d.shortFiles()
	d.copySizes()
	d.collisions()
	d.shadowedLibraries()
	d.pinnedLibraries()
	d.unusedDependencies()
	return d.ranked()
}

// doctor collects the findings of one trace.
type doctor struct {
	*index
	outcome
	drafts    []*draft
	seen      map[occasion]bool
	explained map[string]bool         // the losing copies that the finding of an error names
	dying     map[trace.ObjectID]bool // the process ended in one of their routines
}

// occasion identifies a fault that a trace may hold many times.
type occasion struct {
	what   string
	weight rank
}

// first reports whether a fault is new, among processes that matter as much.
func (d *doctor) first(e trace.Event, what string) bool {
	key := occasion{what, d.weight(e.PID)}
	repeat := d.seen[key]
	d.seen[key] = true
	return !repeat
}

// draft is a finding that has yet to be ranked.
type draft struct {
	Finding
	rank rank
	// loud marks a fault that deserves a warning even if the run succeeds.
	loud bool
}

// report starts a finding about an event.
func (d *doctor) report(kind Kind, e trace.Event, r rank) *draft {
	f := &draft{Finding: Finding{Kind: kind, Experiment: []string{}, Verdict: Untested, Seq: e.Seq, PID: e.PID}, rank: r}
	d.drafts = append(d.drafts, f)
	return f
}

func (f *draft) summary(format string, args ...any) { f.Summary = fmt.Sprintf(format, args...) }

func (f *draft) cite(seq int, format string, args ...any) {
	if seq == trace.None {
		seq = f.Seq
	}
	f.add(fact(seq, format, args...))
}

func (f *draft) add(facts ...Evidence) { f.Evidence = append(f.Evidence, facts...) }

// fix adds a sentence to the remedy.
func (f *draft) fix(format string, args ...any) {
	if f.Fix != "" {
		f.Fix += " "
	}
	f.Fix += fmt.Sprintf(format, args...)
}

func fact(seq int, format string, args ...any) Evidence {
	return Evidence{Seq: seq, Text: fmt.Sprintf(format, args...)}
}

// ranked grades the drafts, orders them, and drops repeats and excess.
func (d *doctor) ranked() []Finding {
	for _, f := range d.drafts {
		d.grade(f)
	}
	// Of equals the latest wins: a program goes on after a harmless failure.
	slices.SortStableFunc(d.drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.tier(), b.tier()), cmp.Compare(b.rank, a.rank), cmp.Compare(b.Seq, a.Seq))
	})

	type tally struct{ kept, dropped, last int }
	findings, said, tallies := []Finding{}, map[string]bool{}, map[Kind]tally{}
	for _, f := range d.drafts {
		if said[f.Summary] {
			continue
		}
		said[f.Summary] = true
		n := tallies[f.Kind]
		if n.kept < maxNotes || n.kept < maxProblems && f.Severity != Note {
			n.kept, n.last = n.kept+1, len(findings)
			findings = append(findings, f.Finding)
		} else {
			n.dropped++
		}
		tallies[f.Kind] = n
	}
	for _, n := range tallies {
		if last := &findings[n.last]; n.dropped > 0 {
			last.Evidence = append(last.Evidence, fact(last.Seq, "Left out as less likely: %s of this kind.", words.Count(n.dropped, "more finding")))
		}
	}
	return findings
}
