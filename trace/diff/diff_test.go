package diff

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"ldtui/trace"
)

// app describes a run of a program that calls greet in a library.
type app struct {
	library, build, version string
	plugins                 []string // opened by their paths
	env                     []string
	preloaded, eager        bool
	uncalled                bool
	message                 string
	status                  int
	children                func(add func(pid int, data trace.Data))
}

// record makes its trace. The salt changes all that should not matter.
func (a app) record(salt int) *trace.Trace {
	t, id := new(trace.Trace), trace.ObjectID(10*salt)
	add := func(pid int, data trace.Data) {
		if fork, ok := data.(*trace.Fork); ok {
			fork.Child += 100 * salt
		}
		t.Append(trace.Event{PID: pid + 100*salt, Data: data})
	}
	load := func(load trace.Load, rule trace.Rule) trace.ObjectID {
		id++
		load.Object, load.Base, load.Role = id, uint64(id)<<20, cmp.Or(load.Role, trace.RoleLibrary)
		add(0, &trace.Request{})
		add(0, &trace.Search{Rule: rule, Result: trace.ResultFound})
		add(0, &load)
		return id
	}
	add(0, &trace.Exec{Path: "/app", Env: a.env})
	program := load(trace.Load{Role: trace.RoleProgram, Path: "/app"}, "")
	provider := load(trace.Load{Path: cmp.Or(a.library, "/lib/libgreet.so.1"), BuildID: cmp.Or(a.build, "aa")}, trace.RuleLibraryPath)
	if a.preloaded {
		provider = load(trace.Load{Path: "/libspy.so"}, trace.RulePreload)
	}
	for _, plugin := range a.plugins {
		load(trace.Load{Path: plugin, Reason: trace.ReasonDlopen, BuildID: "bb"}, trace.RulePath)
	}
	add(0, &trace.Relocate{Object: program, Lazy: !a.eager, Why: when(a.eager, "LD_BIND_NOW")})
	if !a.uncalled {
		add(0, &trace.Bind{From: program, To: provider, Symbol: "greet", Version: a.version, Slot: uint64(salt)})
	}
	if a.message != "" {
		add(0, &trace.Message{Text: a.message})
	}
	if a.children != nil {
		a.children(add)
	}
	add(0, &trace.Exit{Status: a.status})
	return t
}

// child runs a program, if it has one, and then ends.
func child(path string, end trace.Data) func(func(int, trace.Data)) {
	return func(add func(int, trace.Data)) {
		add(0, &trace.Fork{Child: 1})
		if path != "" {
			add(1, &trace.Exec{Path: path})
		}
		add(1, end)
	}
}

func TestCompare(t *testing.T) {
	ok := &trace.Exit{}
	for name, c := range map[string]struct {
		a, b app
		want []Kind
	}{
		"the same":                {},
		"a function never called": {b: app{uncalled: true}},
		"mkstemp": {
			a: app{plugins: []string{"/tmp/jnaXk2f9Q.so"}},
			b: app{plugins: []string{"/tmp/jna0pLmzz.so"}},
		},
		"a descriptor": {a: app{plugins: []string{"/proc/412/fd/3"}}, b: app{plugins: []string{"/proc/1007/fd/4"}}},
		"a temporary program": {
			a: app{children: child("/tmp/tmp.aB3dE9xx/t", ok)},
			b: app{children: child("/tmp/tmp.Zz81kqpo/t", ok)},
		},
		"a child let go early": {
			a: app{children: child("/sleep", &trace.Detach{})},
			b: app{children: child("", &trace.Detach{})},
		},
		"a child killed by a pipe": {
			a: app{children: child("/yes", ok)},
			b: app{children: child("/yes", &trace.Exit{Status: 141, Signal: "SIGPIPE"})},
		},

		"another build":  {b: app{build: "cc"}, want: []Kind{Build}},
		"another path":   {b: app{library: "/opt/libgreet.so.1"}, want: []Kind{Library}},
		"another soname": {b: app{library: "/lib/libgreet.so.2", build: "cc"}, want: []Kind{Library}},
		"another plugin": {
			a: app{plugins: []string{"/tmp/old/p.so"}},
			b: app{plugins: []string{"/tmp/new/p.so"}}, want: []Kind{Library},
		},
		"another version": {b: app{version: "V2"}, want: []Kind{Version}},
		"another mode":    {b: app{eager: true, env: []string{"LD_BIND_NOW=1"}}, want: []Kind{Mode, Variable}},
		"another status":  {b: app{status: 1}, want: []Kind{Outcome}},
		"another child":   {b: app{children: child("/ls", ok)}, want: []Kind{Program}},
		"a failing child": {
			a: app{children: child("/ls", ok)},
			b: app{children: child("/ls", &trace.Exit{Status: 2})}, want: []Kind{Outcome},
		},
		"a preload": {
			b:    app{preloaded: true, status: 1, env: []string{"LD_PRELOAD=x"}},
			want: []Kind{Provider, Library, Outcome, Variable},
		},
		"a chosen temporary folder": {
			a:    app{library: "/tmp/before/libgreet.so.1", env: []string{"LD_LIBRARY_PATH=/tmp/before"}},
			b:    app{library: "/tmp/latest/libgreet.so.1", env: []string{"LD_LIBRARY_PATH=/tmp/latest"}},
			want: []Kind{Variable, Library},
		},
		"the copy that lacks a symbol": {
			b:    app{build: "cc", uncalled: true, message: "undefined symbol: greet", status: 127},
			want: []Kind{Build, Failure, Outcome},
		},
		"the copy that an error names": {
			a:    app{plugins: []string{"/p.so"}},
			b:    app{library: "/opt/libgreet.so.1", build: "cc", message: "/opt/libgreet.so.1: version `V2' not found", status: 1},
			want: []Kind{Library, Failure, Outcome, Library},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := c.a.record(1), c.b.record(2)
			for _, found := range [][]Difference{Compare(a, b), Compare(b, a)} {
				var kinds []Kind
				for _, d := range found {
					kinds = append(kinds, d.Kind)
				}
				if !slices.Equal(kinds, c.want) {
					t.Errorf("want %v, got %+v", c.want, found)
				}
			}
		})
	}
}

