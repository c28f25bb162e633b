package rtld

import (
	"strconv"

	"golang.org/x/sys/unix"

	"ldtui/elf/search"
)

// pinnedRoot keeps a process's own root folder and mounts open. /proc/PID/root
// goes with the process, which may have exited before its last events are handed
// out, or before its children have.
type pinnedRoot struct {
	folder, mounts int
	users          int
}

// pinRoot makes the image's root a path that outlasts the process, unless it is ldtui's own.
func (t *thread) pinRoot() {
	if t.root == "" {
		return
	}
	folder, err := unix.Open(string(t.root), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	mounts, _ := unix.Open(t.Proc("ns/mnt"), readFlags, 0)
	t.pin, t.root = &pinnedRoot{folder: folder, mounts: mounts, users: 1}, search.Root("/proc/self/fd/"+strconv.Itoa(folder))
}

// unpinRoot ends one use of a root, once the events so far have been handed out.
func (q *Queue) unpinRoot(r *pinnedRoot) {
	if r == nil {
		return
	}
	r.users--
	if r.users == 0 {
		q.enqueue(nil, queued{release: func() { _, _ = unix.Close(r.folder), unix.Close(r.mounts) }})
	}
}
