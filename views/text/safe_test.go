package text

import (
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
		{Demangle("_Z2a\x1bv"), `a\x1b()`},
		{Size(832) + Size(4096) + Size(3<<19) + Size(200<<10+1), "832 B4 KiB1.5 MiB200 KiB"},
		{Duration(41*time.Microsecond) + Duration(1250*time.Microsecond) + Duration(3*time.Second), "41 µs1.25 ms3.00 s"},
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
