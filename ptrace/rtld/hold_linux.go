package rtld

import (
	"golang.org/x/sys/unix"

	"ldtui/trace"
)

// ldtui holds no file longer than the program does. Each loaded object holds its file. A
// thread holds those that its loader has tried or unloaded, until the loader's call is over.

// holders counts the users of something that is closed after the last.
type holders struct {
	holds    int
	releases int // that wait in the queue, behind events which need it open
}

// release ends one hold, and reports whether that was the last. If none has been taken again
// by the time that the events so far have been handed out, it calls closeIt.
func (q *Queue) release(h *holders, closeIt func()) (last bool) {
	h.holds--
	if h.holds > 0 {
		return false
	}
	h.releases++
	q.later(func() {
		h.releases--
		if h.releases == 0 && h.holds == 0 {
			closeIt()
		}
	})
	return true
}

// use takes a hold on a process's behalf.
func (b *binary) use() {
	b.holds++
	b.users++
}

// Overdue reports whether, since the last call, a later stage has been left as the last holder of a
// file. That stage has to finish before the program goes on.
func (w *Watcher) Overdue() bool {
	overdue := w.run.overdue
	w.run.overdue = false
	return overdue
}

// releaseFiles closes the files that nobody else holds at once, since the program may be
// about to delete or unmount them.
func (r *run) releaseFiles(files []*binary) {
	closing := false
	for _, file := range files {
		closing = r.release(&file.holders, file.Close) || closing
		file.users--
		r.overdue = r.overdue || file.users == 0 && file.holds > 0
	}
	if closing {
		r.files.scanForUnusual()
		r.Flush()
	}
}

// readFile takes the results of an open, and closes the descriptor.
func (t *thread) readFile(fd int, err error) (*binary, error) {
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	file, err := t.files.read(fd)
	if err != nil {
		return nil, err
	}
	file.use()
	t.heldFiles = append(t.heldFiles, file)
	return file, nil
}

// drop takes an object out of the image. The thread takes over its hold.
func (t *thread) drop(o *object) {
	t.remove(o)
	t.heldFiles = append(t.heldFiles, o.file)
}

// settleFiles releases the thread's files, unless the loader is still at work on them.
func (t *thread) settleFiles() {
	if _, opening := t.top().data.(*trace.Dlopen); !opening && t.file == nil {
		t.releaseHeld()
	}
}

func (t *thread) releaseHeld() {
	files := t.heldFiles
	t.heldFiles = nil
	t.releaseFiles(files)
}

// holdCopy takes the holds of an image that fork has copied.
func (im *image) holdCopy() {
	im.users = 1
	if im.pin != nil {
		im.pin.holds++
	}
	for _, o := range im.byAddr {
		o.file.use()
	}
}

// releaseImage ends one process's use of an image.
func (r *run) releaseImage(im *image) {
	im.users--
	if im.users > 0 {
		return
	}
	files := make([]*binary, len(im.byAddr))
	for i, o := range im.byAddr {
		files[i] = o.file
	}
	r.releaseFiles(files)
	r.unpinRoot(im.pin)
}

// reopen brings back the file of an unloaded object, if it is still on the disk.
func (t *thread) reopen(o *object) {
	if o.file.Closed() && !processRelative(o.Path) && t.isFile(o.Path, o.file.id) {
		_, _ = t.readFile(t.open(o.Path)) // it only adds names
	}
}
