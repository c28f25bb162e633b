package trace

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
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

// Beside each file is what `dump --json` printed in the release that wrote it. version1-crash has
// threads, a crash, and so much output that its table of names starts again. version2 has programs
// that run again, stacks and a failed dlopen.
func TestReleasedTracesOpenWhole(t *testing.T) {
	for _, file := range []string{"version1.ldtrace", "version1-crash.ldtrace.gz", "version2.ldtrace"} {
		printed, _, _ := strings.Cut(file, ".")
		for _, window := range []int{defaultWindow, 20_000} {
			f, err := OpenFile("../testdata/"+file, nil)
			equal(t, "error", err, nil)
			f.Window = window
			released := json.NewDecoder(unzipped(t, "../testdata/"+printed+".json.gz"))
			var encoder JSONEncoder
			for tr, e := range f.Select(Filter{}) {
				var got, want any
				equal(t, "error", errors.Join(json.Unmarshal(encoder.Append(nil, tr, e), &got), released.Decode(&want)), nil)
				equal(t, fmt.Sprint(file, " at ", tr.Number(e.Seq)), withKeysOf(want, got), want)
			}
			equal(t, "the end", []any{released.More(), f.Incomplete, f.Close()}, []any{false, nil, nil})
		}
	}
}

func unzipped(t *testing.T, path string) io.Reader {
	file, err := os.ReadFile(path)
	equal(t, "error", err, nil)
	r, err := gzip.NewReader(bytes.NewReader(file))
	equal(t, "error", err, nil)
	return r
}

// withKeysOf drops from a JSON value the fields that an older one lacks.
func withKeysOf(old, value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields, _ := old.(map[string]any)
		for key := range value {
			if field, had := fields[key]; had {
				withKeysOf(field, value[key])
			} else {
				delete(value, key)
			}
		}
	case []any:
		items, _ := old.([]any)
		for i := range min(len(items), len(value)) {
			withKeysOf(items[i], value[i])
		}
	}
	return value
}
