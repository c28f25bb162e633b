package restart

import "ldtui/ptrace/machine"

// kind is a family of system calls that are finished in the same way.
type kind interface {
	// plan adds the steps that finish the frame's call, if it needs any.
	plan(*frame)
}

// The kinds that several numbers share.
var (
	read     = transfer{}
	write    = transfer{sends: true}
	readv    = transfer{buffers: vector}
	writev   = transfer{buffers: vector, sends: true}
	preadv2  = transfer{buffers: vector, rwFlags: 5}
	pwritev2 = transfer{buffers: vector, rwFlags: 5, sends: true}
	recvfrom = transfer{msgFlags: 3}
	sendto   = transfer{msgFlags: 3, sends: true}
	recvmsg  = transfer{buffers: message, msgFlags: 2}
	sendmsg  = transfer{buffers: message, msgFlags: 2, sends: true}

	sendfile      = fileCopy{to: 0, count: 3}
	splice        = fileCopy{to: 2, count: 4, spliceFlags: 5}
	copyFileRange = fileCopy{to: 2, count: 4}
)

var kinds = map[*machine.Arch]map[int64]kind{
	machine.AMD64: {
		0: read, 1: write, 19: readv, 20: writev, 327: preadv2, 328: pwritev2,
		45: recvfrom, 44: sendto, 47: recvmsg, 46: sendmsg, 299: recvmmsg{timespec64}, 307: sendmmsg{sendmsg: 46},
		43: accept{}, 288: accept{}, 42: connect{},
		40: sendfile, 275: splice, 326: copyFileRange, 318: getrandom{},
		232: wait{3, millis},     // epoll_wait
		281: wait{3, millis},     // epoll_pwait
		441: wait{3, timespec64}, // epoll_pwait2
		128: wait{2, timespec64}, // rt_sigtimedwait
		220: wait{3, timespec64}, // semtimedop
		208: getevents{timespec64}, 333: getevents{timespec64}, 426: uringEnter{},
	},
	machine.I386: {
		3: read, 4: write, 145: readv, 146: writev, 378: preadv2, 379: pwritev2,
		371: recvfrom, 369: sendto, 372: recvmsg, 370: sendmsg,
		337: recvmmsg{timespec32}, 417: recvmmsg{timespec64}, 345: sendmmsg{sendmsg: 370},
		364: accept{}, 362: connect{}, 102: socketcall{},
		187: sendfile, 239: sendfile, 313: splice, 377: copyFileRange, 355: getrandom{},
		256: wait{3, millis},     // epoll_wait
		319: wait{3, millis},     // epoll_pwait
		441: wait{3, timespec64}, // epoll_pwait2
		177: wait{2, timespec32}, // rt_sigtimedwait
		421: wait{2, timespec64}, // rt_sigtimedwait_time64
		420: wait{3, timespec64}, // semtimedop_time64
		117: ipc{},
		247: getevents{timespec32}, 385: getevents{timespec32}, 416: getevents{timespec64}, 426: uringEnter{},
	},
	machine.ARM64: {
		63: read, 64: write, 65: readv, 66: writev, 286: preadv2, 287: pwritev2,
		207: recvfrom, 206: sendto, 212: recvmsg, 211: sendmsg, 243: recvmmsg{timespec64}, 269: sendmmsg{sendmsg: 211},
		202: accept{}, 242: accept{}, 203: connect{},
		71: sendfile, 76: splice, 285: copyFileRange, 278: getrandom{},
		22:  wait{3, millis},     // epoll_pwait
		441: wait{3, timespec64}, // epoll_pwait2
		137: wait{2, timespec64}, // rt_sigtimedwait
		192: wait{3, timespec64}, // semtimedop
		4:   getevents{timespec64}, 292: getevents{timespec64}, 426: uringEnter{},
	},
}

var ppoll = map[*machine.Arch]int64{machine.AMD64: 271, machine.I386: 309, machine.ARM64: 73}

// socketcall is how i386 programs make socket calls. The rest is made directly.
type socketcall struct{}

func (socketcall) plan(f *frame) {
	direct, ok := map[uint64]struct {
		number int64
		args   int
	}{
		3: {362, 3}, 5: {364, 3}, 18: {364, 4}, // connect, accept, accept4
		9: {369, 4}, 10: {371, 4}, 11: {369, 6}, 12: {371, 6}, // send, recv, sendto, recvfrom
		16: {370, 3}, 17: {372, 3}, 19: {337, 5}, 20: {345, 4}, // sendmsg, recvmsg, recvmmsg, sendmmsg
	}[f.call.Args[0]]
	if args := f.load(f.call.Args[1], 4, direct.args); ok && args != nil {
		f.call.Number, f.call.Args = direct.number, [6]uint64{}
		copy(f.call.Args[:], args)
		kinds[f.Arch][direct.number].plan(f)
	}
}

// ipc is the same for System V calls.
type ipc struct{}

func (ipc) plan(f *frame) {
	const semtimedop = 4
	if uint16(f.call.Args[0]) == semtimedop {
		wait{5, timespec32}.plan(f)
	}
}
