package rtld_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/ptrace/session"
	"ldtui/trace"
)

// checkStory records testdata/systems/story. It compares the trace with the
// kernel's view of the process while that waits, and then with what it printed.
func checkStory(t *testing.T, s traits, c elftest.Case) {
	input, feed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	o := rtldtest.Options(t, c)
	o.Stdio[0] = input
	d := debugger{t, rtldtest.Start(t, o), new(trace.Trace)}
	d.until(trace.KindExecFailed)
	proc := fmt.Sprintf("/proc/%d/", d.last().PID)
	checkMappings(d, proc)
	checkSlots(d, proc)
	d.check(feed.Close())
	d.finish()

	output, err := os.ReadFile(o.Stdio[1].Name())
	d.check(err)
	if got := retell(d.trace); got != string(output) || rtldtest.Status(d.trace) != 0 {
		t.Errorf("the trace tells\n%s\nthe program printed\n%s", got, output)
	}
	checkSearches(t, d.trace)
	loaders := rtldtest.All[*trace.Loader](d.trace)
	if l := loaders[len(loaders)-1]; (l.Flavor == trace.Musl) != s.musl || (l.Hooks == "traps") != s.traps || l.Version == "" {
		t.Errorf("the loader is %+v", l)
	}
	checkNoGap(t, d.trace)
	if begun, ended := d.trace.OfKind(trace.KindRoutine).Len(), d.trace.OfKind(trace.KindReturn).Len(); begun != ended {
		t.Errorf("%d routines began and %d ended", begun, ended)
	}
	if s.logs() {
		rtldtest.CheckAgainstLoader(t, c)
	}
}

// checkAttach finds the story waiting, and follows its end if probes can.
func checkAttach(t *testing.T, s traits, c elftest.Case) {
	cmd := c.Command()
	feed, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	defer feed.Close()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	proc := fmt.Sprintf("/proc/%d/", cmd.Process.Pid)
	eventually(t, "a wait for input", func() bool {
		status, _ := os.ReadFile(proc + "status")
		maps, _ := os.ReadFile(proc + "maps")
		return bytes.Contains(status, []byte("sleeping")) && bytes.Contains(maps, []byte("libplugin.so"))
	})
	attached, err := session.Start(session.Options{PID: cmd.Process.Pid})
	if err != nil {
		t.Fatal(err)
	}
	defer attached.Close()
	d := debugger{t, attached, new(trace.Trace)}
	d.until(trace.KindLoader)
	checkSlots(d, proc)
	for _, b := range rtldtest.All[*trace.Bind](d.trace) {
		if !b.Is(trace.BindFound) || b.Is(trace.BindForeign) {
			t.Errorf("%s is %v", b.Symbol, b.Flags)
		}
	}
	d.check(feed.Close())
	d.finish()
	if !s.traps {
		checkNoGap(t, d.trace)
	}
	if rtldtest.Status(d.trace) != 0 || strings.Contains(retell(d.trace), "fini libplugin.so") == s.traps {
		t.Errorf("it exits %d, and the trace tells\n%s", rtldtest.Status(d.trace), retell(d.trace))
	}
	_ = cmd.Wait() // the session may have reaped it
}

// retell gives what the story prints, from its trace.
func retell(tr *trace.Trace) string {
	var text strings.Builder
	var version string
	routines := func(verb string, id trace.ObjectID) {
		if name := filepath.Base(tr.Path(id)); slices.Contains([]string{"app", "libfirst.so", "libsecond.so", "libplugin.so"}, name) {
			fmt.Fprintln(&text, verb, name)
		}
	}
	for _, e := range tr.Events() {
		switch d := e.Data.(type) {
		case *trace.Loader:
			if d.Flavor == trace.Glibc {
				version = "version " + d.Version + "\n"
			}
		case *trace.Init:
			routines("init", d.Object)
		case *trace.Fini:
			routines("fini", d.Object)
		case *trace.Main:
			text.WriteString("main\n" + version)
		case *trace.Dlopen:
			if d.Error != "" {
				fmt.Fprintln(&text, "error", d.Error)
			}
		case *trace.Dlsym:
			if d.Error != "" {
				fmt.Fprintln(&text, "error", d.Error)
			} else if filepath.Base(tr.Path(d.Provider)) == "libplugin.so" {
				fmt.Fprintf(&text, "%s %#x\n", d.Symbol, d.Value)
			}
		}
	}
	return text.String()
}

// loaded lists the objects that the process has now.
func loaded(tr *trace.Trace) []*trace.Load {
	var loads []*trace.Load
	for _, e := range tr.Events() {
		switch d := e.Data.(type) {
		case *trace.Exec:
			loads = nil
		case *trace.Load:
			if d.Role != trace.RoleVDSO {
				loads = append(loads, d)
			}
		case *trace.Unload:
			loads = slices.DeleteFunc(loads, func(l *trace.Load) bool { return l.Object == d.Object })
		}
	}
	return loads
}

