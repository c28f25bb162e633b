package trace

import (
	"fmt"
	"testing"
)

// The file is never recorded again: every later ldtui has to read it. It is a
// shell that runs testdata/compare twice, the second time with the wrong library.
func TestVersion1StaysReadable(t *testing.T) {
	tr, err := Open("../testdata/version1.ldtrace")
	equal(t, "error", err, nil)
	equal(t, "file", []any{tr.Incomplete, tr.Len(), tr.Header.Machine}, []any{nil, 684, "x86_64"})

	var facts []string
	for _, s := range tr.Programs() {
		if p := s.Process(); p.Exit != nil {
			facts = append(facts, fmt.Sprintf("%s %s %d", p.Exec.Path, s.Loader().Version, p.Exit.Status))
		}
	}
	for _, b := range Each[*Bind](tr.OfKind(KindBind)) {
		if b.Symbol == "greet" {
			facts = append(facts, fmt.Sprintf("%s %s %s %s", b.Caller.Function, b.Type, b.Flags, tr.Path(b.To)))
		}
	}
	for _, d := range Each[*Dlopen](tr.OfKind(KindDlopen)) {
		facts = append(facts, fmt.Sprintf("%s %s %d %t", d.Name, d.Flags, d.OpenCount, d.Error == ""))
	}
	for _, u := range Each[*Undefined](tr.OfKind(KindUndefined)) {
		facts = append(facts, u.Symbols[0].Symbol+" "+u.Symbols[0].Leads[0].Path)
	}
	equal(t, "facts", facts, []string{
		"/usr/bin/dash 2.36 127", "/srv/example/app 2.36 0", "/srv/example/app 2.36 127",
		"main JUMP_SLOT lazy /srv/example/lib/libgreet.so",
		"libextra.so RTLD_NOW 1 true", "libabsent.so RTLD_LAZY 0 false",
		"greet /srv/example/lib/libgreet.so",
	})
}
