package main

import (
	"fmt"
	"slices"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/trace"
)

// eagerBindings spells each eager binding and lazy slot of a program without its IDs and load addresses.
func eagerBindings(end trace.State) (all []string) {
	t, s := end.Trace(), end
	place := func(addr uint64) string {
		if m, ok := s.MappingAt(addr); ok && t.LoadOf(m.Object) != nil {
			return fmt.Sprintf("%s+%#x", t.Path(m.Object), addr-t.LoadOf(m.Object).Base)
		}
		return fmt.Sprintf("%#x", addr)
	}
	for e, b := range trace.Own[*trace.Bind](end) {
		s = t.At(e.Seq)
		if !b.FirstCall() {
			all = append(all, fmt.Sprintln(t.Path(b.From), t.Path(b.To), b.Symbol, b.Version, b.Type, b.Flags, b.Old,
				place(b.Slot), place(b.Value), place(b.Stub), b.Variant != nil && b.Variant.Addr == b.Value))
		}
	}
	for e, r := range trace.Own[*trace.Relocate](end) {
		s = t.At(e.Seq)
		for _, slot := range r.Unbound {
			all = append(all, fmt.Sprintln(slot.Symbol, slot.Version, place(slot.Addr), place(slot.Value), place(slot.Stub)))
		}
	}
	return all
}

// The third run of a program is checked against the second. The fifth has a preload that
// takes over some of the same slots.
func TestAProgramSeenBeforeHasItsOwnBindings(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "compare")
	const plain, preloaded = "./app; ", "LD_PRELOAD=lib/libextra.so ./app; "
	for _, mode := range []string{"now", "lazy"} {
		runs := func(script string) (all [][]string) {
			command(t, c.Dir, "ldtui", "record", "--bind", mode, "-o", "t", "sh", "-c", script+"true").start().finish()
			for _, s := range wholeTrace(t, c.Path("t")).Programs() {
				if s.Process().Exec.Path == c.Path("app") {
					all = append(all, eagerBindings(s))
				}
			}
			return all
		}
		first, other := runs(plain)[0], runs(preloaded)[0]
		if len(first) < 50 || mode == "now" && slices.Equal(first, other) {
			t.Fatalf("the fixture proves nothing: %q", first)
		}
		want := [][]string{first, first, first, first, other, other, first}
		for i, got := range runs(plain + plain + plain + plain + preloaded + preloaded + plain) {
			if !slices.Equal(got, want[i]) {
				t.Errorf("run %d has\n%s\nand on its own\n%s", i+1, got, want[i])
			}
		}
	}
}
