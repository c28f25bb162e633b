package explain

import (
	"time"

	"ldtui/trace"
	"ldtui/trace/words"
)

const (
	slowRoutine  = 500 * time.Millisecond
	manyFailures = 1000 // failed opens in one program
	profileFix   = "`ldtui profile` ranks what loading costs, and says what would save it."
)

func slowInitializer(d *doctor, e trace.Event, end *trace.Return) {
	if end.Fini || end.Duration < slowRoutine {
		return
	}
	if took := d.end(e).RoutineTime(e.Seq); took >= slowRoutine && d.isNew(e, "slow "+d.where(end.At)) {
		f := d.report(SlowStart, e, unusual)
		f.summary("The initializer %s takes %.1f s.", d.where(end.At), took.Seconds())
		f.cite(e.Seq, "It returned after that time, not counting what it loaded.")
		f.fix(profileFix)
	}
}

func slowSearch(d *doctor, s trace.State) {
	var last trace.Event
	failures := 0
	for e, attempt := range trace.Own[*trace.Search](s) {
		if attempt.Result == trace.ResultMissing {
			last, failures = e, failures+1
		}
	}
	if failures >= manyFailures && d.isNew(last, "slow search") {
		f, attempt := d.report(SlowStart, last, unusual), last.Data.(*trace.Search)
		f.summary("The loader tries %s that are not there.", words.Count(failures, "file"))
		f.cite(last.Seq, "The last was %s, from %s.", attempt.Path, d.rule(attempt.Rule, attempt.Owner))
		f.fix(profileFix)
	}
}
