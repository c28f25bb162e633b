// Package verify tests findings by experiment: it has a program run again under the
// overrides that remove each cause, and ranks the findings by what came of that.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ldtui/trace/explain"
	"ldtui/trace/words"
)

// The bounds on one verification.
const (
	maxRuns = 24 // the first included

	// defaultTimeout is for the first run. A later one gets slowdown times as long as that
	// took, and at least minTimeout.
	defaultTimeout = time.Minute
	minTimeout     = 10 * time.Second
	slowdown       = 10

	budgetInTimeouts = 5
)

// Verifier tests the findings of one failed run.
type Verifier struct {
	// Rerun runs the program with more flags, and ends it after a time.
	Rerun    func(experiment []string, timeout time.Duration) (*Run, error)
	Progress func(line string)
	Timeout  time.Duration // of every run; zero for the defaults
}

// budget is the time after which no further run starts.
func (v *Verifier) budget() time.Duration { return budgetInTimeouts * max(v.Timeout, defaultTimeout) }

// FirstTimeout is the time after which the first run is ended.
func (v *Verifier) FirstTimeout() time.Duration { return cmp.Or(v.Timeout, defaultTimeout) }

// Plan tells the user what is about to happen.
func (v *Verifier) Plan() string {
	return fmt.Sprintf("--verify runs the program several times, with all its side effects: at most %d runs, and none starts after %s. "+
		"A run is ended after %s at the latest (--timeout), and only the first one's output is shown.",
		maxRuns, v.budget(), v.FirstTimeout())
}

// stopError is why no further experiment can be judged.
type stopError string

func (e stopError) Error() string { return string(e) }

// series is the runs of one verification.
type series struct {
	*Verifier
	failure  *Run
	unsteady differences // between runs of the program as it is
	runs     int
	timeout  time.Duration
	deadline time.Time
}

// Verify gives each finding a verdict, and returns them with the confirmed ones first.
func (v *Verifier) Verify(ctx context.Context, first *Run, findings []explain.Finding) []explain.Finding {
	s := &series{Verifier: v, failure: new(*first), runs: 1, timeout: v.Timeout, deadline: time.Now().Add(v.budget() - first.Took)}
	if s.timeout == 0 {
		s.timeout = min(max(slowdown*first.Took, minTimeout), defaultTimeout)
	}
	v.Progress("run 1 " + s.failure.brief())
	findings = slices.Clone(findings)
	stopped := s.checkRepeats(ctx, findings)
	results := map[string]result{}
	for i := range findings {
		f := &findings[i]
		flags := words.Command(f.Experiment...)
		r, known := results[flags]
		switch {
		case len(f.Experiment) == 0:
			continue
		case !known && stopped == nil:
			r, stopped = s.try(ctx, f.Experiment)
			results[flags] = r
		}
		if r.verdict == "" {
			r = result{explain.Untested, "Untested: " + stopped.Error() + "."}
		}
		r.applyTo(f)
	}
	if stopped != nil {
		v.Progress("stopped: " + stopped.Error())
	}
	slices.SortStableFunc(findings, func(a, b explain.Finding) int { return rank(a) - rank(b) })
	return findings
}

// checkRepeats makes sure that the program fails every time, and learns what stays the same.
func (s *series) checkRepeats(ctx context.Context, findings []explain.Finding) error {
	switch {
	case !s.failure.failed():
		return stopError("the run succeeds as it is, so an experiment has nothing to cure")
	case !slices.ContainsFunc(findings, func(f explain.Finding) bool { return len(f.Experiment) > 0 }):
		return stopError("no finding has an experiment to try")
	}
	for repeat := range 2 {
		if repeat > 0 && s.failure.TimedOut { // a hang is slow to repeat
			break
		}
		again, err := s.run(ctx, nil)
		if err != nil {
			return err
		}
		if again.cures(s.failure) {
			return stopError("the failure does not repeat, so a run that succeeds would prove nothing")
		}
		if repeat == 0 { // the first run's output went to the user
			s.failure.LastLine = again.LastLine
		}
		s.unsteady |= s.failure.compare(again)
	}
	return nil
}

