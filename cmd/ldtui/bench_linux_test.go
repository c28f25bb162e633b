package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ldtui/elf/elftest"
	"ldtui/trace/profile"
)

// workloads are installed programs by command line, and fixtures by name.
var workloads = []struct {
	name string
	argv []string
}{
	{"true", []string{"/bin/true"}},
	{"curl", []string{"curl", "--version"}},
	{"ffmpeg", []string{"ffmpeg", "-version"}},
	{"clang", []string{"clang", "--version"}},
	{"python", []string{"/usr/bin/python3", "-c", "import ssl, sqlite3, ctypes, decimal, lzma, bz2"}},
	{"java", []string{"java", "-version"}},
	{"shell-1000", []string{"sh", "-c", "i=0; while [ $((i += 1)) -le 1000 ]; do /bin/true; done"}},
	{name: "first-calls"},
	{name: "plugin-host"},
	{name: "idle"},
	{name: "libraries-2000"},
	{name: "threads-200"},
}

func workload(b *testing.B, name string, argv []string) elftest.Case {
	b.Helper()
	if argv == nil {
		return elftest.Build(b, "speed/"+name)
	}
	elftest.Need(b, argv[0])
	return elftest.Case{Dir: b.TempDir(), Argv: argv}
}

// timed returns how long a command takes, in milliseconds, and the largest
// resident size among its processes, in megabytes.
func timed(b *testing.B, dir string, argv ...string) (elapsed, resident float64) {
	b.Helper()
	p := command(b, dir, argv...)
	start := time.Now()
	must(b, p.Run())
	return time.Since(start).Seconds() * 1e3, float64(p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func reportMedians(b *testing.B, samples map[string][]float64) {
	for unit, values := range samples {
		b.ReportMetric(median(values), unit)
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkRecord runs each workload untraced, recorded, and under the pair of
// tools that collects the same facts, in turn. It reports medians.
func BenchmarkRecord(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			elftest.Need(b, "strace")
			c, logs := workload(b, w.name, w.argv), filepath.Join(b.TempDir(), "logs")
			commands := map[string][]string{
				"ms-untraced": c.Argv,
				"ms-record":   slices.Concat([]string{"ldtui", "record", "-o", logs + "/trace", "--"}, c.Argv),
				"ms-peer": slices.Concat([]string{
					"strace", "-f", "--seccomp-bpf", "-o", logs + "/strace", "-e", "trace=openat,mmap,mprotect,munmap",
					"-E", "LD_DEBUG=libs,files,reloc,bindings", "-E", "LD_DEBUG_OUTPUT=" + logs + "/log",
				}, c.Argv),
			}
			samples := map[string][]float64{}
			for b.Loop() {
				must(b, os.RemoveAll(logs))
				must(b, os.Mkdir(logs, 0o755))
				for _, unit := range []string{"ms-untraced", "ms-record", "ms-peer"} {
					elapsed, _ := timed(b, c.Dir, commands[unit]...)
					samples[unit] = append(samples[unit], elapsed)
				}
			}
			reportMedians(b, samples)
			b.ReportMetric(median(samples["ms-peer"])/median(samples["ms-record"]), "x-peer")
		})
	}
}

// BenchmarkCommands times each command that answers from a large trace or file.
func BenchmarkCommands(b *testing.B) {
	elftest.Need(b, "ffmpeg", "clang")
	dir := b.TempDir()
	timed(b, dir, "ldtui", "record", "-o", "a", "ffmpeg", "-version")
	timed(b, dir, "ldtui", "record", "-o", "b", "ffmpeg", "-version")
	commands := [][]string{
		{"doctor", "a"}, {"why", "get_unit_size", "a"}, {"libs", "a"}, {"profile", "a"},
		{"diff", "a", "b"}, {"report", "a"}, {"dump", "--json", "a"},
	}
	if llvm, _ := filepath.Glob("/usr/lib/*/libLLVM-*.so.1"); len(llvm) > 0 {
		commands = append(commands, []string{"inspect", llvm[0]})
	}
	for _, args := range commands {
		b.Run(args[0], func(b *testing.B) {
			var times []float64
			for b.Loop() {
				elapsed, resident := timed(b, dir, append([]string{"ldtui"}, args...)...)
				times = append(times, elapsed)
				b.ReportMetric(resident, "MB")
			}
			b.ReportMetric(median(times), "ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkProfile sets profile's times beside an untraced run's, and beside the loader's own
// account of one. That is in cycles, and glibc drops their last digit, so only shares are compared.
func BenchmarkProfile(b *testing.B) {
	for _, w := range workloads {
		if !slices.Contains([]string{"curl", "ffmpeg", "clang"}, w.name) { // the loader accounts only for start-up
			continue
		}
		b.Run(w.name, func(b *testing.B) {
			c, samples := workload(b, w.name, w.argv), map[string][]float64{}
			for b.Loop() {
				untraced, _ := timed(b, c.Dir, c.Argv...)
				timed(b, c.Dir, append([]string{"ldtui", "record", "-o", "trace", "--"}, c.Argv...)...)
				ms := map[profile.Kind]float64{}
				for _, s := range profileOf(b, c.Path("trace")) {
					ms[s.Kind] = s.Time.Seconds() * 1e3
				}
				loading, log := ms[profile.Search]+ms[profile.Map]+ms[profile.Relocate], loaderLog(b, c, "statistics")
				relocating := float64(statistic(b, log, "time needed for relocation"))
				for unit, value := range map[string]float64{
					"ms-untraced":         untraced,
					"ms-profile":          loading + ms[profile.Init],
					"%relocation-profile": 100 * ms[profile.Relocate] / loading,
					"%relocation-loader":  100 * relocating / (relocating + float64(statistic(b, log, "time needed to load objects"))),
				} {
					samples[unit] = append(samples[unit], value)
				}
			}
			reportMedians(b, samples)
		})
	}
}

// BenchmarkRecorderMemory reports the most memory that record holds, apart from
// mapped files, by sampling it every millisecond.
func BenchmarkRecorderMemory(b *testing.B) {
	for name, argv := range map[string][]string{"ffmpeg": {"ffmpeg", "-version"}, "cycles-100000": nil} {
		b.Run(name, func(b *testing.B) {
			c, peak := workload(b, name, argv), 0
			for b.Loop() {
				p := command(b, c.Dir, slices.Concat([]string{"ldtui", "record", "-o", "/dev/null"}, c.Argv)...)
				must(b, p.Start())
				for ; !procStatusHas(p.Process.Pid, "zombie"); time.Sleep(time.Millisecond) {
					status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
					_, sizes, _ := strings.Cut(string(status), "RssAnon:")
					var anonymous, files, shared int
					_, _ = fmt.Sscanf(sizes, "%d kB\nRssFile: %d kB\nRssShmem: %d", &anonymous, &files, &shared)
					peak = max(peak, anonymous+shared)
				}
				must(b, p.Wait())
			}
			b.ReportMetric(float64(peak)/1024, "MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}