// checkMappings replays the trace's calls for each line of maps inside an object.
func checkMappings(d debugger, proc string) {
	maps, err := os.ReadFile(proc + "maps")
	d.check(err)
	loads := loaded(d.trace)
	for line := range strings.Lines(string(maps)) {
		var start, end, offset uint64
		var perms string
		_, err := fmt.Sscanf(line, "%x-%x %s %x", &start, &end, &perms, &offset)
		d.check(err)
		if !strings.Contains(line, " /") || strings.HasSuffix(line, "(deleted)\n") || strings.Contains(line, "ld.so.cache") {
			continue
		}
		var got trace.Mmap
		for _, e := range d.trace.Events() {
			if m, ok := e.Data.(*trace.Mmap); ok && start-m.Addr < m.Size {
				got = *m
			} else if m, ok := e.Data.(*trace.Mprotect); ok && start-m.Addr < m.Size {
				got.Prot = m.Prot
			}
		}
		known := slices.ContainsFunc(loads, func(l *trace.Load) bool { return l.Object == got.Object && l.Path == got.Path })
		if !known || got.Prot.String() != perms[:3] || got.Offset+start-got.Addr != offset {
			d.Errorf("the kernel has %sthe trace %+v", line, got)
		}
	}
	if slices.ContainsFunc(rtldtest.All[*trace.Mmap](d.trace), func(m *trace.Mmap) bool { return m.Size == 12345 }) {
		d.Error("the program's own mmap is in the trace")
	}
}

// checkSlots compares every GOT slot that names a symbol with the process's memory.
func checkSlots(d debugger, proc string) {
	traced := map[uint64]uint64{}
	for _, e := range d.trace.Events() {
		switch data := e.Data.(type) {
		case *trace.Relocate:
			for _, slot := range data.Unbound {
				traced[slot.Addr] = slot.Value
			}
		case *trace.Bind:
			traced[data.Slot] = data.Value
			if data.Type == "JUMP_SLOT" && data.Is(trace.BindInferred) && !data.Is(trace.BindIfunc) {
				d.Errorf("the provider of %s is only inferred", data.Symbol)
			}
			providers := map[string]string{"first": "libfirst.so", "second": "libsecond.so", "calls": "libsecond.so", "optional": "."}
			want := providers[data.Symbol]
			if got := filepath.Base(d.trace.Path(data.To)); want != "" && got != want {
				d.Errorf("%s is bound to %s", data.Symbol, got)
			}
		}
	}
	memory, err := os.Open(proc + "mem")
	d.check(err)
	defer memory.Close()
	for _, load := range loaded(d.trace) {
		file, err := elf.Open(proc + "root" + load.Path)
		if err != nil { // an absolute link leads out of another root
			file, err = elf.Open(load.Path)
		}
		d.check(err)
		for reloc := range file.Relocs() {
			if reloc.Class != elf.ClassJumpSlot && reloc.Class != elf.ClassGOTData {
				continue
			}
			var word [8]byte
			_, err := memory.ReadAt(word[:reloc.Width], int64(load.Base+reloc.Offset))
			d.check(err)
			if got, ok := traced[load.Base+reloc.Offset]; !ok || got != binary.LittleEndian.Uint64(word[:]) {
				d.Errorf("%s has %x for %s, and the trace %#x (%t)", load.Path, word, file.Symbol(reloc.Symbol).Name, got, ok)
			}
		}
	}
}

func checkSearches(t *testing.T, tr *trace.Trace) {
	var found []string
	for _, attempt := range rtldtest.All[*trace.Search](tr) {
		if attempt.Rule == trace.RuleUnknown || strings.Contains(attempt.Path, "/absent/") != (attempt.Rule == trace.RuleLibraryPath) {
			t.Errorf("%s is put down to %s", attempt.Path, attempt.Rule)
		}
		if attempt.Result == trace.ResultFound && attempt.Rule == trace.RuleRunPath && strings.HasSuffix(attempt.Name, ".so") {
			found = append(found, attempt.Name+" by "+filepath.Base(tr.Path(attempt.Owner)))
		}
	}
	want := []string{"libfirst.so by app", "libsecond.so by libfirst.so", "libbroken.so by app", "libplugin.so by app"}
	if !slices.Equal(found, want) {
		t.Errorf("RUNPATH found %q, want %q", found, want)
	}
	failed := rtldtest.All[*trace.ExecFailed](tr)
	if len(failed) != 1 || filepath.Base(failed[0].Path) != "absent" || failed[0].Errno != "ENOENT" {
		t.Errorf("the failed execs are %+v", failed)
	}
}

// checkFailedStart hides one of the story's libraries in a subfolder. The trace
// must have the loader's complaints, and the evidence of where the file is.
func checkFailedStart(t *testing.T, c elftest.Case) {
	if err := os.Mkdir(c.Path("lib/old"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(c.Path("lib/libsecond.so"), c.Path("lib/old/libsecond.so")); err != nil {
		t.Fatal(err)
	}
	o := rtldtest.Options(t, c)
	tr := rtldtest.Run(t, o)
	output, err := os.ReadFile(o.Stdio[2].Name())
	if err != nil {
		t.Fatal(err)
	}
	lines, messages := slices.Collect(strings.Lines(string(output))), rtldtest.All[*trace.Message](tr)
	same := func(line string, m *trace.Message) bool { return strings.HasSuffix(line, m.Text+"\n") }
	if rtldtest.Status(tr) != 127 || len(lines) == 0 || !slices.EqualFunc(lines, messages, same) {
		t.Errorf("it exits %d with\n%sand the trace has %d messages", rtldtest.Status(tr), output, len(messages))
	}
	if !slices.ContainsFunc(tr.Events(), func(e trace.Event) bool { return strings.Contains(fmt.Sprint(e.Data), "lib/old/libsecond.so") }) {
		t.Error("no evidence names the hidden file")
	}
}
