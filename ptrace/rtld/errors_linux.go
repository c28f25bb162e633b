package rtld

import (
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/trace"
)

// Bounds on one message of the loader.
const (
	maxMessageParts = 64 // glibc's NIOVMAX
	maxMessagePart  = 1 << 16
)

func (w *watcher) errorThrown(t *thread, h *ptrace.Hit) {
	w.thrown(t, unix.Errno(int32(h.Args[0])), t.space.Text(h.Args[1]), t.space.Text(h.Args[3]))
	w.endInternalOpen(t, h.Args[4])
}

func (w *watcher) exceptionThrown(t *thread, h *ptrace.Hit) {
	if texts, err := t.space.Words(h.Args[1], 2); err == nil {
		w.thrown(t, unix.Errno(int32(h.Args[0])), t.space.Text(texts[0]), t.space.Text(texts[1]))
	}
	w.endInternalOpen(t, h.Args[3])
}

// endInternalOpen sees whether an error ends a load that libc makes by itself,
// which never returns from a failure: it throws the error again.
func (w *watcher) endInternalOpen(t *thread, thrower uint64) {
	loader, top := t.byID[t.loader], *t.top()
	if call, ok := top.data.(*trace.Dlopen); ok && call.Func == trace.InternalOpen && loader.file.sites.InternalOpen.Contains(thrower-1-loader.Base) {
		t.frames = t.frames[:len(t.frames)-1]
		w.leaveOpen(t, top, *call, 0)
	}
}

// thrown keeps an error, worded as dlerror would, in case the call at hand fails.
// The loader catches many that do not matter.
func (w *watcher) thrown(t *thread, errno unix.Errno, object, message string) {
	if object != "" {
		message = object + ": " + message
	}
	if errno != 0 {
		text := errno.Error()
		message += ": " + strings.ToUpper(text[:1]) + text[1:]
	}
	t.readArgv0()
	top := t.top()
	top.err, t.request = w.hideArgv0(t, message), nil
	if _, opening := top.data.(*trace.Dlopen); opening {
		w.abandonRelocation(t)
	}
}

func (w *watcher) printing(t *thread, h *ptrace.Hit) { w.printed(t, t.writtenText(h)) }

// writtenText reads what a call of writev is about to write.
func (t *thread) writtenText(h *ptrace.Hit) string {
	parts, _ := t.space.Words(h.Args[1], 2*int(min(uint32(h.Args[2]), maxMessageParts)))
	var text []byte
	for ; len(parts) >= 2; parts = parts[2:] {
		part := make([]byte, min(parts[1], maxMessagePart))
		text = append(text, part[:t.space.ReadSome(parts[0], part)]...)
	}
	return string(text)
}

func (w *watcher) printed(t *thread, message string) {
	// LD_DEBUG starts each line with the process ID, and may write it in parts.
	if tag, _, ok := strings.Cut(message, ":\t"); t.inDebugLine || ok && strings.Trim(tag, " 0123456789") == "" {
		t.inDebugLine = !strings.HasSuffix(message, "\n")
		return
	}
	t.readArgv0()
	message = w.hideArgv0(t, strings.TrimPrefix(message, t.argv0+": "))
	for _, fatal := range []string{"symbol lookup error: ", "relocation error: ", "error while loading shared libraries: "} {
		if strings.Contains(message, fatal) {
			w.abandonRelocation(t)
		}
	}
	if message = strings.TrimSpace(message); message != "" {
		t.request = nil
		w.emit(&trace.Message{Text: message})
	}
}
