package override

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ldtui/trace"
)

func TestParse(t *testing.T) {
	for value, want := range map[string]Override{
		"libz.so.1=a=b/libz.so":     {Kind: Use, Library: "libz.so.1", File: "a=b/libz.so"},
		"/opt/a=b/*":                {Kind: Hide, Library: "/opt/a=b/*"},
		"parse_*=libxml.so":         {Kind: Rebind, Symbol: "parse_*", Library: "libxml.so"},
		"app:ns::f*=libxml.so":      {Kind: Rebind, User: "app", Symbol: "ns::f*", Library: "libxml.so"},
		"ns::f=libxml.so":           {Kind: Rebind, Symbol: "ns::f", Library: "libxml.so"},
		"p.so=+rtld_global,-NOW":    {Kind: Dlopen, Library: "p.so", Set: trace.OpenGlobal, Clear: trace.OpenNow},
		"*=+DEEPBIND,+NODELETE":     {Kind: Dlopen, Library: "*", Set: trace.OpenDeepBind | trace.OpenNoDelete},
		"p.so=+LAZY,-NOW,-DEEPBIND": {Kind: Dlopen, Library: "p.so", Set: trace.OpenLazy, Clear: trace.OpenNow | trace.OpenDeepBind},
	} {
		if got, err := Parse(want.Kind, value); err != nil || got != want {
			t.Errorf("%s gives %+v, %v", value, got, err)
		}
	}
}

func TestBadOverridesAreRefusedByName(t *testing.T) {
	for kind, values := range map[Kind][]string{
		Use:    {"", "libz.so", "=x", "libz.so="},
		Hide:   {"", "lib[", `lib\`},
		Rebind: {"f", "=lib", "f=", ":f=lib", "app:=lib", "f[=lib"},
		Dlopen: {"p.so", "p.so=", "p.so=GLOBAL", "p.so=+FAST", "p.so=+GLOBAL,", "p.so=+NOW,+LAZY", "p.so=-NOW,-LAZY", "p.so=+NOW,-NOW"},
	} {
		for _, value := range values {
			if _, err := Parse(kind, value); err == nil || !strings.HasPrefix(err.Error(), "--"+string(kind)) {
				t.Errorf("--%s %q gives %v", kind, value, err)
			}
		}
	}
}

func TestDlopenKeepsOneBindingMode(t *testing.T) {
	for changes, want := range map[string]trace.OpenFlags{
		"+LAZY": trace.OpenLazy, "-NOW": trace.OpenLazy, "-LAZY": trace.OpenNow, "+GLOBAL": trace.OpenNow | trace.OpenGlobal,
	} {
		o, _ := Parse(Dlopen, "p.so="+changes)
		if got := o.Apply(trace.OpenNow); got != want {
			t.Errorf("%s makes RTLD_NOW into %v", changes, got)
		}
	}
}

func TestMatchFile(t *testing.T) {
	for pattern, want := range map[Glob]bool{
		"libz.so.1": true, "libz*": true, "/opt/*": true, "/opt/env/lib/libz.so.1": true, "*/env/*": true,
		"libz.so": false, "/opt": false, "*env*": false, "lib/libz.so.1": false,
	} {
		if pattern.MatchFile("/opt/env/bin/../lib/libz.so.1") != want {
			t.Errorf("%s should give %v", pattern, want)
		}
	}
}

func TestALiteralSurvivesTheCommandLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a/=*?\[\]\\ é-]{1,12}`).Draw(t, "name")
		o, err := Parse(Use, Words(Override{Kind: Use, Library: Literal(name), File: name})[1])
		if err != nil || o.File != name || !o.Library.Match(name) || o.Library.Match(name+"a") {
			t.Fatalf("got %+v, %v", o, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("app:ns::f*=libxml.so")
	f.Add("p.so=+GLOBAL,-NOW")
	f.Fuzz(func(t *testing.T, value string) {
		for _, kind := range []Kind{Use, Hide, Rebind, Dlopen} {
			o, err := Parse(kind, value)
			if again, _ := Parse(kind, o.Value()); err == nil && again != o {
				t.Errorf("%+v is read back as %+v", o, again)
			}
		}
	})
}
