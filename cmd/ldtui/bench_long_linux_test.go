package main

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ldtui/elf/elftest"
	"ldtui/trace"
)

// longBuild records three compiler runs and a program that cannot start, and writes a
// trace in which the second run happens n times, at times that vary.
func longBuild(b *testing.B, dir string, n int) string {
	b.Helper()
	elftest.Need(b, "clang")
	const compile = "clang -c -x c /dev/null; "
	script := strings.Repeat(compile, 3) + "LD_LIBRARY_PATH=. clang"
	must(b, os.WriteFile(filepath.Join(dir, "libc.so.6"), nil, 0o600))
	command(b, dir, "ldtui", "record", "-o", "seed", "sh", "-c", script).start().finish()
	seed, err := trace.Open(filepath.Join(dir, "seed"))
	must(b, err)
	file, err := os.Create(filepath.Join(dir, "long"))
	must(b, err)

	w, events, forks := trace.NewWriter(file, seed.Header), seed.Events(), seed.OfKind(trace.KindFork)
	first, end := forks.Seq(1), forks.Seq(2)
	var delay time.Duration
	write := func(events []trace.Event) {
		for _, e := range events {
			if bind, ok := e.Data.(*trace.Bind); !ok || bind.FirstCall() {
				delay += rand.N(128 * time.Nanosecond)
			}
			e.Time += delay
			_ = w.Write(e) // Close tells of a failure
		}
	}
	write(events[:first])
	for range n {
		write(events[first:end])
		delay += events[end].Time - events[first].Time
	}
	write(events[end:])
	must(b, errors.Join(w.Close(), file.Close()))
	return file.Name()
}

// BenchmarkLongTraces gives the CPU time and the memory of each command on a build and a service.
func BenchmarkLongTraces(b *testing.B) {
	service := elftest.Build(b, "speed/cycles-100000")
	timed(b, service.Dir, append([]string{"ldtui", "record", "-o", "long"}, service.Argv...)...)
	for name, path := range map[string]string{"build": longBuild(b, b.TempDir(), 10_000), "service": service.Path("long")} {
		info, err := os.Stat(path)
		must(b, err)
		for _, args := range [][]string{{"doctor"}, {"why", "malloc"}, {"report"}, {"libs"}, {"diff", path}, {"dump", "--kind", "exit"}} {
			b.Run(name+"/"+args[0], func(b *testing.B) {
				for b.Loop() {
					p := command(b, "", slices.Concat([]string{"ldtui"}, args, []string{path})...)
					if err := p.Run(); p.ProcessState == nil || p.ProcessState.ExitCode() > 1 {
						b.Fatal(err)
					}
					b.ReportMetric((p.ProcessState.UserTime() + p.ProcessState.SystemTime()).Seconds(), "cpu-s")
					b.ReportMetric(float64(p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "MB")
				}
				b.ReportMetric(float64(info.Size())/1e6, "MB-file")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}
