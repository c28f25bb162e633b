package relay

import (
	"encoding/binary"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// os/signal does not say who sent a signal, merges real-time signals, and cannot catch
// glibc's first. So two handlers in assembly write each siginfo_t to a pipe.

// siginfo is the head of the kernel's siginfo_t, for a signal that a process has sent.
type siginfo struct {
	Signal, _, Code, _ int32
	Sender, UID        int32
	Value              uint64
}

const (
	siginfoSize = 32
	siQueue     = -1
)

// sigaction is the kernel's struct.
type sigaction struct{ handler, flags, restorer, mask uintptr }

//nolint:unused // the handlers read these
var (
	pipeEnd   int32
	goHandler uintptr
)

// catchAny writes its siginfo_t to pipeEnd.
func catchAny() //nolint:unused // the kernel calls it

// catchSent does that for a signal from kill or sigqueue, and leaves any other to goHandler.
func catchSent() //nolint:unused // the kernel calls it

func handlers() (anySignal, sentSignal uintptr)

func swapAction(sig unix.Signal, action *sigaction) (old sigaction) {
	const setSize = 8
	_, _, _ = unix.RawSyscall6(
		unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(&old)), setSize, 0, 0)
	return old
}

// catcher takes the process's signals over for one relay at a time.
type catcher struct {
	mu    sync.Mutex
	relay *Relay // nil while the runtime has them
	saved map[unix.Signal]sigaction
}

var theCatcher = sync.OnceValues(func() (*catcher, error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("pipe", err)
	}
	_ = unix.SetNonblock(ends[1], true) // a handler must not wait
	pipeEnd, goHandler = int32(ends[1]), swapAction(unix.SIGSEGV, nil).handler
	c := &catcher{saved: map[unix.Signal]sigaction{}}
	go c.read(ends[0])
	return c, nil
})

func (c *catcher) read(pipe int) {
	// Signals that ldtui inherited as blocked have to reach some thread.
	runtime.LockOSThread()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{}, nil)
	raw := make([]byte, siginfoSize)
	for {
		var info siginfo
		if n, _ := unix.Read(pipe, raw); n < len(raw) {
			continue
		}
		_, _ = binary.Decode(raw, binary.LittleEndian, &info) // raw has the right size
		c.mu.Lock()
		r := c.relay
		c.mu.Unlock()
		if r != nil && int(info.Sender) != os.Getpid() { // as it is for ldtui's own SIGPIPE
			r.receive(info)
		}
	}
}

func (c *catcher) take(r *Relay) {
	const lastSignal, cancel, setxid = 64, 32, 33
	c.mu.Lock()
	defer c.mu.Unlock()
	c.relay = r
	anySignal, sentSignal := handlers()
	action := swapAction(unix.SIGSEGV, nil)
	for sig := unix.Signal(1); sig <= lastSignal; sig++ {
		switch sig {
		case unix.SIGKILL, unix.SIGSTOP, cancel, setxid: // the last two are libc's own
			continue
		case unix.SIGILL, unix.SIGTRAP, unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV, unix.SIGSYS,
			unix.SIGURG, unix.SIGPROF, unix.SIGCHLD, unix.SIGXCPU: // ldtui has these for reasons of its own
			action.handler = sentSignal
		default:
			action.handler = anySignal
		}
		if old := swapAction(sig, &action); old.handler != action.handler {
			c.saved[sig] = old
		}
	}
}

func (c *catcher) giveBack(r *Relay) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.relay != r {
		return
	}
	c.relay = nil
	for sig, action := range c.saved {
		swapAction(sig, &action)
	}
}
