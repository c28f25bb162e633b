package rtld_test

import (
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

func TestAVectorCallIsNeverLazy(t *testing.T) {
	tr := rtldtest.CheckUndisturbed(t, elftest.Build(t, "systems/vector-call"))
	lazy := rtldtest.All[*trace.Loader](tr)[0].Flavor == trace.Glibc
	for symbol, want := range map[string]bool{"vector": false, "plain": lazy} {
		if b, _ := first(t, tr, binding(symbol)); b.Is(trace.BindLazy) != want || b.To == 0 {
			t.Errorf("%s is bound as %+v", symbol, b)
		}
	}
}
