package rtld

import (
	"strconv"

	"golang.org/x/sys/unix"

	"ldtui/elf/search"
	"ldtui/trace"
)

// pinnedRoot keeps a process's own root folder and mounts open. /proc/PID/root
// goes with the process, which may have exited before the evidence for its last
// events is gathered, or before its children have.
type pinnedRoot struct {
	folder, mounts int
	users          int // processes whose events have been handed out in part
}

// pinRoot makes fs.root a path that outlasts the process. It returns nil for a
// process that shares ldtui's root.
func (t *thread) pinRoot(fs *fileSystem) *pinnedRoot {
	if fs.root == "" {
		return nil
	}
	folder, err := unix.Open(string(fs.root), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	mounts, _ := unix.Open(t.Proc("ns/mnt"), readFlags, 0)
	pin := &pinnedRoot{folder: folder, mounts: mounts}
	fs.root = pin.path()
	return pin
}

func (r *pinnedRoot) path() search.Root {
	return search.Root("/proc/self/fd/" + strconv.Itoa(r.folder))
}

// useRoot notes which root a process has, if any of its own. It is called as the
// events are handed out.
func (w *watcher) useRoot(pid int, root *pinnedRoot) {
	old := w.roots[pid]
	if delete(w.roots, pid); root != nil {
		w.roots[pid] = root
		root.users++
	}
	if old == nil {
		return
	}
	if old.users--; old.users == 0 {
		w.evidence.ForgetRoot(old.path())
		_, _ = unix.Close(old.folder), unix.Close(old.mounts)
	}
}

// enterRoot comes before an event's evidence is gathered.
func (w *watcher) enterRoot(e *queued) {
	if _, exec := e.Data.(*trace.Exec); exec && e.root != nil {
		w.useRoot(e.PID, e.root)
		w.evidence.SetRoot(e.PID, e.root.path())
	} else if exec && w.roots[e.PID] != nil {
		w.useRoot(e.PID, nil)
		w.evidence.SetRoot(e.PID, "")
	}
}

// passRoot comes after it.
func (w *watcher) passRoot(pid int, data trace.Data) {
	switch d := data.(type) {
	case *trace.Fork:
		w.useRoot(d.Child, w.roots[pid])
	case *trace.Exit, *trace.Detach:
		w.useRoot(pid, nil)
	}
}

func (w *watcher) unpinRoots() {
	for w.queue.len() > 0 {
		if e := w.queue.pop(); e.root != nil {
			w.useRoot(e.PID, e.root)
		}
	}
	for pid := range w.roots {
		w.useRoot(pid, nil)
	}
}
