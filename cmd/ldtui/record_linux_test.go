package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

// builtDir holds the binary under test, where any user can run it.
var builtDir string

var built = sync.OnceValues(func() (path string, err error) {
	builtDir, err = os.MkdirTemp("", "ldtui-test")
	if err != nil {
		return "", err
	}
	path = filepath.Join(builtDir, "ldtui")
	cmd := exec.Command("go", "build", "-o", path, ".")
	cmd.Dir, cmd.Env = elftest.Testdata("..", "cmd", "ldtui"), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, os.Chmod(builtDir, 0o755)
})

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(builtDir)
}

// process is ldtui, or a fixture, run as a user would run it.
type process struct {
	*exec.Cmd
	t      testing.TB
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr bytes.Buffer
}

func command(t testing.TB, dir string, argv ...string) *process {
	t.Helper()
	if argv[0] == "ldtui" {
		path, err := built()
		must(t, err)
		argv = slices.Concat([]string{path}, argv[1:])
	}
	p := &process{Cmd: exec.Command(argv[0], argv[1:]...), t: t}
	p.Dir, p.Env, p.SysProcAttr = dir, rtldtest.BaseEnv, &syscall.SysProcAttr{Setpgid: true}
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start gives the process pipes that outlast it, as its children may.
func (p *process) start() *process {
	p.t.Helper()
	inRead, inWrite, err := os.Pipe()
	must(p.t, err)
	outRead, outWrite, err := os.Pipe()
	must(p.t, err)
	p.Stdin, p.Stdout, p.Stderr, p.stdin, p.stdout = inRead, outWrite, &p.stderr, inWrite, bufio.NewReader(outRead)
	must(p.t, p.Start())
	_, _ = inRead.Close(), outWrite.Close()
	must(p.t, outRead.SetReadDeadline(time.Now().Add(2*time.Minute)))
	p.t.Cleanup(func() {
		if p.ProcessState == nil {
			_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL)
			_ = p.Wait()
		}
		_, _ = inWrite.Close(), outRead.Close()
	})
	return p
}

func (p *process) awaitLine() {
	p.t.Helper()
	_, err := p.stdout.ReadString('\n')
	must(p.t, err)
}

// awaitProgramAsleep waits until the program that ldtui runs is blocked in a system call.
func (p *process) awaitProgramAsleep() {
	p.t.Helper()
	waitUntil(p.t, "the program blocks", func() bool {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.Process.Pid))
		return slices.ContainsFunc(lists, func(list string) bool {
			children, _ := os.ReadFile(list)
			return slices.ContainsFunc(strings.Fields(string(children)), func(child string) bool {
				pid, _ := strconv.Atoi(child)
				return procStatusHas(pid, "S (sleeping)")
			})
		})
	})
}

// finish ends the input, and returns the status and the rest of the output.
func (p *process) finish() (status int, output string) {
	p.t.Helper()
	_ = p.stdin.Close()
	rest, err := io.ReadAll(p.stdout)
	must(p.t, err)
	_ = p.Wait()
	return p.ProcessState.ExitCode(), string(rest)
}

func wholeTrace(t *testing.T, path string) *trace.Trace {
	t.Helper()
	tr, err := trace.Open(path)
	must(t, err)
	must(t, tr.Incomplete)
	return tr
}

func waitUntil(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

func procStatusHas(pid int, text string) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return bytes.Contains(status, []byte(text))
}

