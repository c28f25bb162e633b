package views_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"ldtui/trace"
	"ldtui/views"
	"ldtui/views/viewstest"
)

// longBuild runs 200 compilers, with pids from 1000. The 51st exits 1, and the 151st cannot load.
func longBuild(t *testing.T) *trace.File {
	t.Helper()
	run := new(trace.Trace)
	add := func(pid int, all ...trace.Data) {
		for _, data := range all {
			run.Append(trace.Event{PID: pid, TID: pid, Data: data})
		}
	}
	add(1, &trace.Exec{Path: "/usr/bin/make"})
	for i := range 200 {
		path, exit := fmt.Sprintf("/bin/cc-%d\x1b", i), &trace.Exit{}
		var third trace.Data = &trace.Main{}
		switch i {
		case 50:
			exit.Status = 1
		case 150:
			third, exit.Status = &trace.Message{Text: "libgone.so: cannot open shared object file"}, 127
		}
		add(1, &trace.Fork{Child: 1000 + i})
		add(1000+i, &trace.Exec{Path: path}, &trace.Load{Object: trace.ObjectID(i + 1), Role: trace.RoleProgram, Path: path}, third, exit)
	}
	add(1, &trace.Exit{Status: 2})
	var spool trace.Spool
	saveErr := run.Save(&spool)
	f, err := trace.NewFile(&spool)
	if err := errors.Join(saveErr, err); err != nil {
		t.Fatal(err)
	}
	f.Window = 10_000
	return f
}

func TestALongTraceOpensOnItsProcesses(t *testing.T) {
	overview := views.NewOverview(longBuild(t), views.Options{})
	defer overview.Close()
	u := viewstest.Use(t, overview)
	u.Expect("201 processes", "✗ 3 failed", "▸✗ ├ 1150", `/bin/cc-150\x1b`, "status 127", "libgone.so: cannot open")
	u.Resize()

	u.Press("N")
	u.Expect("▸✗ ├ 1050")
	u.Press("/ f a i l e d enter")
	u.Expect("3 of 201", "/usr/bin/make")
	if screen := u.See(80, 24); strings.Contains(screen, "cc-49") {
		t.Errorf("the filter lets a success through:\n%s", screen)
	}
	u.Press("?")
	u.Expect("previous process that failed")

	u.Press("esc n enter")
	u.Expect("cc-150", "event 752/1001")
	u.Press("s s")
	u.Expect("event 754/1001", "libgone.so")
	u.Press(": 8 enter")
	u.Expect("event 8 is in another process")
	u.Press("esc w")
	u.Expect("copy its file")

	u.Press("p : 8 enter")
	u.Expect("cc-1", "event 8/1001")
	u.Press("p")
	u.Expect("▸  ├ 1001")

	u.Press(": 5 0 5 enter m")
	u.Expect("main began at event 504;")
	u.Press("r")
	u.Expect("Events of pid 1100", "event 502/1001", " "+strings.Repeat("·", 20)+" ")
}
