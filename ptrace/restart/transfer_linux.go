package restart

import "golang.org/x/sys/unix"

// Limits of the kernel's.
const (
	maxCount  = 0x7ffff000 // MAX_RW_COUNT
	maxVector = 1024       // UIO_MAXIOV
)

// buffers is how a call names its bytes, in its second and third argument.
type buffers int

const (
	flat    buffers = iota // an address and a size
	vector                 // an array of struct iovec, and its length
	message                // a struct msghdr
)

// The words of a struct msghdr, and the one that a struct mmsghdr adds.
const (
	msgIov, msgIovLen, msgControl, msgLen = 2, 3, 4, 7
	msgWords, mmsgWords                   = 7, 8
)

// transfer is a read or a write of any form.
type transfer struct {
	buffers  buffers
	sends    bool
	msgFlags int // which argument has MSG_ flags, if any
	rwFlags  int // the same for RWF_ flags
}

// span is a struct iovec.
type span struct{ addr, size uint64 }

func sum(spans []span) (total uint64) {
	for _, s := range spans {
		total += s.size
	}
	return total
}

// spans gives a call's buffers, and the address of the program's array of them.
func (t transfer) spans(f *frame, args [6]uint64) (spans []span, array uint64) {
	array, count := args[1], args[2]
	switch t.buffers {
	case flat:
		return []span{{array, count}}, 0
	case message:
		header := f.load(args[1], f.Arch.WordSize, msgWords)
		if header == nil {
			return nil, 0
		}
		array, count = header[msgIov], header[msgIovLen]
	}
	words := f.load(array, f.Arch.WordSize, 2*int(min(count, maxVector)))
	for i := 0; i < len(words); i += 2 {
		spans = append(spans, span{words[i], words[i+1]})
	}
	return spans, array
}

func (t transfer) flags(args [6]uint64) (flags uint64) {
	if t.msgFlags != 0 {
		flags = args[t.msgFlags]
	}
	if t.rwFlags != 0 && args[t.rwFlags]&unix.RWF_NOWAIT != 0 {
		flags |= unix.MSG_DONTWAIT
	}
	return flags
}

func (t transfer) plan(f *frame) {
	c, done := f.call, uint64(f.end.Total)
	switch {
	case c.Result == eintr && f.describe(c.Args[0]).fileType == unix.S_IFSOCK:
		f.retry(t.sends, unix.EAGAIN)
		return
	case interrupted(c.Result) && !t.sends:
		keepTerminalTimeout(f)
		return
	case done == 0 || t.flags(c.Args)&unix.MSG_DONTWAIT != 0:
		return
	}
	spans, _ := t.spans(f, c.Args)
	want := min(sum(spans), maxCount)
	if done >= want {
		return
	}
	d := f.describe(c.Args[0])
	want = t.awaited(f, d, want)
	if done >= want {
		return
	}
	if t.flags(c.Args)&unix.MSG_PEEK != 0 { // it has taken nothing
		f.call.Result = eintr
		return
	}
	if done != f.call.moved { // a timeout is for one wait
		f.call.deadline = 0
	}
	if f.addPoll(d, t.sends, 0) {
		t.addRest(f, c.Number, c.Args, done, want)
	}
}

// awaited gives how many of the bytes that a call has room for it moves before it returns.
func (t transfer) awaited(f *frame, d descriptor, room uint64) uint64 {
	switch {
	case d.endless:
		return room
	case !d.blocks || d.fileType != unix.S_IFIFO && d.fileType != unix.S_IFSOCK && d.fileType != unix.S_IFCHR:
		return 0
	case t.sends:
		return room
	case t.buffers == message && d.local && t.takesControl(f):
		return 0 // descriptors end any such read, and the rest could lose them
	case d.stream && t.flags(f.call.Args)&unix.MSG_WAITALL != 0:
		return room
	}
	return min(room, d.least)
}

func (transfer) takesControl(f *frame) bool {
	header := f.load(f.call.Args[1], f.Arch.WordSize, msgWords)
	return header == nil || header[msgControl] != 0
}

// addRest adds the steps that move a call's bytes from offset done up to want.
func (t transfer) addRest(f *frame, number int64, args [6]uint64, done, want uint64) {
	const maxCopied = 8 // a stack may be small
	spans, array := t.spans(f, args)
	var rest []span
	var offset uint64
	for _, s := range spans {
		if offset+s.size <= done {
			array += 2 * f.Arch.WordSize
		} else if offset < want {
			skip := done - min(done, offset)
			rest = append(rest, span{s.addr + skip, min(s.size, want-offset) - skip})
		}
		offset += s.size
	}
	if t.msgFlags != 0 { // the first part has had the address, and these
		args[t.msgFlags] &^= unix.MSG_FASTOPEN | unix.MSG_ZEROCOPY
		args[4], args[5] = 0, 0
	}
	add := func(addr, count, size uint64) {
		if t.buffers == message {
			args[1] = f.store(f.Arch.WordSize, 0, 0, addr, count, 0, 0, 0)
		} else {
			args[1], args[2] = addr, count
		}
		f.addStep(number, args, int64(size))
	}
	if len(rest) == 0 {
		return
	}
	if t.buffers == flat {
		add(rest[0].addr, rest[0].size, rest[0].size)
		return
	}
	copied := rest[:min(len(rest), maxCopied)]
	var words []uint64
	for _, s := range copied {
		words = append(words, s.addr, s.size)
	}
	add(f.store(f.Arch.WordSize, words...), uint64(len(copied)), sum(copied))
	if len(rest) > maxCopied {
		add(array+maxCopied*2*f.Arch.WordSize, uint64(len(rest)-maxCopied), sum(rest[maxCopied:]))
	}
}

// keepTerminalTimeout serves a read that waits VTIME for its first byte. The kernel
// restarts it with its whole timeout, so the frame is only there to remember the deadline.
func keepTerminalTimeout(f *frame) {
	d := f.describe(f.call.Args[0])
	switch {
	case !d.terminal || d.least > 0 || d.receiveTimeout == 0:
	case f.timeLeft(d.receiveTimeout) == 0 && (f.call.woken || !f.call.resumed):
		f.call.Result = 0
	default:
		f.addStep(f.call.Number, f.call.Args, anyResult)
	}
}

// fileCopy moves bytes between two descriptors. The kernel keeps its offsets up to date.
type fileCopy struct {
	to, count   int // which arguments
	spliceFlags int
}

func (k fileCopy) plan(f *frame) {
	args, done := f.call.Args, uint64(f.end.Total)
	want := min(args[k.count], maxCount)
	if done == 0 || done >= want {
		return
	}
	// A pipe at either end stops the call by itself, once it is full or empty.
	if d := f.describe(args[k.to]); !d.blocks || d.fileType == unix.S_IFIFO {
		return
	}
	if k.spliceFlags != 0 {
		args[k.spliceFlags] |= unix.SPLICE_F_NONBLOCK
	}
	args[k.count] = want - done
	f.addStep(f.call.Number, args, anyResult)
}

type getrandom struct{}

func (getrandom) plan(f *frame) {
	args, done := f.call.Args, uint64(f.end.Total)
	if want := min(args[1], maxCount); 0 < done && done < want {
		args[0], args[1] = args[0]+done, want-done
		f.addStep(f.call.Number, args, anyResult)
	}
}
