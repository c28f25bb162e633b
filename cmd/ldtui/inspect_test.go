package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"ldtui/elf/elftest"
)

func tryInspect(args ...string) (string, error) {
	var out strings.Builder
	cmd := newInspectCommand()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	err := cmd.Execute()
	return out.String(), err
}

func runInspect(t *testing.T, args ...string) string {
	t.Helper()
	output, err := tryInspect(args...)
	if err != nil {
		t.Fatal(err, output)
	}
	return output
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
	if _, err := tryInspect(path); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("a missing file: %v", err)
	}
	if err := os.WriteFile(path, []byte("GROUP ( libc.so.6 )\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := tryInspect(path); err == nil || !strings.Contains(err.Error(), "linker script") {
		t.Errorf("a linker script: %v", err)
	}
}

func TestInspectChecksAFolder(t *testing.T) {
	healthy := elftest.Build(t, "elf/filter")
	elftest.Output(t, "ln", "-s", "libreal.so", healthy.Path("libreal.so.1"))
	if got := runInspect(t, "--check", healthy.Dir); got != "Checked 3 files: nothing is missing.\n" {
		t.Errorf("a healthy folder with sources and a link: %q", got)
	}
	lines := strings.Split(strings.TrimSpace(runInspect(t, "--tree", "--json", healthy.Dir)), "\n")
	for _, line := range lines {
		var report map[string]any
		if err := json.Unmarshal([]byte(line), &report); err != nil || report["dependencies"] == nil || report["exports"] != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	if len(lines) != 3 {
		t.Errorf("%d lines of JSON for 3 files", len(lines))
	}

	broken := elftest.Build(t, "search/runpath-is-not-inherited")
	output, err := tryInspect("--check", healthy.Path("app"), broken.Path("app"))
	exit, _ := errors.AsType[exitError](err)
	if exit.status != 1 || !strings.Contains(output, "library libb.so, needed by liba.so: not found") {
		t.Errorf("%v:\n%s", err, output)
	}
	output, err = tryInspect("--check", healthy.Path("build.sh"), healthy.Path("app"))
	if exit, _ := errors.AsType[exitError](err); exit.status != statusTrouble || !strings.Contains(output, "Checked 1 file") {
		t.Errorf("with a file that is not ELF: %v:\n%s", err, output)
	}
	if _, err := tryInspect("--check", t.TempDir()); err == nil {
		t.Error("an empty folder passed")
	}
}

func TestInspectTellsDebugInformationFromALibraryOfData(t *testing.T) {
	elftest.Need(t, "objcopy", "eu-strip")
	c := elftest.Build(t, "elf/no-code")
	if got := runInspect(t, "--check", c.Dir); got != "Checked 3 files: nothing is missing.\n" {
		t.Errorf("two programs, a library of data, and their debug files: %q", got)
	}
	debugFiles, _ := filepath.Glob(c.Path("*.debug"))
	for _, path := range debugFiles {
		if _, err := tryInspect("--check", path); err == nil || !strings.Contains(err.Error(), "separate debug information") {
			t.Errorf("%s: %v", path, err)
		}
	}
	if len(debugFiles) != 6 {
		t.Errorf("the debug files are %q", debugFiles)
	}
}

func TestACheckOfManyFilesNamesTheCommonCause(t *testing.T) {
	c := elftest.Build(t, "search/runpath-is-not-inherited")
	output, _ := tryInspect(append(slices.Repeat([]string{c.Path("app")}, 100), "--check")...)
	if !strings.HasSuffix(output, "Most often missed:\n  library libb.so, by 100 files\nChecked 100 files: 100 would miss something.\n") {
		t.Error(output)
	}
	t.Chdir(c.Dir)
	if output, _ := tryInspect("--check", "--root", t.TempDir(), "./app"); !strings.Contains(output, "and any loader for ") {
		t.Errorf("in a root for another machine:\n%s", output)
	}
}

func TestACheckNamesAMissingLibraryOnce(t *testing.T) {
	t.Chdir(elftest.Build(t, "search/runpath-is-not-inherited", elftest.Flags("-Wl,--no-as-needed")).Dir)
	output, _ := tryInspect("--check", "--root", t.TempDir(), "./app")
	if strings.Count(output, "libc.so.6") != 1 || !strings.Contains(output, "library libc.so.6, needed by app and liba.so: not found") {
		t.Error(output)
	}
}

func BenchmarkInspect(b *testing.B) {
	const llvm = "/usr/lib/x86_64-linux-gnu/libLLVM-14.so.1"
	elftest.Need(b, llvm)
	for name, args := range map[string][]string{
		"LLVM": {llvm}, "LLVM/json": {"--json", llvm},
		"tree": {"--tree", "/usr/bin", "/usr/sbin"}, "check": {"--check", "/usr/bin", "/usr/sbin"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if output, err := tryInspect(args...); output == "" {
					b.Fatal(err)
				}
			}
		})
	}
}
