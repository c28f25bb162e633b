package rtld_test

import (
	"testing"

	"ldtui/elf/elftest"
)

func TestA32BitSlotThatTheResolverLeavesAloneStaysUnbound(t *testing.T) {
	t.Parallel()
	elftest.Need(t, elftest.M32Runtime)
	checkUnwrittenSlots(t, elftest.Build(t, "capture/plt-auditor", elftest.Flags(elftest.M32)))
}
