package ptrace

import (
	"debug/elf"
	"os"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"ldtui/elf/elftest"
	"ldtui/ptrace/machine"
)

// hookedRun is a run of systems/every-instruction.
type hookedRun struct {
	output string
	hits   []uint64
}

// hookEveryInstruction gives the hooks of the fixture's function that probes can serve, and where its scratch bytes lie.
func hookEveryInstruction(t *testing.T, arch *machine.Arch, path string) (hooks []Hook, scratch uint64) {
	file, err := elf.Open(path)
	check(t, err)
	defer file.Close()
	symbols, err := file.Symbols()
	check(t, err)
	find := func(name string) elf.Symbol {
		return symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })]
	}
	text, work := file.Section(".text"), find("work")
	code, err := text.Data()
	check(t, err)
	function, err := arch.Function(code[work.Value-text.Addr:], work.Value, work.Value+work.Size)
	check(t, err)
	function.NoteThunks(func(addr, size uint64) []byte { return code[addr-text.Addr:][:size] })
	for _, inst := range function.Insts {
		hooks = append(hooks, Hook{Addr: inst.Addr, In: function, Wait: true, Args: []machine.Operand{arch.Result}})
	}
	unprobed := NewHookSet(arch, slices.Clone(hooks)).Unprobed()
	if len(unprobed) > len(hooks)/5 {
		t.Fatalf("no probe fits at %d of %d instructions", len(unprobed), len(hooks))
	}
	isUnprobed := func(h Hook) bool {
		return slices.ContainsFunc(unprobed, func(u *Hook) bool { return u.Addr == h.Addr })
	}
	return slices.DeleteFunc(hooks, isUnprobed), find("scratch").Value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runHooked runs the fixture under probes, or under the traps that prepare leaves it with.
func runHooked(t *testing.T, c elftest.Case, prepare func(*Process), onHit func(h *Hit, bias uint64)) hookedRun {
	result := make(chan hookedRun)
	Go(func() {
		defer close(result)
		result <- traceHooked(t, c, prepare, onHit)
	})
	return <-result
}

func withProbes(*Process) {}

func withTraps(p *Process) { p.Space.areas = nil }

func traceHooked(t *testing.T, c elftest.Case, prepare func(*Process), onHit func(h *Hit, bias uint64)) (run hookedRun) {
	out, err := os.Create(c.Path("output"))
	check(t, err)
	defer out.Close()
	tracer, err := New()
	check(t, err)
	defer tracer.Close()
	defer tracer.Kill()
	p, err := tracer.Start(Command{Path: c.Path("app"), Argv: []string{"app"}, Stdio: [3]*os.File{os.Stdin, out, out}})
	check(t, err)
	var bias uint64
	for event := tracer.Next(Forever); event != (Done{}); event = tracer.Next(Forever) {
		switch e := event.(type) {
		case Exec:
			check(t, e.Identify())
			hooks, scratch := hookEveryInstruction(t, p.Space.Arch, c.Path("app"))
			mappings := e.Mappings()
			bias = mappings[slices.IndexFunc(mappings, func(m Mapping) bool { return m.Path == c.Path("app") })].Start
			check(t, e.Equip(bias+scratch))
			prepare(p)
			check(t, p.Plant(NewHookSet(p.Space.Arch, hooks), bias, len(p.Space.areas) > 0))
		case *Hit:
			run.hits = append(run.hits, e.Hook.Addr)
			onHit(e, bias)
		}
	}
	output, err := os.ReadFile(out.Name())
	check(t, err)
	run.output = string(output)
	return run
}

// checkRegisters compares what the probe saved with what it recorded, and with what a stop inside it shows.
func checkRegisters(t *testing.T, h *Hit, bias uint64) {
	arch := h.Thread.Process.Space.Arch
	r, err := h.registers()
	check(t, err)
	saved := h.Thread.Process.Space.general(&r)
	h.Thread.halt()
	pc, stopped, err := Stopped{h.Thread}.Registers()
	check(t, err)
	if saved[arch.StackPointer-1] != h.SP || saved[arch.Result.Base-1] != h.Args[0] ||
		pc != bias+h.Hook.Addr || !slices.Equal(stopped, saved) {
		t.Fatalf("%+v saved %x, and stops at %#x with %x", h, saved, pc-bias, stopped)
	}
}

// eachMachine builds the fixture for each architecture that runs here, and gives what it prints untraced.
func eachMachine(t *testing.T, test func(t *testing.T, c elftest.Case, want string)) {
	machines := map[string]string{"native": ""}
	if runtime.GOARCH == "amd64" {
		machines["i386"] = elftest.M32
	}
	for name, flags := range machines {
		t.Run(name, func(t *testing.T) {
			if flags != "" {
				elftest.Need(t, elftest.M32Runtime)
			}
			c := elftest.Build(t, "systems/every-instruction", elftest.Flags(flags))
			test(t, c, elftest.Output(t, c.Path("app")))
		})
	}
}

func TestProbesAtEveryInstructionChangeNothingAndAgreeWithTraps(t *testing.T) {
	eachMachine(t, func(t *testing.T, c elftest.Case, want string) {
		run := func(prepare func(*Process)) hookedRun {
			return runHooked(t, c, prepare, func(h *Hit, bias uint64) { checkRegisters(t, h, bias) })
		}
		trapped := run(withTraps)
		for mode, got := range map[string]hookedRun{
			"probes": run(withProbes), "silent probes": run(func(p *Process) { check(t, p.SilenceProbes()) }), "traps": trapped,
		} {
			if got.output != want || len(got.hits) < 200 || !slices.Equal(got.hits, trapped.hits) {
				t.Errorf("under %s it prints %q for %q, with %d hits for %d", mode, got.output, want, len(got.hits), len(trapped.hits))
			}
		}
	})
}

