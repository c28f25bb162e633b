package libs

import (
	"slices"
	"testing"

	"ldtui/elf/oldest"
	"ldtui/trace"
)

func TestTheSymbolThatForcesAVersionIsOfThatLibrary(t *testing.T) {
	var tr trace.Trace
	v1 := []string{"V1"}
	for _, data := range []trace.Data{
		&trace.Exec{},
		&trace.Load{Object: 1, Role: trace.RoleProgram, Path: "/opt/app", Defines: v1, Requires: []trace.VersionNeed{
			{Library: "liba.so", Versions: v1}, {Library: "libb.so", Versions: []string{"V1", "W1"}}, {Library: "libc.so", Versions: v1},
		}},
		&trace.Load{Object: 2, Role: trace.RoleLibrary, Path: "/lib/liba.so"},
		&trace.Load{Object: 3, Role: trace.RoleLibrary, Path: "/lib/libb.so"},
		&trace.Load{Object: 4, Role: trace.RoleLibrary, Path: "/lib/libc.so"},
		&trace.Relocate{Object: 1, Lazy: true, Unbound: []trace.Slot{{Addr: 32, Symbol: "uncalled", Version: "W1"}}},
		&trace.Bind{From: 1, To: 1, Slot: 8, Symbol: "own", Version: "V1"},
		&trace.Bind{From: 1, To: 2, Slot: 16, Symbol: "from_a", Version: "V1"},
		&trace.Bind{From: 1, To: 3, Slot: 24, Symbol: "from_b", Version: "V1"},
	} {
		tr.Append(trace.Event{PID: 1, TID: 1, Data: data})
	}
	var inventory Inventory
	for _, s := range tr.Programs() {
		inventory.Add(s)
	}
	want := []oldest.Need{
		{Library: "liba.so", Version: "V1", File: "/opt/app", Symbol: "from_a"},
		{Library: "libb.so", Version: "V1", File: "/opt/app", Symbol: "from_b"},
		{Library: "libb.so", Version: "W1", File: "/opt/app", Symbol: "uncalled"},
		{Library: "libc.so", Version: "V1", File: "/opt/app"},
	}
	if got := inventory.Oldest(); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
