package rtld_test

import (
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/ptrace/session"
	"ldtui/trace"
)

func TestARM64VectorCallIsNeverLazy(t *testing.T) {
	tr := rtldtest.CheckUndisturbed(t, elftest.Build(t, "systems/vector-call"))
	lazy := rtldtest.All[*trace.Loader](tr)[0].Flavor == trace.Glibc
	for symbol, want := range map[string]bool{"vector": false, "plain": lazy} {
		if b, _ := first(t, tr, binding(symbol)); b.Is(trace.BindLazy) != want || b.To == 0 {
			t.Errorf("%s is bound as %+v", symbol, b)
		}
	}
}

func TestARM64RefusesA32BitProgram(t *testing.T) {
	elftest.Need(t, "clang")
	c := elftest.Build(t, "systems/arm32")
	if c.Command().Run() != nil {
		t.Skip("this machine does not run it")
	}
	if _, err := session.Start(rtldtest.Options(t, c)); err == nil || !strings.Contains(err.Error(), "32-bit Arm") {
		t.Errorf("got %v", err)
	}
}

func TestARM64SeesCallsUnderAnAuditor(t *testing.T) {
	if programOf(t, elftest.Build(t, "capture/two-calls")).Interpreter() != "/lib/ld-linux-aarch64.so.1" {
		t.Skip("only glibc has auditors")
	}
	checkUnwrittenSlots(t, elftest.Build(t, "capture/plt-auditor"))
}
