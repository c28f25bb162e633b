package text

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func printable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

func TestForms(t *testing.T) {
	for _, c := range [][2]string{
		{Safe("sh\r\n\x1b[2J\x7f"), `sh\r\n\x1b[2J\x7f`},
		{Safe("\u009b \u202e \u00a0 \xff \ufffd"), `\u009b \u202e \u00a0 \xff ` + "\ufffd"},
		{Safe(`日本語 "é" \`), `日本語 "é" \`},
		{Clip("日本語です", 10), "日本…"},
		{Demangle("_ZN3foo3barEi@plt"), "foo::bar(int)@plt"},
		{Demangle("_RNvCs1234_5crate4main"), "crate::main"},
		{Demangle("_Z2a\x1bv"), `a\x1b()`},
		{Demangle("_Zero"), "_Zero"},
		{Size(832) + Size(4096) + Size(3<<19) + Size(200<<10+1), "832 B4 KiB1.5 MiB200 KiB"},
		{Duration(41*time.Microsecond) + Duration(1250*time.Microsecond) + Duration(3*time.Second), "41 µs1.25 ms3.00 s"},
		{Count(1, "library") + Count(1234567, "library") + Count(0, "process") + Number(-100), "1 library1,234,567 libraries0 processes-100"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestSafeOnAnyBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Safe(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text"))
		if !printable(s) || Safe(s) != s {
			t.Fatalf("%q", s)
		}
	})
}

func TestDemangleIsBounded(t *testing.T) {
	// Each parameter is a pair of the one before, so the name doubles 35 times.
	name := []byte("_Z1f1p1a")
	for _, previous := range "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY" {
		name = fmt.Appendf(name, "S_IS%c_S%[1]c_E", previous)
	}
	if got := Demangle(string(name)); len(got) > 1<<maxDemangledLog2 || !strings.HasPrefix(got, "f(p, a, p<a, a>") {
		t.Fatalf("%d bytes: %.60s", len(got), got)
	}
}
