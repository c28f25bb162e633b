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

// messages collects the errors that the loader throws, and what it prints.
type messages struct {
	*thread
	inDebugLine bool
	errorBuffer uint64 // where musl is writing dlerror's text
	unprinted   string // the start of a line of musl's
}

func (ms *messages) errorThrown(h *ptrace.Hit) {
	ms.thrown(unix.Errno(int32(h.Args[0])), ms.space.Text(h.Args[1]), ms.space.Text(h.Args[3]))
	ms.endInternalOpen(h.Args[4])
}

func (ms *messages) exceptionThrown(h *ptrace.Hit) {
	if texts, err := ms.space.Words(h.Args[1], 2); err == nil {
		ms.thrown(unix.Errno(int32(h.Args[0])), ms.space.Text(texts[0]), ms.space.Text(texts[1]))
	}
	ms.endInternalOpen(h.Args[3])
}

// endInternalOpen sees whether an error ends a load that libc makes by itself,
// which never returns from a failure: it throws the error again.
func (ms *messages) endInternalOpen(thrower uint64) {
	loader, top := ms.byID[ms.loader], *ms.top()
	call, opening := top.data.(*trace.Dlopen)
	if opening && call.Func == trace.InternalOpen && loader.file.sites.InternalOpen.Contains(thrower-1-loader.Base) {
		ms.frames = ms.frames[:len(ms.frames)-1]
		ms.dl.leaveOpen(top, call, 0)
	}
}

// thrown keeps an error, worded as dlerror would, in case the call at hand fails.
// The loader catches many that do not matter.
func (ms *messages) thrown(errno unix.Errno, object, message string) {
	if object != "" {
		message = object + ": " + message
	}
	if errno != 0 {
		text := errno.Error()
		message += ": " + strings.ToUpper(text[:1]) + text[1:]
	}
	ms.readArgv0()
	top := ms.top()
	top.err, ms.request = ms.hideArgv0(message), nil
	if _, opening := top.data.(*trace.Dlopen); opening {
		ms.relocator.abandonRelocation()
	}
}

// writtenText reads what a call of writev is about to write.
func (ms *messages) writtenText(h *ptrace.Hit) string {
	parts, _ := ms.space.Words(h.Args[1], 2*int(min(uint32(h.Args[2]), maxMessageParts)))
	var text strings.Builder
	for ; len(parts) >= 2; parts = parts[2:] {
		text.WriteString(ms.writtenPart(parts[0], parts[1]))
	}
	return text.String()
}

func (ms *messages) writtenPart(addr, size uint64) string {
	part := make([]byte, min(size, maxMessagePart))
	return string(part[:ms.space.ReadSome(addr, part)])
}

func (ms *messages) printed(message string) {
	// LD_DEBUG starts each line with the process ID, and may write it in parts.
	if tag, _, ok := strings.Cut(message, ":\t"); ms.inDebugLine || ok && strings.Trim(tag, " 0123456789") == "" {
		ms.inDebugLine = !strings.HasSuffix(message, "\n")
		return
	}
	ms.readArgv0()
	message = ms.hideArgv0(strings.TrimPrefix(message, ms.argv0+": "))
	for _, fatal := range []string{"symbol lookup error: ", "relocation error: ", "error while loading shared libraries: "} {
		if strings.Contains(message, fatal) {
			ms.relocator.abandonRelocation()
		}
	}
	message = strings.TrimSpace(message)
	if message != "" {
		ms.request = nil
		ms.emit(&trace.Message{Text: message})
	}
}
