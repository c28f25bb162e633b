package ptrace

import (
	"bytes"
	"math/bits"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func procPath(tid int, name string) string { return "/proc/" + strconv.Itoa(tid) + "/" + name }

// Proc gives the path of one of the thread's files in /proc.
func (th *Thread) Proc(name string) string { return procPath(th.ID, name) }

// ReadProc reads one of the thread's files in /proc.
func (th *Thread) ReadProc(name string) ([]byte, error) { return readProc(th.Proc(name)) }

// readProc is os.ReadFile without the poller, which triples the system calls on
// a path that every exec and fork takes.
func readProc(path string) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	data := make([]byte, 0, 4096)
	for {
		n, err := unix.Read(fd, data[len(data):cap(data)])
		if n <= 0 {
			return data, err
		}
		data = data[:len(data)+n]
		if len(data) == cap(data) {
			data = append(data, 0)[:len(data)]
		}
	}
}

// SignalSet is a set of signals, as the kernel stores it.
type SignalSet uint64

// Has reports whether sig is in the set.
func (s SignalSet) Has(sig unix.Signal) bool { return s>>(sig-1)&1 != 0 }

// Signals lists the set.
func (s SignalSet) Signals() (signals []unix.Signal) {
	for ; s != 0; s &= s - 1 {
		signals = append(signals, unix.Signal(bits.TrailingZeros64(uint64(s))+1))
	}
	return signals
}

// procStatus is what the tracer needs of /proc/PID/status.
type procStatus struct {
	tgid         int
	innerID      int // in the thread's own PID namespace
	inPtraceStop bool
	nested       bool
	zombie       bool
	inKernel     bool // uninterruptibly
	stopped      bool // by job control
	uid          int  // effective
	seccomp      seccompState

	pending, sharedPending, blocked, ignored, caught SignalSet
}

func readStatus(tid int) (procStatus, error) {
	data, err := readProc(procPath(tid, "status"))
	st := procStatus{innerID: tid}
	for line := range bytes.Lines(data) {
		key, rest, _ := bytes.Cut(line, []byte(":"))
		value := bytes.TrimSpace(rest)
		signals := func() SignalSet {
			set, _ := strconv.ParseUint(string(value), 16, 64)
			return SignalSet(set)
		}
		switch string(key) {
		case "State":
			st.inPtraceStop = bytes.HasPrefix(value, []byte("t"))
			st.zombie = bytes.HasPrefix(value, []byte("Z"))
			st.inKernel = bytes.HasPrefix(value, []byte("D"))
			st.stopped = bytes.HasPrefix(value, []byte("T"))
		case "Tgid":
			st.tgid, _ = strconv.Atoi(string(value))
		case "Uid":
			st.uid, _ = strconv.Atoi(strings.Fields(string(value))[1])
		case "NSpid":
			ids := strings.Fields(string(value))
			st.nested = len(ids) > 1
			st.innerID, _ = strconv.Atoi(ids[len(ids)-1])
		case "Seccomp":
			st.seccomp.mode, _ = strconv.Atoi(string(value))
		case "Seccomp_filters":
			st.seccomp.filters, _ = strconv.Atoi(string(value))
		case "SigPnd":
			st.pending = signals()
		case "ShdPnd":
			st.sharedPending = signals()
		case "SigBlk":
			st.blocked = signals()
		case "SigIgn":
			st.ignored = signals()
		case "SigCgt":
			st.caught = signals()
		}
	}
	return st, err
}

// Signals is what a thread does with each signal.
type Signals struct {
	Pending, Blocked, Ignored, Caught SignalSet
	InPtraceStop                      bool
}

// ReadSignals reads the signal state of a thread or a process.
func ReadSignals(tid int) (Signals, error) {
	st, err := readStatus(tid)
	return Signals{st.pending | st.sharedPending, st.blocked, st.ignored, st.caught, st.inPtraceStop}, err
}
