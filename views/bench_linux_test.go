package views

import (
	"flag"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/timeline"
)

// The flag is not -trace: go test has one of that name, which overwrites its file.
var benchTrace = flag.String("ldtrace", "", "benchmark on this trace `file`, in place of a million events of dlopen and dlclose")

// BenchmarkScreen times keys at 200×60, each to the finished frame. Work that a
// key leaves to later frames, such as the rest of a filter, is not counted.
func BenchmarkScreen(b *testing.B) {
	var tr *trace.Trace
	if *benchTrace == "" {
		tr = rtldtest.Record(b, elftest.Build(b, "screen/churn"))
	} else {
		var err error
		if tr, err = trace.Open(*benchTrace); err != nil {
			b.Fatal(err)
		}
	}
	b.Logf("%d events", tr.Len())
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			newUser(b, timeline.Replay(tr), 200, 60)
		}
	})
	for _, key := range []string{"1", "2", "3", "4", "5", "6", "7", "8", "tab"} {
		b.Run("keys in "+key, func(b *testing.B) {
			measure(b, tr, key, "s", "S", "n", "N", "j", "pgup", "g", "G", "enter", "esc", "c", "C")
		})
	}
	for _, key := range []string{"1", "2", "3", "4", "5", "7", "f"} {
		b.Run("filter in "+key, func(b *testing.B) { measure(b, tr, key, "/", "l", "i", "b", "z", "backspace", "esc") })
	}
}

func BenchmarkLongNames(b *testing.B) {
	tr, _ := withLongNames(b)
	for _, key := range []string{"2", "3", "5"} {
		b.Run("keys in "+key, func(b *testing.B) { measure(b, tr, key, "n", "j", "enter", "esc", "b", "esc", "?", "esc") })
	}
}

// measure presses keys at random places in a trace, and reports the CPU time of the slowest.
func measure(b *testing.B, tr *trace.Trace, first string, keys ...string) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	clock := func() time.Duration {
		var now unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // fails only for an unknown clock
		return time.Duration(now.Nano())
	}
	u, random := newUser(b, timeline.Replay(tr), 200, 60, "bind:absent*").keys(first), rand.New(rand.NewPCG(1, 1))
	focus := u.panels.focus
	var times []time.Duration
	for b.Loop() {
		u.Timeline().Seek(random.IntN(tr.Len()))
		for _, key := range keys {
			start := clock()
			u.hit(key)
			times = append(times, clock()-start)
			u.runner.pause()
		}
		u.rest().Show(pane.View{Pane: u.panels.view.Pane})
		u.panels.focus = focus
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1e3, "median-ms/key")
	b.ReportMetric(times[len(times)-1].Seconds()*1e3, "worst-ms/key")
}