func TestRecordPassesEverythingThroughAndKeepsNoSecrets(t *testing.T) {
	t.Parallel()
	for _, keep := range []bool{false, true} {
		dir := t.TempDir()
		argv := []string{"ldtui", "record", "-e", "TOKEN=secret-env", "-e", "LD_SDK_KEY=secret-key", "-e", "LD_LIBRARY_PATH=/opt/kept"}
		if keep {
			argv = append(argv, "--keep-args", "--keep-output")
		}
		p := command(t, dir, append(argv, "sh", "-c", `read x; echo "$x $TOKEN"; echo to-stderr >&2; exit 7`, "secret-arg")...).start()
		_, _ = io.WriteString(p.stdin, "secret-input\n")
		status, output := p.finish()
		names, _ := filepath.Glob(filepath.Join(dir, "sh-*.ldtrace"))
		if status != 7 || output != "secret-input secret-env\n" || len(names) != 1 ||
			p.stderr.String() != "to-stderr\nldtui: wrote "+filepath.Base(names[0])+"\n" {
			t.Fatalf("status %d, output %q, errors %q, traces %q", status, output, &p.stderr, names)
		}
		_, dump := command(t, dir, "ldtui", "dump", "--json", names[0]).start().finish()
		for text, want := range map[string]bool{
			"secret-arg": keep, "secret-input secret-env": keep, "secret": keep, "secret-key": false, "/opt/kept": true,
		} {
			if strings.Contains(dump, text) != want {
				t.Errorf("keeping %t: %q in the trace is %t", keep, text, !want)
			}
		}
	}
}

func TestAChosenArgv0StaysOutOfTheLoadersErrors(t *testing.T) {
	t.Parallel()
	elftest.Need(t, "bash")
	c := elftest.Build(t, "capture/titled")
	command(t, c.Dir, "ldtui", "record", "-o", "t", "bash", "-c", "exec -a 'app --password=secret' ./app").start().finish()
	_, dump := command(t, c.Dir, "ldtui", "dump", "--json", "t").start().finish()
	if errors := strings.Count(dump, c.Path("app")+": undefined symbol: absent"); errors != 3 || strings.Contains(dump, "secret") {
		t.Errorf("%d errors name the program in:\n%s", errors, dump)
	}
}

func TestBadInputGetsOneLineAndLosesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	foreign, err := os.ReadFile("/bin/true")
	must(t, err)
	machine := string(foreign[18:19])
	foreign[18] = 2 // e_machine: SPARC
	for name, text := range map[string]string{
		"foreign": string(foreign), "cut": string(foreign[:18]) + machine + string(foreign[19:9000]), "crlf": "#!/bin/sh\r\n",
		"bare": "exit 3\n",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755))
	}
	must(t, os.WriteFile(filepath.Join(dir, "notes"), []byte("mine"), 0o644))
	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{"record -o x no-such-program", 127, "not in PATH"},
		{"record -o x ./notes", 126, "chmod +x"},
		{"record -o x ./foreign", 126, "built for"},
		{"record -o x /", 126, "name a program"},
		{"record -o x ./crlf", 127, "missing-interpreter"},
		{"record -o x ./cut", 139, "wrong-elf"},
		{"record -o x env ./cut", 139, "wrong-elf"},
		{"record -o x ./bare", 3, ""},
		{"record -o notes touch ran", 125, "not a trace"},
		{"record -o /dev/full true", 125, "incomplete"},
		{"record -e NOVALUE true", 125, "KEY=VALUE"},
		{"record --bind both true", 125, "needs the screen"},
		{"record --stdin absent true", 125, "readable file"},
		{"record --no-such-flag true", 125, "--help"},
		{"record", 125, "give a program"},
		{"record -p 2147483647", 125, "no process"},
		{"true", 2, "record"},
		{"attach x", 2, "not a process ID"},
		{"view notes", 2, "not a"},
	} {
		p := command(t, dir, append([]string{"ldtui"}, strings.Fields(c.args)...)...).start()
		status, output := p.finish()
		said := p.stderr.String()
		if status != c.status || output != "" || !strings.Contains(said, c.says) || strings.Count(said, "\n") > 2 {
			t.Errorf("ldtui %s: status %d, output %q, errors %q", c.args, status, output, said)
		}
	}
	notes, _ := os.ReadFile(filepath.Join(dir, "notes"))
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil || string(notes) != "mine" {
		t.Errorf("the refused file holds %q; the program's file gives %v", notes, err)
	}
}

