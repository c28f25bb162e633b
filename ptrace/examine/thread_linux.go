package examine

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"ldtui/elf"
	"ldtui/ptrace/machine"
	"ldtui/trace"
	"ldtui/trace/memory"
)

const notStopped = "Thread %d cannot be looked at: it has ended, or it is blocked in the kernel, as in vfork."

func (e *examiner) threads() (page memory.Page) {
	for i, th := range e.thread.Process.Threads() {
		var pc uint64
		if stopped, ok := th.Halt(); ok {
			pc, _, _ = stopped.Registers()
		}
		name, _ := th.ReadProc("comm")
		row := e.pointer(fmt.Sprint(th.ID, " ", strings.TrimSuffix(string(name), "\n")), 0, pc)
		row.Follow = memory.Query{Topic: memory.Stack, TID: th.ID}
		page.Rows = append(page.Rows, row)
		if th == e.thread {
			page.Home = i
		}
	}
	return page
}

func registerNames(arch *machine.Arch) (general []string, pc, threadPointer string) {
	switch arch {
	case machine.AMD64:
		return strings.Fields("rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15"), "rip", "fs_base"
	case machine.I386:
		return strings.Fields("eax ecx edx ebx esp ebp esi edi"), "eip", "gs_base"
	}
	for i := range arch.Registers - 1 {
		general = append(general, "x"+strconv.Itoa(i))
	}
	return append(general, "sp"), "pc", "tpidr_el0"
}

// registers gives the program's own, even while the thread waits in a probe.
func (e *examiner) registers() memory.Page {
	stopped, ok := e.thread.Halt()
	if !ok {
		return nothing(notStopped, e.thread.ID)
	}
	pc, values, err := stopped.Registers()
	if err != nil {
		return nothing("The registers cannot be read: %v.", err)
	}
	names, pcName, threadPointer := registerNames(e.space.Arch)
	rows := []memory.Row{e.pointer(pcName, 0, pc)}
	for i, name := range names {
		rows = append(rows, e.pointer(name, 0, values[i]))
	}
	if value, err := stopped.ThreadPointer(); err == nil {
		rows = append(rows, e.pointer(threadPointer, 0, value))
	}
	return memory.Page{Rows: rows}
}

func (e *examiner) stack() (page memory.Page) {
	stopped, ok := e.thread.Halt()
	if !ok {
		return nothing(notStopped, e.thread.ID)
	}
	stack, files := e.lines.Resolve(e.Stack(stopped)), map[string]sourceFile{}
	for i := range stack.Frames {
		frame := &stack.Frames[i]
		if _, read := files[frame.File]; !read {
			files[frame.File] = e.readSource(frame.File)
		}
		row := e.pointer("", 0, frame.Addr)
		row.Frame, row.Source = frame, e.excerpt(files[frame.File], frame)
		page.Rows = append(page.Rows, row)
	}
	page.Home = max(slices.IndexFunc(page.Rows, func(row memory.Row) bool { return row.Source.Lines != nil }), 0)
	if stack.Incomplete != "" {
		page.Incomplete = "The stack cannot be followed further: " + stack.Incomplete + "."
	}
	return page
}

type sourceFile struct {
	lines []string
	info  os.FileInfo
}

// readSource leaves a relative path alone: it is relative to a folder that the build did not record.
func (e *examiner) readSource(path string) sourceFile {
	const maxSize = 64 << 20
	for _, reachable := range []string{e.Reachable(path), path} {
		if info, err := os.Stat(reachable); err == nil && info.Size() <= maxSize && strings.HasPrefix(path, "/") {
			data, _ := elf.Contents(reachable) // which refuses a pipe or a device
			return sourceFile{strings.Split(strings.TrimSuffix(string(data), "\n"), "\n"), info}
		}
	}
	return sourceFile{}
}

func (e *examiner) excerpt(file sourceFile, frame *trace.Frame) memory.Source {
	const around = 8
	if frame.Line < 1 || frame.Line > len(file.lines) {
		return memory.Source{}
	}
	first := max(frame.Line-around, 1)
	source := memory.Source{First: first, Lines: file.lines[first-1 : min(frame.Line+around, len(file.lines))]}
	if o, ok := e.object(frame.Object); ok {
		built, err := os.Stat(e.Reachable(o.Path))
		source.Newer = err == nil && file.info.ModTime().After(built.ModTime())
	}
	return source
}

func (e *examiner) stackPointer() (uint64, bool) {
	stopped, ok := e.thread.Halt()
	if !ok {
		return 0, false
	}
	_, values, err := stopped.Registers()
	if err != nil {
		return 0, false
	}
	return values[e.space.Arch.StackPointer-1], true
}
