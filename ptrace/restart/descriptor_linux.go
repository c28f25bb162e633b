package restart

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// descriptor is what decides how a call on one of the thread's descriptors ends.
type descriptor struct {
	fileType uint32 // as in st_mode
	blocks   bool
	endless  bool // as /dev/zero and /dev/urandom are, which fill any buffer
	local    bool // a Unix socket
	stream   bool // a socket that keeps no boundaries
	terminal bool // in non-canonical mode

	// unknownTimeouts is set where the kernel does not lend the descriptor out.
	unknownTimeouts             bool
	sendTimeout, receiveTimeout time.Duration
	least                       uint64 // bytes that a read waits for
}

func (t Thread) proc(folder string, fd uint64) string {
	return fmt.Sprintf("/proc/%d/%s/%d", t.TID, folder, int32(fd))
}

func (t Thread) describe(fd uint64) (d descriptor) {
	const memoryDevices, ptyMaster = 1, 5<<8 | 2
	var st unix.Stat_t
	if unix.Stat(t.proc("fd", fd), &st) != nil {
		return d
	}
	info, _ := os.ReadFile(t.proc("fdinfo", fd))
	var position, flags int64
	_, err := fmt.Sscanf(string(info), "pos: %d\nflags: %o", &position, &flags)
	d.fileType, d.blocks = st.Mode&unix.S_IFMT, err == nil && flags&unix.O_NONBLOCK == 0
	switch d.fileType {
	case unix.S_IFSOCK:
		if !t.borrow(fd, d.readSocket) {
			name := make([]byte, 32)
			n, _ := unix.Getxattr(t.proc("fd", fd), "system.sockprotoname", name)
			protocol := string(name[:max(n, 0)])
			d.unknownTimeouts, d.local = true, strings.HasPrefix(protocol, "UNIX")
			d.stream = strings.HasPrefix(protocol, "TCP") || strings.HasPrefix(protocol, "UNIX-STREAM")
		}
	case unix.S_IFCHR:
		d.endless = unix.Major(st.Rdev) == memoryDevices
		// Other devices may mind a close, and a master answers with the settings of its slave.
		path, _ := os.Readlink(t.proc("fd", fd))
		if (strings.HasPrefix(path, "/dev/tty") || strings.HasPrefix(path, "/dev/pts/")) && st.Rdev != ptyMaster {
			t.borrow(fd, d.readTerminal)
		}
	}
	return d
}

// borrow calls use with a copy of a descriptor, and reports whether it could.
func (t Thread) borrow(fd uint64, use func(fd int)) bool {
	const pidfdThread = unix.O_EXCL // since Linux 6.9
	owner, err := unix.PidfdOpen(t.TID, pidfdThread)
	if err != nil {
		if owner, err = unix.PidfdOpen(t.PID, 0); err != nil {
			return false
		}
	}
	defer unix.Close(owner)
	own, err := unix.PidfdGetfd(owner, int(int32(fd)), 0)
	if err != nil {
		return false
	}
	defer unix.Close(own)
	use(own)
	return true
}

func (d *descriptor) readSocket(fd int) {
	option := func(name int) int {
		value, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, name)
		return value
	}
	timeout := func(name int) time.Duration {
		value, _ := unix.GetsockoptTimeval(fd, unix.SOL_SOCKET, name)
		return time.Duration(value.Nano())
	}
	d.local = option(unix.SO_DOMAIN) == unix.AF_UNIX
	d.stream = option(unix.SO_TYPE) == unix.SOCK_STREAM && option(unix.SO_PROTOCOL) != unix.IPPROTO_SCTP
	d.sendTimeout, d.receiveTimeout = timeout(unix.SO_SNDTIMEO), timeout(unix.SO_RCVTIMEO)
	if d.stream {
		d.least = uint64(option(unix.SO_RCVLOWAT))
	}
}

func (d *descriptor) readTerminal(fd int) {
	if mode, err := unix.IoctlGetTermios(fd, unix.TCGETS); err == nil && mode.Lflag&unix.ICANON == 0 {
		d.terminal, d.least, d.receiveTimeout = true, uint64(mode.Cc[unix.VMIN]), time.Duration(mode.Cc[unix.VTIME])*time.Second/10
	}
}

// addPoll waits until the call's descriptor is ready, and reports whether the call goes on.
// The rest of a call would be restarted after a signal handler, where the whole call
// returns its count, and would start its timeout afresh. ppoll does neither.
//
// expired is the result of a call that times out with nothing done.
func (f *frame) addPoll(d descriptor, sends bool, expired unix.Errno) bool {
	events, timeout, trouble := uint32(unix.POLLIN), d.receiveTimeout, uint32(unix.POLLERR)
	if sends {
		events, timeout, trouble = unix.POLLOUT, d.sendTimeout, unix.POLLERR|unix.POLLHUP
	}
	var spec uint64
	if timeout > 0 {
		left := f.timeLeft(timeout)
		if left == 0 && f.call.woken { // ppoll cannot tell when some sockets are ready
			if f.end.Total == 0 {
				f.call.Result = -int64(expired)
			}
			return false
		}
		spec = f.storeTimespec(f.Arch.WordSize, left)
	}
	// ppoll would wait for more bytes than the call still needs.
	early := !sends && d.least > 1 && f.end.Total > 0 && (!d.terminal || timeout == 0)
	if f.filtered || d.unknownTimeouts || early {
		return true
	}
	// A socket that fails in the middle of a call keeps the error, and SIGPIPE, for the next.
	if d.fileType == unix.S_IFSOCK && f.end.Total > 0 {
		f.end.Stop = trouble << 16
	}
	f.end.FD, f.end.Events = uint32(f.call.Args[0]), events
	s := f.addStep(ppoll[f.Arch], [6]uint64{f.endAt + pollOffset, 1, spec}, 1)
	s.Counter, s.IfZero = f.endAt+unusedOffset, -int64(expired)
	return true
}

// retry finishes a socket call that has done nothing. Only one with a timeout fails with EINTR.
func (f *frame) retry(sends bool, expired unix.Errno) {
	if f.call.Result != eintr {
		return
	}
	if d := f.describe(f.call.Args[0]); d.fileType == unix.S_IFSOCK && !d.unknownTimeouts && f.addPoll(d, sends, expired) {
		f.addStep(f.call.Number, f.call.Args, anyResult)
	}
}

type (
	accept  struct{}
	connect struct{}
)

func (accept) plan(f *frame) { f.retry(false, unix.EAGAIN) }

func (connect) plan(f *frame) {
	if f.call.Result == eintr && f.describe(f.call.Args[0]).local {
		f.retry(true, unix.EAGAIN)
	} else {
		f.retry(true, unix.EINPROGRESS)
	}
}
