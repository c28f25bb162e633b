package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"ldtui/elf/elftest"
)

func runInspect(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	cmd := newInspectCommand()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	if err := cmd.Execute(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestInspectPrintsEachKindOfFile(t *testing.T) {
	sample := elftest.Build(t, "elf/sample", elftest.Flags("-Wl,-z,lazy,--enable-new-dtags"))
	elftest.Output(t, "ar", "rcs", sample.Path("lib.a"), sample.Path("lib.o"))
	for path, patterns := range map[string][]string{
		sample.Path("libsample.so"): {
			`shared library`, `soname +libsample.so.1`, `RUNPATH +\$ORIGIN/sub`, `RUNPATH +/.*/sub`, `binding +lazy`, `RELRO +partial`,
			`r-x .*\.text`, `left to run time +plain`, `optional \(weak\)`, `JUMP_SLOT +last`, `FUNC +GLOBAL +twice@V1`, `twice@@V2`,
		},
		elftest.Build(t, "search/runpath-is-not-inherited").Path("app"): {
			`interpreter +/lib`, `├ liba.so +/.*/own/liba.so +\(RUNPATH of app\)`, `│ └ libb.so +not found`,
			`libc.so.6 +__libc_start_main@GLIBC`,
		},
		sample.Path("lib.o"): {`relocatable object`, `r-x +PROGBITS +\.text`, `undefined .* plain`, `\.data\S*\+0x\w+ +\w+ +outside\+12`},
		sample.Path("lib.a"): {`static archive`, `lib\.o +\d+ +counter, .* more`},
	} {
		output := runInspect(t, path)
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(output) {
				t.Errorf("no %q in:\n%s", pattern, output)
			}
		}
	}
}

func TestInspectDemanglesOnRequest(t *testing.T) {
	path := elftest.Build(t, "elf/sample", elftest.Flags("-Dlate=_Z4latev")).Path("lib.o")
	plain, demangled := runInspect(t, path), runInspect(t, "-C", path)
	if !strings.Contains(plain, "_Z4latev") || !strings.Contains(demangled, "late()") {
		t.Errorf("plain:\n%s\ndemangled:\n%s", plain, demangled)
	}
}

func TestInspectKeepsNamesAsText(t *testing.T) {
	const name = "a\x1b[2J\u009b\u202e\x7f\U000e0001é"
	path := elftest.Build(t, "elf/sample", elftest.Flags("-Wl,-rpath,"+name, "-Wl,--enable-new-dtags")).Path("libsample.so")
	plain, encoded := runInspect(t, path), runInspect(t, "--json", path)
	if strings.ContainsFunc(plain+encoded, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("a control character got through: %q", plain+encoded)
	}
	var report struct{ RunPath string }
	if err := json.Unmarshal([]byte(encoded), &report); err != nil || !strings.HasSuffix(report.RunPath, name) {
		t.Errorf("RUNPATH in JSON = %q, %v", report.RunPath, err)
	}
}

func TestInspectSaysWhatAnotherFileIs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "libc.so")
	if err := inspectFile(io.Discard, path, false, false); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("a missing file: %v", err)
	}
	if err := os.WriteFile(path, []byte("GROUP ( libc.so.6 )\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := inspectFile(io.Discard, path, false, false); err == nil || !strings.Contains(err.Error(), "linker script") {
		t.Errorf("a linker script: %v", err)
	}
}