// try judges one experiment. Its result is empty if there is an error.
func (s *series) try(ctx context.Context, experiment []string) (result, error) {
	with := "with `" + words.Command(experiment...) + "` "
	run, err := s.run(ctx, experiment)
	if _, stop := errors.AsType[stopError](err); stop {
		return result{}, err
	} else if err != nil {
		return result{explain.Untested, "Untested: " + err.Error() + "."}, nil
	}
	switch {
	case run.cures(s.failure):
		return s.confirm(ctx, experiment, with)
	case run.TimedOut && !s.failure.TimedOut:
		return result{explain.Changed, fmt.Sprintf("Changed: %sthe run no longer fails so soon. It was still going after %s, "+
			"when ldtui ended it; if it needs longer, raise --timeout.", with, s.timeout.Round(time.Second))}, nil
	case s.failure.compare(run)&^s.unsteady != 0:
		return result{explain.Changed, "Changed: " + with + "the run fails in another way: it " + run.describe() + "."}, nil
	case !run.overridden && !slices.Contains(experiment, "-e"):
		return result{explain.Untested, "Untested: `" + words.Command(experiment...) + "` never took effect."}, nil
	}
	return result{explain.RuledOut, "Ruled out: " + with + "the run fails as before."}, nil
}

// confirm rules out chance, and a run that has mended things for the next: the program has to
// fail again without the experiment, and then succeed again with it.
func (s *series) confirm(ctx context.Context, experiment []string, with string) (result, error) {
	control, err := s.run(ctx, nil)
	if err != nil {
		return result{}, err
	}
	if control.cures(s.failure) {
		return result{}, stopError("the program has stopped failing even without an experiment")
	}
	again, err := s.run(ctx, experiment)
	if err != nil {
		return result{}, err
	}
	if !again.cures(s.failure) {
		return result{explain.Changed, "Changed: " + with + "the run succeeded once and failed once."}, nil
	}
	if s.failure.TimedOut {
		return result{explain.Confirmed, "Confirmed: " + with + "the run succeeds, and ldtui need not end it."}, nil
	}
	return result{explain.Confirmed, "Confirmed: " + with + "the run succeeds."}, nil
}

func (s *series) run(ctx context.Context, experiment []string) (*Run, error) {
	const interrupted = stopError("the verification was interrupted")
	switch {
	case ctx.Err() != nil:
		return nil, interrupted
	case s.runs == maxRuns:
		return nil, stopError(fmt.Sprintf("the limit of %d runs was reached", maxRuns))
	case time.Now().After(s.deadline):
		return nil, stopError(fmt.Sprintf("the limit of %s was reached", s.budget()))
	}
	s.runs++
	what := "as it is"
	if experiment != nil {
		what = "with " + words.Command(experiment...)
	}
	s.Progress(fmt.Sprintf("run %d, %s", s.runs, what))
	run, err := s.Rerun(experiment, s.timeout)
	if ctx.Err() != nil {
		return nil, interrupted
	}
	if err == nil {
		s.Progress("  it " + run.brief())
	}
	return run, err
}

type result struct {
	verdict  explain.Verdict
	sentence string
}

// applyTo also corrects the finding's severity, which claims that it is what went wrong.
func (r result) applyTo(f *explain.Finding) {
	f.Verdict, f.Outcome = r.verdict, r.sentence
	switch r.verdict {
	case explain.Confirmed:
		f.Severity = explain.Error
	case explain.RuledOut:
		f.Severity = explain.Note
	default:
	}
}

// rank keeps a note whose experiment only broke something else behind an untested problem.
func rank(f explain.Finding) int {
	switch {
	case f.Verdict == explain.Confirmed:
		return 0
	case f.Severity != explain.Note && f.Verdict == explain.Changed:
		return 1
	case f.Severity != explain.Note:
		return 2
	case f.Verdict == explain.Changed:
		return 3
	case f.Verdict == explain.RuledOut:
		return 5
	}
	return 4
}