func TestAMovedFolderIsOneDifference(t *testing.T) {
	under := func(prefix, build string) *trace.Trace {
		return app{
			library: prefix + "/lib/libgreet.so.1", build: build, env: []string{"LD_LIBRARY_PATH=" + prefix + "/lib:/opt"},
			plugins: []string{prefix + "/lib/a/util.so", prefix + "/lib/b/util.so", prefix + "/bin/../c.so"},
			message: prefix + "/lib/a/util.so: no version information available",
		}.record(len(prefix))
	}
	for _, to := range []string{"/srv/copy", "/env/inside", "/env2"} {
		got := Compare(under("/env", "aa"), under(to, "aa"))
		if len(got) != 1 || got[0].Kind != Folder || got[0].A.Value != "/env" || got[0].B.Value != to || len(got[0].Objects) != 4 {
			t.Errorf("moved to %s: %+v", to, got)
		}
		got = Compare(under("/env", "aa"), under(to, "cc"))
		if len(got) != 2 || got[0].Summary != "libgreet.so.1 is another file" || got[1].Kind != Folder {
			t.Errorf("moved to %s and rebuilt: %+v", to, got)
		}
	}
}

func TestTheSameBuildsElsewhereComeLastAsOne(t *testing.T) {
	a, b := app{plugins: []string{"/a/x.so", "/b/y.so"}}, app{plugins: []string{"/c/x.so", "/d/y.so"}, status: 1}
	got := Compare(a.record(1), b.record(2))
	if len(got) != 2 || got[0].Kind != Outcome || !slices.Equal(got[1].Objects, []string{"/a/x.so", "/b/y.so"}) {
		t.Errorf("%+v", got)
	}
}

func TestAProgramThatCannotStart(t *testing.T) {
	failed := new(trace.Trace)
	failed.Append(trace.Event{Data: &trace.ExecFailed{Path: "/app", Errno: "ENOENT"}})
	failed.Append(trace.Event{Data: &trace.Exit{Status: 127}})
	got := Compare(app{env: []string{"LD_WARN=1"}}.record(1), failed)
	if len(got) != 3 || got[0].B.Value != "/app: ENOENT" || got[1].Kind != Outcome || len(got[2].Objects) != 2 {
		t.Errorf("%+v", got)
	}
}

func TestProviderNamesItsEvents(t *testing.T) {
	got := Compare(app{}.record(1), app{preloaded: true}.record(1))[0]
	if fmt.Sprint(got.Symbols, got.Objects, got.A, got.B) != "[greet] [/app] {/lib/libgreet.so.1 [8]} {/libspy.so [11]}" {
		t.Errorf("%+v", got)
	}
}
