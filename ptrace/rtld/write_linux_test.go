package rtld_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

func withArgv(c elftest.Case, argv ...string) elftest.Case {
	c.Argv = argv
	return c
}

func (d debugger) slotAt(seq int, symbol string) trace.GOTSlot {
	s := d.trace.At(seq)
	slots := s.Slots(s.Program())
	return slots[slices.IndexFunc(slots, func(g trace.GOTSlot) bool { return g.Slot().Symbol == symbol })]
}

func isGetppid(symbol string) bool { return symbol == "getppid" }

func TestAStopShowsAnOverwrittenSlot(t *testing.T) {
	d := debug(t, elftest.Build(t, "capture/slot-writer"))
	d.until(trace.KindDlsym)
	before := d.last().Seq
	d.until(trace.KindDlsym)
	writes, stop := rtldtest.All[*trace.Write](d.trace), d.trace.OfKind(trace.KindDlsym).Last()
	if len(writes) != 1 || writes[0].Symbol != "getppid" || writes[0].Target.Function != "impostor" || writes[0].Seen() || writes[0].Relro {
		t.Fatalf("the writes are %+v", writes)
	}
	if was, now := d.slotAt(before, "getppid"), d.slotAt(stop, "getppid"); was.Value() != writes[0].Old || now.Value() != writes[0].Value {
		t.Errorf("the slot goes from %#x to %#x, want %+v", was.Value(), now.Value(), writes[0])
	}
	d.until(trace.KindFini)
	if n := d.trace.OfKind(trace.KindWrite).Len(); n != 1 {
		t.Errorf("it is reported %d times", n)
	}
}

func TestACrashShowsSlotsAndRelro(t *testing.T) {
	c := elftest.Build(t, "capture/slot-writer")
	tr := rtldtest.Record(t, withArgv(c, "./app", "crash"))
	if writes := tr.OfKind(trace.KindWrite); writes.Len() != 1 || writes.Last() > tr.OfKind(trace.KindCrash).Last() {
		t.Errorf("the writes are %+v", rtldtest.All[*trace.Write](tr))
	}
	crashes := rtldtest.All[*trace.Crash](rtldtest.Record(t, withArgv(c, "./locked")))
	if len(crashes) != 1 || !crashes[0].Relro || crashes[0].Slot != "getppid" {
		t.Errorf("the crash is %+v", crashes)
	}
}

func checkWatchpoints(t *testing.T, s traits) {
	c := s.build(t, "capture/slot-writer")
	source, _ := os.ReadFile(c.Path("main.c"))
	before, _, _ := strings.Cut(string(source), "// the write")
	for _, argv := range [][]string{{"./app"}, {"./app", "thread"}, {"./locked", "unlock"}} {
		d := debug(t, withArgv(c, slices.Concat(c.Argv[:len(c.Argv)-1], argv)...))
		d.WatchWrites(isGetppid)
		d.until(trace.KindWrite)
		if w, _ := d.last().Data.(*trace.Write); w == nil || d.trace.LoadOf(w.By.Object).Role != trace.RoleLoader || w.Relro {
			t.Fatalf("%v: the first write is %+v, and not the loader's", argv, d.last().Data)
		}
		d.until(trace.KindWrite)
		w := d.last().Data.(*trace.Write)
		if w.By.Function != "hook" || w.Instruction == "" || w.Stack.Frames[0].Line != 1+strings.Count(before, "\n") ||
			d.slotAt(d.last().Seq, "getppid").Value() != w.Value {
			t.Errorf("%v: the second is %+v", argv, w)
		}
		// Linkers pad RELRO to 4 KiB, so with larger pages its end may stay writable.
		if w.Relro != (argv[0] == "./locked") && os.Getpagesize() == 4096 {
			t.Errorf("%v: RELRO is %t", argv, w.Relro)
		}
		d.finish()
		if n := d.trace.OfKind(trace.KindWrite).Len(); n != 2 || rtldtest.Status(d.trace) != 0 {
			t.Errorf("%v: it exits %d after %d writes", argv, rtldtest.Status(d.trace), n)
		}
	}
}

func TestAStepOverAWatchedWrite(t *testing.T) {
	d := debug(t, elftest.Build(t, "capture/slot-writer"))
	d.until(trace.KindDlsym)
	d.WatchWrites(isGetppid)
	for steps := 0; d.trace.OfKind(trace.KindWrite).Len() == 0 && steps < 5000; steps++ {
		d.check(d.Step(d.Context(), d.last().TID, true, d.keep))
	}
	steps, writes := rtldtest.All[*trace.Step](d.trace), rtldtest.All[*trace.Write](d.trace)
	if len(writes) != 1 || writes[0].By != steps[len(steps)-2].At || d.last().Data.Kind() != trace.KindStep {
		t.Errorf("the writes are %+v, after %+v", writes, steps[len(steps)-2])
	}
}

func TestMoreSlotsThanWatchpoints(t *testing.T) {
	d := debug(t, elftest.Build(t, "capture/slot-writer"))
	d.until(trace.KindDlsym)
	d.WatchWrites(func(string) bool { return true })
	d.finish()
	noticed := func(w *trace.Write) bool { return w.Symbol == "getppid" && w.Target.Function == "impostor" }
	if gaps := d.trace.OfKind(trace.KindGap).Len(); gaps != 1 || !slices.ContainsFunc(rtldtest.All[*trace.Write](d.trace), noticed) {
		t.Errorf("%d gaps, and the writes are %+v", gaps, rtldtest.All[*trace.Write](d.trace))
	}
}

func TestAProcessThatIsLetGoHasNoWatchpoints(t *testing.T) {
	// A shell reads the status, as the tracer may reap a child of its own that ends at once.
	c := withArgv(elftest.Build(t, "capture/slot-writer"), "sh", "-c", "./app; echo $? >status")
	d := debug(t, c)
	d.until(trace.KindDlsym)
	d.WatchWrites(isGetppid)
	d.check(d.Step(d.Context(), d.last().TID, true, d.keep))
	d.Leave()
	d.finish()
	var status []byte
	eventually(t, "the program ends", func() bool {
		status, _ = os.ReadFile(filepath.Join(c.Dir, "status"))
		return len(status) > 0
	})
	if string(status) != "0\n" {
		t.Errorf("it ends with %s", status)
	}
}
