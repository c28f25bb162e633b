package rtld_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/trace/memory"
)

// stopExamined runs testdata/stacks/examined to its stop, and gives what it has printed.
func stopExamined(t *testing.T, c elftest.Case) (debugger, map[string]uint64) {
	o := rtldtest.Options(t, c)
	o.Live = true
	d, told := debugger{t, rtldtest.Start(t, o), new(trace.Trace)}, map[string]uint64{}
	d.until(trace.KindDlerror)
	output, err := os.ReadFile(o.Stdio[1].Name())
	d.check(err)
	for line := range strings.Lines(string(output)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		told[name], _ = strconv.ParseUint(value, 0, 64)
	}
	return d, told
}

func (d debugger) examine(q memory.Query) memory.Page {
	d.Helper()
	if q.TID == 0 {
		q.TID = d.trace.RootPID()
	}
	page, err := d.Examine(q)
	if err != nil || len(page.Rows) == 0 {
		d.Fatalf("%+v gives %+v, %v", q, page, err)
	}
	return page
}

func (d debugger) field(q memory.Query, name string) memory.Row {
	d.Helper()
	rows := d.examine(q).Rows
	i := slices.IndexFunc(rows, func(row memory.Row) bool { return row.Name == name })
	if i < 0 {
		d.Fatalf("%+v has no %s: %+v", q, name, rows)
	}
	return rows[i]
}

func checkExamining(t *testing.T, s traits) {
	d, told := stopExamined(t, s.build(t, "stacks/examined"))
	program, events := d.trace.At(d.trace.Len()).Program(), d.trace.Len()
	same := func(what string, got, want uint64) {
		t.Helper()
		if got != want || want == 0 {
			t.Errorf("%s is %#x, want %#x", what, got, want)
		}
	}
	same("AT_ENTRY", d.field(memory.Query{Topic: memory.Auxv}, "AT_ENTRY").Value, told["entry"])

	// From the dynamic section to r_debug, to the first link map, and back.
	head := d.field(d.field(memory.Query{Topic: memory.Dynamic, Object: program}, "DT_DEBUG").Follow, "r_map")
	same("r_map", head.Value, told["program"])
	dynamic := d.field(head.Follow, "l_ld")
	same("l_ld", dynamic.Value, told["dynamic"])
	if needed := d.field(dynamic.Follow, "DT_NEEDED"); !strings.HasPrefix(needed.Text, `"lib`) {
		t.Errorf("DT_NEEDED is %+v", needed)
	}
	chain := d.examine(memory.Query{Topic: memory.LinkMap}).Rows
	if last := chain[len(chain)-1]; last.Value != told["plugin"] || last.Text != `"./plugin.so"` {
		t.Errorf("the chain ends with %+v", last)
	}
	if got := (memory.Query{Topic: memory.GOT, Object: program}); !s.musl && d.trace.OfKind(trace.KindGap).Len() == 0 {
		same("GOT[1]", d.field(got, "GOT[1]").Follow.Addr, told["program"])
		same("GOT[2]'s object", uint64(d.field(got, "GOT[2]").Target.Object), uint64(d.trace.At(events).Loader().Object))
	}

	hex := d.examine(memory.Query{Topic: memory.Hex, Name: "greeting"})
	if row := hex.Rows[hex.Home]; row.Addr != told["greeting"] || row.Symbol != "greeting" || row.Text != `"hello there"` {
		t.Errorf("greeting is %+v", row)
	}

	blocks := func(tid int) (addrs []uint64) {
		for _, row := range d.examine(memory.Query{Topic: memory.TLS, TID: tid}).Rows {
			if path := d.trace.Path(row.Object); row.Object == program || strings.HasSuffix(path, "plugin.so") {
				addrs = append(addrs, row.Value)
			}
		}
		return addrs
	}
	if got, want := blocks(0), []uint64{told["own"], told["theirs"]}; !slices.Equal(got, want) {
		t.Errorf("the TLS blocks are at %#x, want %#x", got, want)
	}
	threads := d.examine(memory.Query{Topic: memory.Threads}).Rows
	other := threads[len(threads)-1].Follow
	if got := blocks(other.TID); got[0] != told["other-own"] || got[1] == told["theirs"] {
		t.Errorf("the other thread's are at %#x", got)
	}

	for tid, function := range map[int]string{0: "stop_here", other.TID: "wait_in_thread"} {
		rows := d.examine(memory.Query{Topic: memory.Stack, TID: tid}).Rows
		i := slices.IndexFunc(rows, func(row memory.Row) bool { return row.Frame.Function == function })
		if i < 0 && tid != 0 && s.name == "i386-musl" { // its pause has no table, and no frame pointer
			continue
		}
		if i < 0 {
			t.Fatalf("%s is not among the %d frames", function, len(rows))
		}
		source := rows[i].Source // which a machine that runs prebuilt fixtures lacks
		if tid == 0 && source.Lines != nil && !strings.Contains(source.Lines[rows[i].Frame.Line-source.First], "the stop") {
			t.Errorf("the line is %d of %+v", rows[i].Frame.Line, source)
		}
	}
	if pc := d.examine(memory.Query{Topic: memory.Registers}).Rows[0]; pc.Target.Object == 0 {
		t.Errorf("the program counter is %+v, and not in the program's code", pc)
	}
	if d.finish(); rtldtest.Status(d.trace) != 0 {
		t.Errorf("it exits %d", rtldtest.Status(d.trace))
	}
}

func (d debugger) handOver() {
	d.Helper()
	if err := d.HandOver(d.Context(), d.last().TID, d.keep); err != nil && !errors.Is(err, io.EOF) {
		d.Fatal(err)
	}
}

// The attaching process stands in for gdb. It is no ancestor of the program, which is what Yama asks.
func checkHandOver(t *testing.T, s traits) {
	c := s.build(t, "stacks/examined")
	c.Env = append(c.Env, "AS_NOBODY=1")
	d, _ := stopExamined(t, c)
	pid, want := d.trace.RootPID(), d.examine(memory.Query{Topic: memory.Registers}).Rows[0].Value
	d.handOver()
	where := strings.Fields(d.proc("syscall"))
	if pc, _ := strconv.ParseUint(where[len(where)-1], 0, 64); pc != want || !strings.Contains(d.proc("status"), "State:\tT") {
		t.Errorf("it is at %#x, want it stopped at %#x", pc, want)
	}
	attach := exec.Command(c.Path("app"), strconv.Itoa(pid))
	attach.Env = c.Env
	if err := attach.Run(); err != nil {
		t.Errorf("attaching: %v", err)
	}
	d.check(unix.Kill(pid, unix.SIGCONT))
	if d.finish(); rtldtest.Status(d.trace) != 0 {
		t.Errorf("it exits %d", rtldtest.Status(d.trace))
	}
}

func TestACrashIsHandedOverBeforeItKills(t *testing.T) {
	c := elftest.Build(t, "stacks/shapes")
	for shape, signal := range map[string]unix.Signal{"null": unix.SIGSEGV, "abort": unix.SIGABRT} {
		d := debug(t, withArgv(c, "./app", shape))
		d.until(trace.KindCrash)
		d.handOver()
		if !strings.Contains(d.proc("status"), "State:\tT") {
			t.Errorf("%s: it is not stopped", shape)
		}
		d.check(unix.Kill(d.trace.RootPID(), unix.SIGCONT))
		if d.finish(); rtldtest.Status(d.trace) != 128+int(signal) {
			t.Errorf("%s: it exits %d", shape, rtldtest.Status(d.trace))
		}
	}
}
