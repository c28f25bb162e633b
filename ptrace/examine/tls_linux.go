package examine

import (
	"fmt"

	"ldtui/ptrace/machine"
	"ldtui/ptrace/rtld"
	"ldtui/trace"
	"ldtui/trace/memory"
)

// maxStaticOffset is far above any block's distance from the thread pointer. glibc marks
// an object that has no static block with 0, -1 or -2.
const maxStaticOffset = 1 << 30

func (e *examiner) tls() memory.Page {
	stopped, ok := e.thread.Halt()
	if !ok {
		return nothing(notStopped, e.thread.ID)
	}
	pointer, err := stopped.ThreadPointer()
	if err != nil || pointer == 0 {
		return nothing("The loader has not set up this thread's storage yet.")
	}
	at := e.vectorField(pointer)
	vector, _ := e.space.Word(at)
	page := memory.Page{Rows: []memory.Row{e.pointer("thread pointer", 0, pointer), e.pointer("dtv", at, vector)}}
	for _, o := range e.objects {
		if o.TLSSize > 0 {
			row := e.block(o, pointer, vector)
			row.Name, row.Object = "block", o.Object
			page.Rows = append(page.Rows, row)
		}
	}
	return page
}

// vectorField gives where a thread keeps its dynamic thread vector.
func (e *examiner) vectorField(pointer uint64) uint64 {
	switch {
	case e.space.Arch != machine.ARM64:
		return pointer + e.wordSize()
	case e.Flavor() == trace.Musl:
		return pointer - e.wordSize()
	}
	return pointer
}

func (e *examiner) block(o rtld.Object, pointer, vector uint64) memory.Row {
	module, offset, known := e.tlsModule(o)
	if !known {
		return memory.Row{Text: fmt.Sprintf("%d bytes; ldtui cannot tell where", o.TLSSize)}
	}
	// glibc's entries are two words, after one with their count. musl's are one, and the first is the count.
	size := e.wordSize()
	countAt, entry := vector-2*size, vector+2*size*module
	if e.Flavor() == trace.Musl {
		countAt, entry = vector, vector+size*module
	}
	count, _ := e.space.Word(countAt)
	addr, err := e.space.Word(entry)
	if err != nil || module > count || e.space.Signed(addr) == -1 {
		addr = 0
	}
	static := pointer - offset
	if e.space.Arch == machine.ARM64 {
		static = pointer + offset
	}
	// glibc leaves a static block out of the vector until the thread asks for it there.
	if e.Flavor() == trace.Glibc && 0 < offset && offset < maxStaticOffset {
		addr = static
	}
	row, where := e.pointer("", 0, addr), "allocated apart"
	switch addr {
	case 0:
		where = "not allocated until this thread uses it"
	case static:
		where = fmt.Sprintf("static, at the thread pointer %+#x", int64(addr-pointer))
	}
	row.Region, row.Text = "", fmt.Sprintf("module %d, %d bytes, %s", module, o.TLSSize, where)
	return row
}

// tlsModule reads private fields of an object's link map. Both loaders keep the template's
// address, two sizes and its alignment, then glibc one more word, then the offset and the module's number.
func (e *examiner) tlsModule(o rtld.Object) (module, offset uint64, ok bool) {
	const maxWords = 256
	template, skip := o.File.TLS(), 5
	if e.Flavor() == trace.Musl {
		skip = 4
	}
	for addr, structure := range e.structures {
		if structure.Topic != memory.LinkMap || structure.Object != o.Object {
			continue
		}
		for words := e.space.SomeWords(addr, maxWords); len(words) >= skip+2; words = words[1:] {
			// musl rounds the size up.
			if words[0] == o.Base+template.Addr && words[1] == template.FileSize && words[2] >= template.Size && words[skip+1] != 0 {
				return words[skip+1], words[skip], true
			}
		}
	}
	return 0, 0, false
}
