package ptrace

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// A process gets the ring as System V memory, which takes one system call, no descriptor and
// no path. One that cannot, as in another IPC namespace, is sent a memory file through a socket.

// ringName is what /proc/PID/maps calls that file.
const ringName = "ldtui"

// sysvMemory is a segment in System V memory.
type sysvMemory struct {
	id  int
	uid int   // of the user who may attach it, besides the tracer's
	err error // why the segment is private instead
}

func newSysvMemory() (shared sysvMemory, memory []byte, err error) {
	shared.uid = os.Geteuid()
	shared.id, shared.err = unix.SysvShmGet(unix.IPC_PRIVATE, ringSize, 0o600)
	if shared.err == nil {
		memory, shared.err = unix.SysvShmAttach(shared.id, 0, 0)
		// Linux lets others attach it still, and frees it after the last user.
		_, _ = unix.SysvShmCtl(shared.id, unix.IPC_RMID, nil)
	}
	if shared.err != nil { // the tracer needs a futex to sleep on all the same
		memory, err = unix.Mmap(-1, 0, ringSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS)
	}
	return shared, memory, err
}

// lendTo lets a process attach the memory that has changed to another user, as one under a root tracer can.
func (m *sysvMemory) lendTo(uid int) error {
	if m.err != nil || uid == m.uid {
		return m.err
	}
	desc := unix.SysvShmDesc{Perm: unix.SysvIpcPerm{Uid: uint32(uid), Gid: uint32(os.Getegid()), Mode: 0o600}}
	_, err := unix.SysvShmCtl(m.id, unix.IPC_SET, &desc)
	m.uid = uid
	return err
}

// newMemoryFile is sealed, or a process could shrink it under the tracer.
func newMemoryFile() (*os.File, []byte, error) {
	fd, err := unix.MemfdCreate(ringName, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fd), ringName)
	var memory []byte
	if err = file.Truncate(int64(ringSize)); err == nil {
		_, err = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_SEAL)
	}
	if err == nil {
		memory, err = unix.Mmap(fd, 0, ringSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, memory, nil
}

var ownIPC = sync.OnceValue(func() string {
	namespace, _ := os.Readlink("/proc/self/ns/ipc")
	return namespace
})

// mapRing gives the process the ring, in the place of an earlier one unless over is zero.
func (in *injector) mapRing(uid int, over uint64) (uint64, error) {
	const shmRemap = 0x4000
	ring := in.Process.tracer.ring
	if theirs, _ := os.Readlink(in.Proc("ns/ipc")); theirs == ownIPC() && ring.sysv.lendTo(uid) == nil {
		addr, err := in.call(in.Process.Space.Arch.Syscalls.Shmat, uint64(ring.sysv.id), over, min(over, 1)*shmRemap)
		if err == nil || errors.Is(err, errGone) {
			in.Process.Space.segment = ring.segments[0]
			return addr, err
		}
	}
	if err := ring.openFile(); err != nil {
		return 0, err
	}
	in.Process.Space.segment = ring.segments[1]
	fd, err := in.receive(ring.file)
	if err != nil {
		return 0, err
	}
	calls, flags := in.Process.Space.Arch.Syscalls, unix.MAP_SHARED|min(over, 1)*unix.MAP_FIXED
	addr, err := in.call(calls.Mmap, over, uint64(ringSize), unix.PROT_READ|unix.PROT_WRITE, flags, fd)
	return addr, errors.Join(err, in.close(fd))
}

func (in *injector) close(fd uint64) error {
	_, err := in.call(in.Process.Space.Arch.Syscalls.Close, fd)
	return err
}

// receive gives the process a descriptor of one of the tracer's files.
func (in *injector) receive(file *os.File) (fd uint64, err error) {
	space := in.Process.Space
	calls, word := space.Arch.Syscalls, space.Arch.WordSize
	if !in.filters.allow(space.Arch, space.scratch, calls.Close, 3) {
		return 0, errFiltered
	}
	if _, err := in.call(calls.Socketpair, unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0, in.buffer); err != nil {
		return 0, err
	}
	pair := make([]byte, 8)
	if err := space.Read(in.buffer, pair); err != nil {
		return 0, err
	}
	sender, receiver := Uint(pair[:4]), Uint(pair[4:])
	defer func() { err = errors.Join(err, in.close(sender), in.close(receiver)) }()
	if err := in.sendThrough(int(sender), file); err != nil {
		return 0, err
	}

	// A struct msghdr of seven words with no data, and then its struct cmsghdr and one descriptor.
	control, headerSize := in.buffer+7*word, word+8
	message := make([]byte, bufferSize)
	binary.LittleEndian.PutUint64(message[4*word:], control)
	binary.LittleEndian.PutUint64(message[5*word:], headerSize+word)
	if err := space.Write(in.buffer, message); err != nil {
		return 0, err
	}
	if _, err := in.call(calls.Recvmsg, receiver, in.buffer, unix.MSG_DONTWAIT|unix.MSG_CMSG_CLOEXEC); err != nil {
		return 0, err
	}
	received := make([]byte, headerSize+4)
	if err := space.Read(control, received); err != nil || Uint(received[:word]) == 0 {
		return 0, errors.Join(err, errors.New("it could not be given a descriptor"))
	}
	return Uint(received[headerSize:]), nil
}

// sendThrough sends a file from one of the process's own sockets.
func (in *injector) sendThrough(socket int, file *os.File) error {
	process, err := unix.PidfdOpen(in.Process.PID, 0)
	if err == nil {
		defer unix.Close(process)
		socket, err = unix.PidfdGetfd(process, socket, 0)
	}
	if err != nil {
		return fmt.Errorf("it is beyond System V memory, and pidfd_getfd (Linux 5.6) fails: %w", err)
	}
	defer unix.Close(socket)
	return unix.Sendmsg(socket, nil, unix.UnixRights(int(file.Fd())), nil, 0)
}