// abandon leaves the hit's thread in the middle of an injected call, as a tracer does that is killed.
func abandon(t *testing.T, h *Hit) {
	p := h.Thread.Process
	s, err := p.stopForInjection()
	check(t, err)
	if h.trapped {
		p.Space.restore()
	}
	_ = s.inject(nil, func(in *injector) error {
		_, err := in.call(p.Space.Arch.Syscalls.Gettid, 1, 2, 3, 4, 5, 6)
		check(t, err)
		p.tracer.ring.close()
		in.run(unix.PTRACE_DETACH, 0)
		return errGone
	})
}

func TestProbesSetUpLeadsHomeWithoutTheTracer(t *testing.T) {
	eachMachine(t, func(t *testing.T, c elftest.Case, want string) {
		for _, last := range []int{1, 60, 90, 130} {
			for _, prepare := range []func(*Process){withProbes, withTraps} {
				left := last
				got := runHooked(t, c, prepare, func(h *Hit, _ uint64) {
					left--
					if left == 0 {
						abandon(t, h)
					}
				})
				if got.output != want || len(got.hits) != last {
					t.Errorf("abandoned at hit %d, it makes %d and prints %q for %q", last, len(got.hits), got.output, want)
				}
			}
		}
	})
}

// A tracer that left cleanly has taken its patches out, and a pad's address is the program's own again.
func TestProbesOfAnEarlierTracerMoveNoThreadOnceTheyAreOut(t *testing.T) {
	eachMachine(t, func(t *testing.T, c elftest.Case, want string) {
		got := runHooked(t, c, withTraps, func(h *Hit, bias uint64) {
			th, pc := h.Thread, bias+h.Hook.Addr
			code := make([]byte, 1)
			check(t, th.Process.Space.Read(pc, code))
			stop := th.stop
			th.stop = atInterrupt
			out := machine.Patch{Addr: pc, Old: code, New: []byte{^code[0]}}
			check(t, th.Process.Space.undo(machine.Trampolines{Patches: []machine.Patch{out}, Pads: map[uint64]uint64{pc: bias}}))
			th.stop = stop
			if now, _, _ := (Stopped{th}).Position(); now != pc {
				t.Fatalf("it has moved from %#x to %#x", pc, now)
			}
		})
		if got.output != want {
			t.Errorf("it prints %q for %q", got.output, want)
		}
	})
}

func TestARecordFillsWholeCacheLines(t *testing.T) {
	if size, start := unsafe.Sizeof(record{}), unsafe.Offsetof(ringMemory{}.records); size != 256 || start != 256 {
		t.Errorf("records of %d bytes start at %d", size, start)
	}
}

func TestAFilterSeesTheArchitectureAndBothHalvesOfAnArgument(t *testing.T) {
	const arch, secondLow, secondHigh = 4, 24, 28 // in struct seccomp_data
	program, err := bpf.Assemble([]bpf.Instruction{
		bpf.LoadAbsolute{Off: arch, Size: 4},
		bpf.JumpIf{Val: unix.AUDIT_ARCH_AARCH64, SkipFalse: 5},
		bpf.LoadAbsolute{Off: secondLow, Size: 4},
		bpf.JumpIf{Val: 7, SkipFalse: 3},
		bpf.LoadAbsolute{Off: secondHigh, Size: 4},
		bpf.JumpIf{Val: 1, SkipFalse: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW},
		bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
	})
	check(t, err)
	filters := seccompFilters{compileFilter(program)}
	if !filters.allow(machine.ARM64, 0, 1, 0, 1<<32|7) || filters.allow(machine.ARM64, 0, 1, 0, 7) ||
		filters.allow(machine.AMD64, 0, 1, 0, 1<<32|7) {
		t.Error("the filter gives the wrong verdict")
	}
	if append(filters, compileFilter(nil)).allow(machine.ARM64, 0, 1, 0, 1<<32|7) {
		t.Error("a filter that cannot be run allows a call")
	}
}

func TestTheNearestGapLeavesTheHeapAndTheStackRoomToGrow(t *testing.T) {
	const heap = 120 // not mapped yet
	mappings := []Mapping{{Start: 50, End: 110}, {Start: 200, End: 300}, {Start: 305, End: 400}, {Start: 900, End: 910, Path: "[stack]"}}
	for addr, want := range map[uint64]uint64{105: 40, 210: 190, 390: 400, 905: 190} {
		if got := nearestGap(mappings, heap, addr, 10); got != want {
			t.Errorf("near %d it takes %d, want %d", addr, got, want)
		}
	}
}

// FuzzBlock reads what a program may have overwritten.
func FuzzBlock(f *testing.F) {
	patch := machine.Patch{Addr: 16, Old: []byte("0123456789"), New: []byte("9876543210")}
	f.Add(encodeBlock(machine.Trampolines{Code: []byte("code"), Patches: []machine.Patch{patch}, Pads: map[uint64]uint64{21: 40}}))
	f.Fuzz(func(t *testing.T, raw []byte) {
		size, left := decodeBlock(raw)
		if size > len(raw) {
			t.Fatalf("%d bytes hold a block of %d", len(raw), size)
		}
		left.Code = []byte("code")
		same := func(a, b machine.Patch) bool {
			return a.Addr == b.Addr && string(a.Old)+string(a.New) == string(b.Old)+string(b.New)
		}
		if _, again := decodeBlock(encodeBlock(left)); !slices.EqualFunc(again.Patches, left.Patches, same) {
			t.Errorf("%+v comes back as %+v", left, again)
		}
	})
}