func TestRecordSaysThatAStaticProgramHasNoLoader(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "undisturbed/exec-chain")
	p := command(t, c.Dir, "ldtui", "record", "-o", "x", "env", "./static", "/bin/true").start()
	status, _ := p.finish()
	if status != 0 || !strings.Contains(p.stderr.String(), "/static is linked statically, so there is no loader to watch") {
		t.Errorf("status %d, errors %q", status, &p.stderr)
	}
}

func TestSignalsReachTheProgramAndLeaveAWholeTrace(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "capture/hang")
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		for _, sign := range []int{1, -1} { // to ldtui, and to its group
			p := command(t, c.Dir, "ldtui", "record", "-o", "x", "./app").start()
			p.awaitLine()
			p.awaitProgramAsleep()
			must(t, syscall.Kill(sign*p.Process.Pid, sig))
			status, _ := p.finish()
			var unfinished []string
			for _, u := range rtldtest.All[*trace.Unfinished](wholeTrace(t, c.Path("x"))) {
				unfinished = append(unfinished, u.Name)
			}
			if status != 128+int(sig) || !slices.Equal(unfinished, []string{"wait_for_ever", "./libstuck.so"}) {
				t.Errorf("%v to %d: status %d, unfinished %q", sig, sign, status, unfinished)
			}
		}
	}
}

func TestASignalToTheGroupArrivesOnce(t *testing.T) {
	t.Parallel()
	const script = `trap 'echo got' TERM; trap 'echo last; exit' HUP; echo ready; while :; do read x; done`
	p := command(t, t.TempDir(), "ldtui", "record", "-o", "x", "sh", "-c", script).start()
	p.awaitLine()
	p.awaitProgramAsleep()
	must(t, syscall.Kill(-p.Process.Pid, syscall.SIGTERM))
	p.awaitLine()
	p.awaitProgramAsleep()
	// ldtui relays this one after any copy of the first.
	must(t, p.Process.Signal(syscall.SIGHUP))
	if line, _ := p.stdout.ReadString('\n'); line != "last\n" {
		t.Errorf("the program says %q", line)
	}
	p.finish()
}

func TestOtherSignalsToTheGroupLeaveAWholeTrace(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const script = `for s in 10 14 34 35 64; do trap "echo $s" $s; kill -$s 0; done; sleep 0.1`
	p := command(t, dir, "ldtui", "record", "-o", "x", "sh", "-c", script).start()
	if status, output := p.finish(); status != 0 || output != "10\n14\n34\n35\n64\n" {
		t.Errorf("status %d, output %q", status, output)
	}
	wholeTrace(t, filepath.Join(dir, "x"))
}

func TestSuspendingStopsBothAndContinuingResumesBoth(t *testing.T) {
	t.Parallel()
	for _, sign := range []int{-1, 1} { // to the group, and to ldtui
		p := command(t, t.TempDir(), "ldtui", "record", "-o", "x", "sh", "-c", `echo $$; read x; echo "$x"; read x; true`).start()
		p.awaitLine()
		p.awaitProgramAsleep()
		must(t, syscall.Kill(sign*p.Process.Pid, syscall.SIGTSTP))
		waitUntil(t, "ldtui stops", func() bool { return procStatusHas(p.Process.Pid, "T (stopped)") })
		must(t, syscall.Kill(sign*p.Process.Pid, syscall.SIGCONT))
		_, _ = io.WriteString(p.stdin, "awake\n")
		if status, output := p.finish(); status != 0 || output != "awake\n" {
			t.Errorf("status %d, output %q", status, output)
		}
	}
}

