package trace_test

import (
	"strings"
	"testing"

	"ldtui/trace"
)

var complaints = map[string]trace.Complaint{
	"error while loading shared libraries: libz.so.1: cannot open shared object file: No such file or directory": {
		File: "libz.so.1",
	},
	"./app: error while loading shared libraries: /a b/libz.so: invalid ELF header": {
		File: "/a b/libz.so",
	},
	"Error loading shared library libz.so.1: No such file or directory (needed by ./app)": {
		File: "libz.so.1",
	},
	"symbol lookup error: ./app: undefined symbol: entry, version V1": {
		Topic: trace.AboutSymbol, File: "./app", Symbol: "entry", Version: "V1",
	},
	"./p.so: undefined symbol: _Z1fv": {Topic: trace.AboutSymbol, File: "./p.so", Symbol: "_Z1fv"},
	"relocation error: ./app: symbol f, version V1 not defined in file libf.so with link time reference": {
		Topic: trace.AboutSymbol, File: "./app", Symbol: "f", Version: "V1",
	},
	"Error relocating ./p.so: helper: symbol not found": {Topic: trace.AboutSymbol, File: "./p.so", Symbol: "helper"},
	"Symbol not found: entry":                           {Topic: trace.AboutSymbol, Symbol: "entry"},
	"/l/libb.so.6: version `B_2.0' not found (required by /l (x)/libc.so)": {
		Topic: trace.AboutVersion, File: "/l/libb.so.6", Version: "B_2.0", Other: "/l (x)/libc.so",
	},
	"/l/libb.so: no version information available (required by ./app)": {
		Topic: trace.AboutNoVersions, File: "/l/libb.so", Other: "./app",
	},
	"./p.so: cannot allocate memory in static TLS block": {
		Topic: trace.AboutStaticTLS, File: "./p.so",
	},
	"Error relocating p.so: (null): initial-exec TLS resolves to dynamic definition in q.so": {
		Topic: trace.AboutStaticTLS, File: "p.so", Other: "q.so",
	},
	"ERROR: ld.so: object 'x.so' from LD_PRELOAD cannot be preloaded (cannot open shared object file): ignored.": {
		Topic: trace.AboutPreload, File: "x.so",
	},
	"Symbol `table' has different size in shared object, consider re-linking": {
		Topic: trace.AboutCopySize, Symbol: "table",
	},
	"out of memory": {},
}

func TestParseComplaint(t *testing.T) {
	for text, want := range complaints {
		if got := trace.ParseComplaint(text); got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", text, got, want)
		}
	}
}

func FuzzParseComplaint(f *testing.F) {
	for text := range complaints {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := trace.ParseComplaint(text)
		for _, field := range []string{c.File, c.Symbol, c.Version, c.Other} {
			if !strings.Contains(text, field) {
				t.Errorf("%q is no part of %q", field, text)
			}
		}
	})
}

func TestCalled(t *testing.T) {
	load := trace.Load{Path: "/w/./lib/p.so"}
	for name, want := range map[string]bool{
		"/w/lib/p.so": true, "./lib/p.so": true, "../lib/p.so": true, "p.so": true,
		"/lib/p.so": false, "ib/p.so": false, "": false,
	} {
		if load.Called(name) != want {
			t.Errorf("Called(%q) = %v", name, !want)
		}
	}
}
