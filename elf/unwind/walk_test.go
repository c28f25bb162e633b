package unwind

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"ldtui/elf"
	"ldtui/elf/elftest"
)

// Stacks of real processes are compared with gdb's in ptrace/rtld.

var libcs = map[string]string{
	"x86-64": "/lib/x86_64-linux-gnu/libc.so.6",
	"i386":   "/usr/lib32/libc.so.6",
	"arm64":  "/usr/aarch64-linux-gnu/lib/libc.so.6",
}

const stackBottom = 0x7000_0000

// oneFile is a process with one file at bias 0, and a stack whose every word is the same.
type oneFile struct {
	table *Table
	word  uint64
}

func (p oneFile) TableAt(addr uint64) (*Table, uint64) {
	if p.table.file.Extent().Contains(addr) {
		return p.table, 0
	}
	return nil, 0
}

func (p oneFile) Executable(addr uint64) bool { return p.table.holdsCode(addr) }

func (p oneFile) ReadSome(addr uint64, into []byte) int {
	if addr < stackBottom/2 {
		for i := range into {
			copy(into[i:], p.table.file.Bytes(addr+uint64(i), 1))
		}
		return len(into)
	}
	word := binary.LittleEndian.AppendUint64(nil, p.word)[:p.table.arch.wordSize]
	return copy(into, bytes.Repeat(word, len(into)/len(word)))
}

func onlyPCAndSP(machine elf.Machine, pc, sp uint64) Registers {
	r := NewRegisters(machine, pc, nil)
	r.set(r.arch.sp, sp)
	return r
}

func eachLibc(t *testing.T, test func(t *testing.T, path string, table *Table)) {
	for name, path := range libcs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			elftest.Need(t, path)
			test(t, path, NewTable(parse(t, readFile(path))))
		})
	}
}

func TestRowsAgreeWithReadelf(t *testing.T) {
	eachLibc(t, func(t *testing.T, path string, table *Table) {
		scanned := NewTable(parse(t, withoutIndex(readFile(path))))
		var inFDE bool
		var heads []string
		rows := 0
		listing := elftest.Output(t, "readelf", "--debug-dump=frames-interp", "--debug-dump=no-follow-links", path)
		latest := map[uint64]string{} // a row can be empty, and the next then has its address
		for line := range strings.Lines(listing) {
			switch fields := strings.Fields(line); {
			case len(fields) > 3 && (fields[3] == "FDE" || fields[3] == "CIE"):
				inFDE = fields[3] == "FDE"
			case len(fields) > 1 && fields[0] == "LOC":
				heads = fields
			case inFDE && len(fields) == len(heads) && fields[1] != "ZERO" && heads[len(heads)-1] == "ra":
				addr, _ := strconv.ParseUint(fields[0], 16, 64)
				latest[addr] = strings.TrimLeft(fields[1], "abcdefghijklmnopqrstuvwxyz0123456789") + " " + fields[len(fields)-1]
			}
		}
		for addr, want := range latest {
			r := table.readRow(addr)
			if r == nil { // at the very end of its function
				continue
			}
			rows++
			if got := describe(r); got != want || describe(scanned.readRow(addr)) != want {
				t.Errorf("at %#x the rules are %q, want %q", addr, got, want)
			}
		}
		if rows < 5000 {
			t.Errorf("only %d rows were compared", rows)
		}
	})
}

// describe gives the CFA's offset and the return address's rule, as readelf does.
func describe(r *row) string {
	cfa := fmt.Sprintf("%+d", r.cfa.offset)
	if r.cfa.kind == isExpression {
		cfa = ""
	}
	switch rule := r.find(r.returnAddress); rule.kind {
	case savedAtCFA:
		return fmt.Sprintf("%s c%+d", cfa, rule.offset)
	case savedAtExpression:
		return cfa + " exp"
	}
	return cfa + " u"
}

// withoutIndex takes PT_GNU_EH_FRAME out of a file.
func withoutIndex(data []byte) []byte {
	return bytes.Replace(data, []byte("\x50\xe5\x74\x64"), make([]byte, 4), 1)
}

// returnAddresses lists the instructions that follow calls.
func returnAddresses(table *Table) (addrs []uint64) {
	text, _ := sectionsOf(table.file).find(".text")
	for _, entry := range table.buildIndex() {
		function, _ := table.readFDE(entry.fde)
		for addr := entry.start; addr < function.covers.End && addr >= text.Addr; {
			code := table.file.Bytes(addr, longestInstruction)
			size, calls := a64Size, arm64EndsWithCall(code[:a64Size])
			if table.arch.link == 0 {
				inst, _ := x86asm.Decode(code, 8*int(table.arch.wordSize))
				size, calls = max(inst.Len, 1), inst.Op == x86asm.CALL
			}
			if addr += uint64(size); calls {
				addrs = append(addrs, addr)
			}
		}
	}
	return addrs
}

