package restart

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// Sleep is a thread that is blocked in a call. The wake-up wipes out since when, and on
// some arm64 kernels the first argument. So a tracer looks first, if it is the cause.
type Sleep struct {
	call Call
	cpu  int
	schedule
}

// schedule is what /proc/PID/sched says.
type schedule struct {
	lastRan time.Duration // on the processor's own clock, which leaves out stolen time
	sleeps  int
}

func readSchedule(tid int) (s schedule) {
	for line := range strings.Lines(readProc(tid, "sched")) {
		switch key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) {
		case "se.exec_start":
			s.lastRan, _ = time.ParseDuration(strings.TrimSpace(value) + "ms")
		case "nr_voluntary_switches":
			s.sleeps, _ = strconv.Atoi(strings.TrimSpace(value))
		}
	}
	return s
}

// AtRisk reports whether a thread is in a call that a wake-up may cut short, or is awake and may be leaving one.
func AtRisk(arch *machine.Arch, tid int) bool {
	var number int64
	_, awake := fmt.Sscan(readProc(tid, "syscall"), &number)
	return awake != nil || kinds[arch][number] != nil
}

func readProc(tid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", tid, name))
	return string(text)
}

// Observe returns nil unless a thread sleeps in a call that a wake-up may cut short. arch may be nil.
func Observe(arch *machine.Arch, tid int) *Sleep {
	const cpuField = 36 // of /proc/PID/stat, after the name
	var s Sleep
	c := &s.call
	text := readProc(tid, "syscall")
	_, err := fmt.Sscan(text, &c.Number, &c.Args[0], &c.Args[1], &c.Args[2], &c.Args[3], &c.Args[4], &c.Args[5], &c.SP, &c.PC)
	if _, known := kinds[arch][c.Number]; err != nil || !known && arch != nil {
		return nil
	}
	s.schedule = readSchedule(tid)
	stat := readProc(tid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= cpuField || fields[0] != "S" {
		return nil
	}
	s.cpu, _ = strconv.Atoi(fields[cpuField])
	return &s
}

// sleptIn reports whether a call is the one that was observed: the thread has slept
// once more since, which is its stop.
func (t Thread) sleptIn(c Call) bool {
	s := t.Before
	return s != nil && s.call.PC == c.PC && s.call.SP == c.SP && s.sleeps > 0 && readSchedule(t.TID).sleeps == s.sleeps+1
}

// FirstArg gives the first argument of a call that was observed.
func (t Thread) FirstArg(c Call) (uint64, bool) {
	if !t.sleptIn(c) || [5]uint64(t.Before.call.Args[1:]) != [5]uint64(c.Args[1:]) {
		return 0, false
	}
	return t.Before.call.Args[0], true
}

// waited gives how long a call has been blocked at least. Without that a timeout counts
// from the first wake-up, so that the call may end late but never early.
func (t Thread) waited(c Call) time.Duration {
	var own, theirs unix.CPUSet
	if !t.sleptIn(c) || unix.SchedGetaffinity(0, &own) != nil {
		return 0
	}
	// Only a thread that runs on the same processor can read the same clock.
	theirs.Set(t.Before.cpu)
	if unix.SchedSetaffinity(0, &theirs) != nil {
		return 0
	}
	defer unix.SchedSetaffinity(0, &own) //nolint:errcheck // it was the thread's own a moment ago
	return max(0, readSchedule(unix.Gettid()).lastRan-t.Before.lastRan)
}
