package restart

import (
	"slices"

	"golang.org/x/sys/unix"
)

// The arguments of sendmmsg and recvmmsg.
const mmsgVector, mmsgCount, mmsgFlags, mmsgTimeout = 1, 2, 3, 4

// addLaterMessages adds the step for the messages that a call has not begun, if any.
func (f *frame) addLaterMessages() {
	args, done := f.call.Args, uint64(f.end.Total)
	if count := min(uint64(uint32(args[mmsgCount])), maxVector); done < count {
		args[mmsgVector], args[mmsgCount] = args[mmsgVector]+done*mmsgWords*f.Arch.WordSize, count-done
		f.addStep(f.call.Number, args, anyResult)
	}
}

// sendmmsg counts a message that it has sent only in part.
type sendmmsg struct{ sendmsg int64 }

func (k sendmmsg) plan(f *frame) {
	c, done, word := f.call, uint64(f.end.Total), f.Arch.WordSize
	if done == 0 {
		f.retry(true, unix.EAGAIN)
		return
	}
	last := [6]uint64{c.Args[0], c.Args[mmsgVector] + (done-1)*mmsgWords*word, c.Args[mmsgFlags]}
	sent := f.load(last[1]+msgLen*word, 4, 1)
	spans, _ := sendmsg.spans(f, last)
	if sent == nil || c.Args[mmsgFlags]&unix.MSG_DONTWAIT != 0 || sent[0] >= sum(spans) && done >= c.Args[mmsgCount] {
		return
	}
	f.call.deadline = 0
	if d := f.describe(c.Args[0]); !d.blocks || !f.addPoll(d, true, 0) {
		return
	}
	first := len(f.steps)
	sendmsg.addRest(f, k.sendmsg, last, sent[0], sum(spans))
	for i := range f.steps[first:] {
		f.steps[first+i].Counter = last[1] + msgLen*word
	}
	f.addLaterMessages()
}

// recvmmsg waits for all of its messages, or until the kernel has counted its timeout down.
type recvmmsg struct{ form timeForm }

func (k recvmmsg) plan(f *frame) {
	c, done := f.call, uint64(f.end.Total)
	if done == 0 {
		f.retry(false, unix.EAGAIN)
		return
	}
	if done >= c.Args[mmsgCount] || c.Args[mmsgFlags]&(unix.MSG_DONTWAIT|unix.MSG_WAITFORONE) != 0 ||
		slices.Equal(f.load(c.Args[mmsgTimeout], uint64(k.form), 2), []uint64{0, 0}) {
		return
	}
	d, errno := f.describe(c.Args[0]), 0
	if !d.blocks {
		return
	}
	// Most kernels leave the interruption in the socket, as the error of the next call.
	known := f.borrow(c.Args[0], func(fd int) { errno, _ = unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ERROR) })
	if done != c.moved {
		f.call.deadline = 0
	}
	if known && (errno == 0 || interrupted(-int64(errno))) && f.addPoll(d, false, 0) {
		f.addLaterMessages()
	}
}