// Every word on this stack passes for a return address, so nothing catches a wrong frame size.
// Of all calls in the three files, two lead to one.
func TestFollowingCodeAgreesWithTables(t *testing.T) {
	eachLibc(t, func(t *testing.T, path string, table *Table) {
		bare := NewTable(parse(t, withoutIndex(readFile(path))))
		bare.indexed = true
		addrs := returnAddresses(table)
		var w Walker
		var right, wrong, total int
		for i := 0; i < len(addrs); i += 5 {
			r := table.rowFor(addrs[i], true)
			if r == nil || r.cfa.kind != inRegister {
				continue
			}
			regs := onlyPCAndSP(table.file.Target.Machine, addrs[i], stackBottom)
			if r.cfa.from != table.arch.sp {
				regs.set(table.arch.sp, stackBottom-pageSize)
				regs.set(r.cfa.from, stackBottom)
			}
			if r.cfa.from == table.arch.sp != table.arch.pushesArguments {
				total++
			}
			w.begin(oneFile{bare, addrs[0]}, regs)
			frames, _ := w.walk(regs, true, 2)
			if len(frames) == 2 && frames[1].SP == stackBottom+uint64(r.cfa.offset) {
				right++
			} else if len(frames) == 2 {
				wrong++
				t.Logf("from %#x the frame has %d bytes, want %d", addrs[i], frames[1].SP-stackBottom, r.cfa.offset)
			}
		}
		t.Logf("%d right and %d wrong of %d", right, wrong, total)
		if right < total*2/3 || wrong > right/1000 {
			t.Fail()
		}
	})
}

// lld gives its PLT no table.
func TestEveryInstructionOfAStub(t *testing.T) {
	elftest.Need(t, "clang", "ld.lld")
	for _, target := range []string{"x86_64", "aarch64"} {
		path := filepath.Join(t.TempDir(), "lib.so")
		const script = `echo 'void g(void); int f(void) { g(); return 1; }' |
			clang -xc -O1 -fPIC -funwind-tables -shared -nostdlib -fuse-ld=lld --target=$1-linux-gnu -o "$2" -`
		elftest.Output(t, "sh", "-c", script, "sh", target, path)
		data := readFile(path)
		table := NewTable(parse(t, data))
		f, back := table.file.Definitions("f")[0].Value, returnAddresses(table)[0]
		got, _ := sectionsOf(table.file).find(".got.plt")
		plt, _ := sectionsOf(table.file).find(".plt")
		binary.LittleEndian.PutUint64(data[got.Offset+3*8:], f) // bound, and f stands in for g

		stub, size := plt.Addr+plt.Size-16, uint64(8)
		regs := onlyPCAndSP(table.file.Target.Machine, stub, stackBottom)
		if table.arch.link != 0 {
			regs.set(x30, back)
			size = 0
		}
		frames, _ := new(Walker).Walk(oneFile{table, back}, regs, 2)
		if len(frames) != 2 || frames[1] != (Frame{PC: back, SP: stackBottom + size, Returns: true}) {
			t.Errorf("%s: the frames are %+v", target, frames)
		}
	}
}

func TestExpressions(t *testing.T) {
	var w Walker
	s := state{Registers: onlyPCAndSP(elf.AMD64, 0x102b, 0x100)}
	w.begin(nil, s.Registers)
	for code, want := range map[string]any{
		"\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22": uint64(0x110), // GNU ld's, for a PLT entry after its push
		"\x09\xfe\x19\x0a\x00\x01\x16\x1c":             uint64(254),
		"\x31\x32\x33\x17\x13":                         uint64(1),
		"\x35\x31\x28\x01\x00\x36":                     uint64(5),
		"\x2f\xfd\xff":                                 ErrBadTable,
		"\x22":                                         ErrBadTable,
		"\x76\x00":                                     ErrRegister,
	} {
		value, err := w.evaluate(code, &s, nil)
		if wantErr, fails := want.(error); fails && !errors.Is(err, wantErr) || !fails && (err != nil || value != want) {
			t.Errorf("% x gives %d and %v, want %v", code, value, err, want)
		}
	}
}

func FuzzWalk(f *testing.F) {
	elftest.Need(f, "clang", "ld.lld")
	for _, target := range []string{"x86_64", "i386", "aarch64"} {
		path := filepath.Join(f.TempDir(), "lib.so")
		const script = `echo 'void g(void *); int f(int n) { char a[n]; if (n) g(a); return n; }' |
			clang -xc -O1 -fPIC -funwind-tables -shared -nostdlib -fuse-ld=lld -s --target=$1-linux-gnu -o "$2" -`
		elftest.Output(f, "sh", "-c", script, "sh", target, path)
		f.Add(readFile(path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := elf.Parse(data)
		if err != nil || !Supports(file.Target) {
			return
		}
		const limit = 8
		var w Walker
		text, _ := sectionsOf(file).find(".text")
		for pc := text.Addr; pc-text.Addr < 128; pc++ {
			regs := onlyPCAndSP(file.Target.Machine, pc, stackBottom)
			if frames, _ := w.Walk(oneFile{NewTable(file), pc + 5}, regs, limit); len(frames) == 0 || len(frames) > limit {
				t.Fatalf("%d frames", len(frames))
			}
		}
	})
}