func TestKillingLdtuiLeavesTheProgramRunning(t *testing.T) {
	t.Parallel()
	c, random := elftest.Build(t, "capture/busy"), rand.New(rand.NewPCG(1, 2))
	for round := range 30 {
		p := command(t, c.Dir, "ldtui", "record", "-o", "x", "./app").start()
		p.awaitLine()
		time.Sleep(time.Duration(random.IntN(30000)) * time.Microsecond)
		must(t, p.Process.Kill())
		if _, output := p.finish(); output != "ok\n" {
			t.Fatalf("round %d: the program says %q", round, output)
		}
	}
}

func TestKillingLdtuiAsItStartsLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	for range 100 {
		p := command(t, dir, "ldtui", "record", "-o", "/dev/null", "sh", "-c", "/bin/true; /bin/echo ok").start()
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		must(t, p.Process.Kill())
		// The output ends only when every process has.
		if _, output := p.finish(); output != "ok\n" && output != "" {
			t.Fatalf("the program says %q", output)
		}
	}
}

func TestAnAttachedProcessSurvivesEveryEndOfLdtui(t *testing.T) {
	t.Parallel()
	c, random := elftest.Build(t, "capture/busy"), rand.New(rand.NewPCG(5, 6))
	for round := range 30 {
		program := command(t, c.Dir, "./app").start()
		program.awaitLine()
		// The second ldtui finds what the first has left.
		for _, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGKILL}[round%2:] {
			p := command(t, c.Dir, "ldtui", "record", "-o", "x", "-p", strconv.Itoa(program.Process.Pid)).start()
			waitUntil(t, "ldtui attaches", func() bool { return !procStatusHas(program.Process.Pid, "TracerPid:\t0") })
			time.Sleep(time.Duration(random.IntN(1<<random.IntN(16))) * time.Microsecond)
			must(t, p.Process.Signal(sig))
			if status, _ := p.finish(); sig == syscall.SIGTERM && status != 0 {
				t.Errorf("round %d: ldtui ends with %v: %s", round, p.ProcessState, &p.stderr)
			}
		}
		if status, output := program.finish(); status != 0 || output != "ok\n" {
			t.Fatalf("round %d: status %d (%v), output %q", round, status, program.ProcessState, output)
		}
	}
}

// code returns the executable bytes that a process has mapped from files.
func code(t *testing.T, pid int) (all []byte) {
	t.Helper()
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	must(t, err)
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	must(t, err)
	defer memory.Close()
	for line := range strings.Lines(string(maps)) {
		var start, end int64
		if _, err := fmt.Sscanf(line, "%x-%x r-xp", &start, &end); err == nil && strings.Contains(line, "/") {
			text := make([]byte, end-start)
			_, err := memory.ReadAt(text, start)
			must(t, err)
			all = append(all, text...)
		}
	}
	return all
}

func TestAttachShowsWhatItFindsThenFollowsAndRestores(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "capture/patched-slot")
	program := command(t, c.Dir, "./app").start()
	program.awaitLine()
	pid := program.Process.Pid
	before := code(t, pid)
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL, syscall.SIGINT} {
		_ = os.Remove(c.Path("x"))
		p := command(t, c.Dir, "ldtui", "record", "-o", "x", "-p", strconv.Itoa(pid)).start()
		waitUntil(t, "the snapshot is written", func() bool {
			tr, err := trace.Open(c.Path("x"))
			return err == nil && tr.OfKind(trace.KindBind).Len() > 0
		})
		_, _ = io.WriteString(program.stdin, "x")
		program.awaitLine()
		must(t, p.Process.Signal(sig))
		if status, _ := p.finish(); sig == syscall.SIGKILL {
			continue
		} else if status != 0 || !bytes.Equal(code(t, pid), before) {
			t.Errorf("status %d, errors %q; code restored: %t", status, &p.stderr, bytes.Equal(code(t, pid), before))
		}
		tr := wholeTrace(t, c.Path("x"))
		var got []string
		for _, b := range rtldtest.All[*trace.Bind](tr) {
			if b.Is(trace.BindForeign) || b.Symbol == "strtol" || b.Symbol == "prctl" {
				got = append(got, fmt.Sprintf("%s found=%t foreign=%t", b.Symbol, b.Is(trace.BindFound), b.Is(trace.BindForeign)))
			}
		}
		slices.Sort(got)
		for _, load := range rtldtest.All[*trace.Load](tr) {
			state := tr.At(tr.Len() - 1)
			if _, total := state.SlotCount(load.Object); total != len(state.Slots(load.Object)) {
				t.Errorf("%s counts %d slots and lists %d", load.Path, total, len(state.Slots(load.Object)))
			}
		}
		want := []string{"getppid found=true foreign=true", "prctl found=true foreign=false", "strtol found=false foreign=false"}
		if !slices.Equal(got, want) || tr.OfKind(trace.KindDlopen).Len() != 1 || tr.OfKind(trace.KindGap).Len() != 0 {
			t.Errorf("bindings %q, %d dlopen calls, errors %q", got, tr.OfKind(trace.KindDlopen).Len(), &p.stderr)
		}
	}
}

