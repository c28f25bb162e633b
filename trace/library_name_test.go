package trace_test

import (
	"testing"

	"ldtui/trace"
)

func TestSplitLibraryName(t *testing.T) {
	for file, want := range map[string][2]string{
		"/lib/libz.so.1.3": {"libz", "1.3"},
		"libz.so":          {"libz", ""},
		"libtcl8.6.so":     {"libtcl", "8.6"},
		"libLLVM-14.so.1":  {"libLLVM", "14.1"},
		"libssh2.so.1":     {"libssh2", "1"},
		"plugin2.so":       {"plugin2", ""},
		"1.2.so":           {"1.2", ""},
	} {
		if stem, version := trace.SplitLibraryName(file); [2]string{stem, version} != want {
			t.Errorf("%s is %q at %q, want %q", file, stem, version, want)
		}
	}
}

func TestKindsOfFile(t *testing.T) {
	for file, want := range map[string]struct{ system, libc bool }{
		"/lib/x86_64-linux-gnu/libc.so.6": {true, true},
		"/lib64/ld-linux-x86-64.so.2":     {true, true},
		"/opt/old/libm-2.17.so":           {false, true},
		"/usr/lib/libcurl.so.4":           {true, false},
		"/usr/local/lib/libmine.so":       {false, false},
		"/library/libx.so":                {false, false},
		"lib/libx.so":                     {false, false},
	} {
		if system, libc := trace.IsSystemFile(file), trace.IsCLibrary(file); system != want.system || libc != want.libc {
			t.Errorf("%s: system %v, C library %v", file, system, libc)
		}
	}
}
