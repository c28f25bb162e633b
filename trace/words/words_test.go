package words

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ldtui/elf/elftest"
	"ldtui/trace"
)

func TestShellWordsSurviveAShell(t *testing.T) {
	elftest.Need(t, "bash")
	piece := rapid.SampledFrom([]string{"a", " ", "'", `"`, `\`, "$HOME", "`", "*", "~", ";", "\n", "\r", "\x1b", "\xff", "é", "7"})
	rapid.Check(t, func(t *rapid.T) {
		word := strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "pieces"), "")
		out, err := exec.Command("bash", "-c", "printf '<%s>' "+Shell(word)).Output()
		if err != nil || string(out) != "<"+word+">" {
			t.Fatalf("%s came back as %q, %v", Shell(word), out, err)
		}
	})
}

func TestForms(t *testing.T) {
	letters := strings.Split("abcdefgh", "")
	for _, c := range [][2]string{
		{Count(1, "library") + Count(1234567, "library") + Count(0, "process") + Number(-100),
			"1 library1,234,567 libraries0 processes-100"},
		{List(nil) + "; " + List(letters[:1]) + "; " + List(letters[:3]), "nothing; a; a, b and c"},
		{List(letters[:7]) + "; " + List(letters), "a, b, c, d, e, f and g; a, b, c, d, e, f and 2 more"},
		{Demangle("_ZN3foo3barEi@plt"), "foo::bar(int)@plt"},
		{Demangle("_RNvCs1234_5crate4main") + " " + Demangle("_Zero"), "crate::main _Zero"},
		{Qualified("_ZN2ns5parseIiEEvT_") + " " + Exact("_Z1fv"), "ns::parse f() [_Z1fv]"},
		{Command("ldtui", "--hide", "lib*.so", ""), "ldtui --hide 'lib*.so' ''"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestDemangleIsBounded(t *testing.T) {
	// Each parameter is a pair of the one before, so the name doubles 35 times.
	name := []byte("_Z1f1p1a")
	for _, previous := range "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY" {
		name = fmt.Appendf(name, "S_IS%c_S%[1]c_E", previous)
	}
	if got := Demangle(string(name)); len(got) > 1<<maxDemangledLog2 || !strings.HasPrefix(got, "f(p, a, p<a, a>") {
		t.Errorf("%d bytes: %.60s", len(got), got)
	}
	if deep := "_Z1f" + strings.Repeat("P", 100_000) + "i"; Demangle(deep) != deep || len(Exact(deep)) > 300 {
		t.Errorf("a name past the limit became %.60s", Demangle(deep))
	}
}

func BenchmarkDemangleDeepestName(b *testing.B) {
	deep := "_Z1f" + strings.Repeat("P", maxMangled-5) + "i"
	for b.Loop() {
		Demangle(deep)
	}
}

func TestRules(t *testing.T) {
	for rule, want := range map[trace.Rule]string{
		trace.RuleRunPath:     "RUNPATH of app; the RUNPATH of app",
		trace.RuleLibraryPath: "LD_LIBRARY_PATH; LD_LIBRARY_PATH",
		trace.RuleDefault:     "default folder; the default folders",
		"":                    "unknown rule; an unknown rule",
	} {
		if got := Rule(rule, "app") + "; " + TheRule(rule, "app"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
