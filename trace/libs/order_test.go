package libs

import (
	"testing"

	"ldtui/trace"
)

func TestALibraryIsCreditedToItsFirstLoad(t *testing.T) {
	var tr trace.Trace
	add := func(pid int, all ...trace.Data) {
		for _, data := range all {
			tr.Append(trace.Event{PID: pid, TID: pid, Data: data})
		}
	}
	add(1, &trace.Exec{}, &trace.Load{Object: 1, Role: trace.RoleProgram, Path: "/parent"}, &trace.Fork{Child: 2})
	add(2, &trace.Exec{}, &trace.Load{Object: 2, Role: trace.RoleProgram, Path: "/child"},
		&trace.Load{Object: 3, Role: trace.RoleLibrary, Path: "/lib.so", Name: "early.so", By: 2})
	add(1, &trace.Load{Object: 4, Role: trace.RoleLibrary, Path: "/lib.so", Name: "late.so", By: 1})
	var inventory Inventory
	for _, s := range tr.Programs() {
		inventory.Add(s)
	}
	if all := inventory.Libraries; len(all) != 1 || all[0].By != "/child" || len(all[0].Names) != 2 {
		t.Errorf("got %+v", *all[0])
	}
}
