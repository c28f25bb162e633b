package trace

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"ldtui/trace/tracetest"
)

func parsed(t fataler, tr *Trace, seq int) (object map[string]any) {
	t.Helper()
	line := string(new(JSONEncoder).Append(nil, tr, tr.Events()[seq]))
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	err := json.Unmarshal([]byte(line), &object)
	if err != nil || !utf8.ValidString(line) || strings.IndexFunc(line, unprintable) != len(line)-1 {
		t.Fatalf("%v: %q", err, line)
	}
	return object
}

func TestJSONFields(t *testing.T) {
	tr := build(
		&Load{Object: 1, Role: RoleProgram, Path: "/app", Base: 0x1000, BuildID: "ab", Needed: []string{"a", "b"}},
		&Load{Object: 2, Role: RoleVDSO},
		&Bind{From: 1, Symbol: "maybe", Slot: 0x20, Flags: BindWeak},
		&Bind{From: 1, To: 2, Flags: BindLazy, Caller: &Location{Addr: 0x1010, Object: 1, Function: "main"}},
		&Dlopen{Name: "p.so", Flags: OpenNow | OpenGlobal | 1<<20, OpenCount: -1, Caller: Location{Object: 1}},
		&Dlsym{Error: "undefined"},
		&Mmap{Size: 10, Prot: ProtRead, Flags: 0x12},
		&Init{Object: 1},
		&Unload{Object: 1},
	)
	for seq, want := range []string{
		`{"seq":0, "pid":1, "tid":1, "kind":"load", "path":"/app", "base":"0x1000", "build_id":"ab", "program":true, "needed":["a","b"]}`,
		`{"time_ns":1000000, "path":"[vdso]", "program":false, "needed":[]}`,
		`{"from":"/app", "to":null, "symbol":"maybe", "slot":"0x20", "old":"0x0", "mode":"now", "caller":null}`,
		`{"to":"[vdso]", "to_id":2, "mode":"lazy", "caller":"/app", "caller_addr":"0x1010", "caller_function":"main"}`,
		`{"name":"p.so", "flags":"RTLD_NOW|RTLD_GLOBAL|0x100000", "caller":"/app", "error":null, "open_count":-1}`,
		`{"error":"undefined", "flags":""}`,
		`{"size":10, "prot":"r--", "prot_bits":1, "flags":"MAP_PRIVATE|MAP_FIXED"}`,
		`{"path":"/app"}`,
		`{"path":"/app", "base":"0x1000", "build_id":"ab"}`,
	} {
		var fields map[string]any
		equal(t, "error", json.Unmarshal([]byte(want), &fields), nil)
		got := parsed(t, tr, seq)
		for key, value := range fields {
			field, present := got[key]
			equal(t, fmt.Sprint(key, " of event ", seq), []any{present, field}, []any{true, value})
		}
	}
}

func TestJSONKeepsNamesThatAreNotUTF8(t *testing.T) {
	const name = "/caf\xe9"
	raw := hex.EncodeToString([]byte(name))
	tr := build(&Load{Object: 1, Path: name, Requires: []VersionNeed{{}, {Versions: []string{name}}}}, &Bind{From: 1})
	equal[any](t, "path", parsed(t, tr, 0)["path"], "/caf\ufffd")
	equal[any](t, "load", parsed(t, tr, 0)["raw"], map[string]any{"object": raw, "path": raw, "requires.1.versions.0": raw})
	equal[any](t, "bind", parsed(t, tr, 1)["raw"], map[string]any{"from": raw})
}

func TestJSONIsAlwaysValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tr := senseless(t)
		for seq := range tr.Len() {
			parsed(t, tr, seq)
		}
	})
}

func TestJSONRepeatsNoKey(t *testing.T) {
	for _, kind := range Kinds() {
		data := kind.New()
		tr := build(&Load{Path: "/a"}, data)
		line := string(new(JSONEncoder).Append(nil, tr, tr.Events()[1]))
		equal(t, "keys in "+line, strings.Count(line, `":`), len(parsed(t, tr, 1)))

		tracetest.Fill(data)
		if n := reflect.TypeOf(data).Elem().NumField(); len(Fields(data)) < n {
			t.Errorf("%s has %d fields, but lists %v", kind, n, Fields(data))
		}
	}
}
