package sites_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/ptrace/rtld/sites"
)

const hostLoader = "/lib64/ld-linux-x86-64.so.2"

// loaders lists Debian 12's, and those that .ci/matrix has fetched.
func loaders(t *testing.T) []string {
	if runtime.GOARCH != "amd64" {
		t.Skip("needs the x86 loaders")
	}
	paths := []string{hostLoader, "/lib/ld-musl-x86_64.so.1", "/lib32/ld-linux.so.2"}
	if folder := os.Getenv("LDTUI_TEST_LOADERS"); folder != "" {
		files, _ := filepath.Glob(folder + "/*")
		for _, file := range files {
			flags, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			paths = append(paths, string(regexp.MustCompile(`--dynamic-linker=(\S+)`).FindSubmatch(flags)[1]))
		}
	}
	return paths
}

func open(t testing.TB, path string) *elf.File {
	t.Helper()
	elftest.Need(t, path)
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// A single trap would kill the program if ldtui were killed.
func TestEverySiteIsFoundAndTakesAProbe(t *testing.T) {
	for _, path := range loaders(t) {
		t.Run(path, func(t *testing.T) {
			loader, arch := open(t, path), machine.AMD64
			switch loader.Target.Machine {
			case elf.I386:
				arch = machine.I386
			case elf.ARM64:
				arch = machine.ARM64
			}
			sets := map[string]sites.Set{}
			if len(loader.Definitions("_rtld_global")) == 0 {
				sets["musl"] = sites.Musl(arch, loader, true, sites.Extra{Requesting: true})
			} else {
				resolved, _ := filepath.EvalSymlinks(path)
				sets["ld.so"] = sites.GlibcLoader(arch, loader, sites.Extra{Requesting: true, Opening: true})
				for _, name := range []string{"libc.so.6", "libdl.so.2"} {
					sets[name] = sites.Libc(arch, open(t, filepath.Join(filepath.Dir(resolved), name)), true)
				}
			}
			found := map[int]bool{}
			for name, set := range sets {
				if len(set.Missing) > 0 {
					t.Errorf("%s lacks %q", name, set.Missing)
				}
				for i := range set.Hooks {
					found[set.Hooks[i].Kind], set.Hooks[i].Optional = true, false
				}
				for _, hook := range ptrace.NewHookSet(arch, set.Hooks).Unprobed() {
					t.Errorf("no probe fits at %s+%#x, for a hook of kind %d", name, hook.Addr, hook.Kind)
				}
			}
			for _, kind := range []int{
				sites.Mmap, sites.Mprotect, sites.Munmap, sites.Close, sites.Call, sites.Return, sites.StartMain,
				sites.Dlopen, sites.Dlsym, sites.Dlclose, sites.Dlerror, sites.DlReturn, sites.ExecFailed, sites.BeforeExec, sites.Ptrace,
			} {
				if !found[kind] {
					t.Errorf("no hook of kind %d", kind)
				}
			}
		})
	}
}

func BenchmarkSites(b *testing.B) {
	loader, libc, musl := open(b, hostLoader), open(b, "/lib/x86_64-linux-gnu/libc.so.6"), open(b, "/lib/ld-musl-x86_64.so.1")
	for name, find := range map[string]func(){
		"ld.so": func() { sites.GlibcLoader(machine.AMD64, loader, sites.Extra{}) },
		"libc":  func() { sites.Libc(machine.AMD64, libc, true) },
		"musl":  func() { sites.Musl(machine.AMD64, musl, true, sites.Extra{}) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				find()
			}
		})
	}
}
