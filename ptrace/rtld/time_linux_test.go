package rtld_test

import (
	"testing"
	"time"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

// The test plays a slow ldtui. Its delays are the subject, and every bound holds however busy the machine is.
func TestTheTracersShareIsWhatItTook(t *testing.T) {
	const delay = 20 * time.Millisecond
	o := rtldtest.Options(t, elftest.Build(t, "systems/story"))
	o.Live = true
	s := rtldtest.Start(t, o)
	time.Sleep(10 * delay) // a launch that takes long

	tr, slept := new(trace.Trace), time.Duration(0)
	_ = s.Continue(t.Context(), func(e trace.Event) bool {
		tr.Append(e)
		elapsed := e.Time - tr.Events()[0].Time
		switch d := e.Data.(type) {
		case *trace.Search, *trace.Mmap, *trace.Routine:
			slept += delay
			time.Sleep(delay)
		case *trace.Main:
			if d.Held < slept || d.Held > elapsed {
				t.Errorf("ldtui's share is %v of %v, of which it slept %v", d.Held, elapsed, slept)
			}
			var work time.Duration
			for _, load := range rtldtest.All[*trace.Load](tr) {
				object, _ := tr.At(tr.Len()).Object(load.Object)
				work += object.Times.Total()
			}
			if work == 0 || work > elapsed-d.Held {
				t.Errorf("the objects took %v of the %v that the process ran", work, elapsed-d.Held)
			}
			return true
		}
		return false
	})
	if tr.OfKind(trace.KindMain).Len() != 1 {
		t.Error("main was not reached")
	}
}
