package scope_test

import (
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/elf/scope"
)

var glibc scope.Rules

func TestLookupFollowsVersionRules(t *testing.T) {
	const none = "(not found)"
	tests := []struct {
		name, version string
		dlsym         bool
		want          string
	}{
		{"twice", "V1", false, "V1"},
		{"twice", "V2", false, "V2"},
		{"twice", "V3", false, none},
		{"twice", "", false, "V1"}, // linked before there were versions
		{"twice", "", true, "V2"},
		{"late", "", false, "V2"},
		{"retired", "", false, none},
		{"retired", "", true, none},
		{"retired", "V2", true, "V2"},
		{"use_tls", "V1", false, ""}, // no version satisfies any
		{"use_tls", "V1", true, none},
		{"plain", "", false, none}, // only imported
		{"start_up", "", false, none},
	}
	for _, style := range []string{"gnu", "sysv"} {
		f := elftest.Open(t, elftest.Build(t, "elf/sample", elftest.Flags("-Wl,--hash-style="+style)).Path("libsample.so"))
		for _, test := range tests {
			q := glibc.Import(test.name, test.version)
			if test.dlsym {
				q = glibc.Dlsym(test.name, test.version)
			}
			got := none
			if s, ok := q.In(f); ok {
				got = s.Version
			}
			if got != test.want {
				t.Errorf("%s: %+v found version %q", style, test, got)
			}
		}
		if all := f.Definitions("twice"); len(all) != 2 {
			t.Errorf("%s: definitions of twice = %v", style, all)
		}
	}
}

func TestLookupOfCanonicalPLTEntry(t *testing.T) {
	f := elftest.Open(t, elftest.Build(t, "elf/program", elftest.Flags("-fno-pie -no-pie")).Path("app"))
	q := glibc.Reference(elf.Symbol{Name: "rand"}, elf.ClassGOTData)
	if s, ok := q.In(f); !ok || !f.PLT().Contains(s.Value) {
		t.Errorf("the address of rand is %#x, want its PLT entry", s.Value)
	}
	q = glibc.Import("rand", "")
	if _, ok := q.In(f); ok {
		t.Error("a call to rand found the program's own PLT entry")
	}
}
