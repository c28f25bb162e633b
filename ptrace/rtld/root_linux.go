package rtld

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"ldtui/elf/search"
)

// pinnedRoot keeps a root folder and its mounts open. /proc/PID/root goes with the
// process, which may have exited before its last events are handed out, or before its
// children have.
type pinnedRoot struct {
	id             rootID
	folder, mounts int
	holders
}

// rootID lets the processes of one container share a pin.
type rootID struct {
	namespace            string
	mount, device, inode uint64
}

// pinRoot makes the image's root a path that outlasts the process, unless it is ldtui's own.
func (t *thread) pinRoot() {
	var st unix.Statx_t
	if t.root == "" || unix.Statx(unix.AT_FDCWD, string(t.root), 0, unix.STATX_INO|unix.STATX_MNT_ID, &st) != nil {
		return
	}
	namespace, _ := os.Readlink(t.Proc("ns/mnt"))
	id := rootID{namespace, st.Mnt_id, unix.Mkdev(st.Dev_major, st.Dev_minor), st.Ino}
	if t.pins[id] == nil {
		folder, err := unix.Open(string(t.root), unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return
		}
		mounts, _ := unix.Open(t.Proc("ns/mnt"), readFlags, 0)
		t.pins[id] = &pinnedRoot{id: id, folder: folder, mounts: mounts}
	}
	t.pin = t.pins[id]
	t.pin.holds++
	t.root = search.Root("/proc/self/fd/" + strconv.Itoa(t.pin.folder))
}

func (r *run) unpinRoot(pin *pinnedRoot) {
	closeIt := func() {
		delete(r.pins, pin.id)
		_, _ = unix.Close(pin.folder), unix.Close(pin.mounts)
	}
	if pin != nil && r.release(&pin.holders, closeIt) {
		r.Flush()
	}
}