func TestAnAttachedProcessIsLetGoWhenItInstallsAFilter(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "capture/late-filter")
	program := command(t, c.Dir, "./app").start()
	program.awaitLine()
	p := command(t, c.Dir, "ldtui", "record", "-o", "x", "-p", strconv.Itoa(program.Process.Pid)).start()
	waitUntil(t, "the snapshot is written", func() bool {
		tr, err := trace.Open(c.Path("x"))
		return err == nil && tr.OfKind(trace.KindBind).Len() > 0
	})
	if status, output := program.finish(); status != 0 || output != "ok\n" {
		t.Errorf("status %d, output %q", status, output)
	}
	p.finish()
	if said := p.stderr.String(); !strings.Contains(said, "it is restricting itself") || strings.Contains(said, "cannot see") {
		t.Errorf("ldtui says %q", said)
	}
}

func TestAnOrdinaryUserTracesAndKeepsSetUserIDPrivilege(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		elftest.Need(t, "/making/a/set-user-ID/file/needs/root")
	}
	path, err := built()
	must(t, err)
	dir, err := os.MkdirTemp(filepath.Dir(path), "anyone") //nolint:usetesting // another user cannot enter t.TempDir
	must(t, err)
	id, err := os.ReadFile("/usr/bin/id")
	must(t, err)
	must(t, os.Chmod(dir, 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "id"), id, 0o755))
	must(t, os.Chmod(filepath.Join(dir, "id"), 0o755|os.ModeSetuid))
	commands := [][]string{{"sh", "-c", "./id -u; id -u"}, {"env", "./id", "-u"}, {"./id", "-u"}}
	if runtime.GOARCH == "amd64" { // traps serve this one
		elftest.Need(t, "/usr/lib32/crt1.o")
		program, err := os.ReadFile(elftest.Build(t, "capture/run-id", elftest.Flags(elftest.M32)).Path("app"))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, "app32"), program, 0o755))
		commands = append(commands, []string{"./app32"})
	}
	for _, argv := range commands {
		var outputs []string
		for _, prefix := range [][]string{nil, {"ldtui", "record", "-o", "x"}} {
			p := command(t, dir, slices.Concat(prefix, argv)...)
			p.SysProcAttr.Credential = &syscall.Credential{Uid: 65534, Gid: 65534}
			status, output := p.start().finish()
			outputs = append(outputs, output)
			if status != 0 || prefix != nil && !strings.Contains(p.stderr.String(), "set-user-ID") {
				t.Errorf("%q: status %d, errors %q", argv, status, &p.stderr)
			}
		}
		if tr := wholeTrace(t, filepath.Join(dir, "x")); outputs[0] != outputs[1] || tr.OfKind(trace.KindGap).Len() != 0 {
			t.Errorf("%q prints %q untraced and traced", argv, outputs)
		}
	}
}
