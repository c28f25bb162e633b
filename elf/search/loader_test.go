package search_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/elf/search"
)

const muslLoader = "/lib/ld-musl-x86_64.so.1"

func TestGlibcDescribesItself(t *testing.T) {
	for _, path := range []string{"/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux.so.2"} {
		elftest.Need(t, path)
		var want []string
		for _, m := range regexp.MustCompile(`(\S+) \(system search path\)`).FindAllStringSubmatch(elftest.Output(t, path, "--help"), -1) {
			want = append(want, m[1])
		}
		l := search.NewLoader("", path, elftest.Open(t, path))
		if l.Musl || !slices.Equal(l.Defaults(), want) {
			t.Errorf("%s: musl %t, defaults %q, want %q", path, l.Musl, l.Defaults(), want)
		}
		banner := elftest.Output(t, path, "--version")
		for _, file := range []string{path, l.Cached("libc.so.6")[0].Path} {
			if version := search.Version(elftest.Open(t, file)); !strings.Contains(banner, "version "+version+".\n") {
				t.Errorf("%s: version %q, but the loader says %s", file, version, banner)
			}
		}
	}
}

func TestMuslVersion(t *testing.T) {
	elftest.Need(t, muslLoader)
	banner := elftest.Output(t, "sh", "-c", muslLoader+" 2>&1 || true")
	if version := search.Version(elftest.Open(t, muslLoader)); !strings.Contains(banner, "Version "+version+"\n") {
		t.Errorf("version %q, but the loader says %s", version, banner)
	}
}

func writeUnder(t *testing.T, root, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(root+path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(root+path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFilesAreReadUnderTheRoot(t *testing.T) {
	const glibcLoader = "/lib64/ld-linux-x86-64.so.2"
	elftest.Need(t, muslLoader, glibcLoader)
	root := t.TempDir()
	writeUnder(t, root, "/elsewhere/etc/ld-musl-x86_64.path", "/a:/b\n/c\n")
	if err := os.Symlink("/elsewhere", root+"/opt"); err != nil {
		t.Fatal(err)
	}
	writeUnder(t, root, "/etc/ld.so.preload", "a.so b.so # c.so\n\td.so:e.so")
	glibc := search.NewLoader(search.Root(root), glibcLoader, elftest.Open(t, glibcLoader))
	musl := search.NewLoader(search.Root(root), "/opt"+muslLoader, elftest.Open(t, muslLoader))
	for want, got := range map[string][]string{
		"/a|/b|/c":                       musl.Defaults(),
		"/lib|/usr/local/lib|/usr/lib":   search.NewLoader(search.Root(root), muslLoader, elftest.Open(t, muslLoader)).Defaults(),
		"a.so|b.so|d.so|e.so":            glibc.PreloadFile(),
		"/my|lib.so|a.so,b.so\tc.so":     preloads(glibc, "/my lib.so::a.so,b.so\tc.so"),
		"/my|lib.so|a.so,b.so|tabbed.so": preloads(musl, "/my lib.so::a.so,b.so\ttabbed.so"),
	} {
		if strings.Join(got, "|") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if n := glibc.Cache().Len(); n != 0 {
		t.Errorf("a root without a cache has %d entries", n)
	}
}

func preloads(l *search.Loader, value string) []string {
	p := search.Process{Loader: l, Env: l.ReadEnv([]string{"LD_PRELOAD=" + value})}
	return p.Preloads()
}

func TestLoaderUnderAPrefixReadsItsOwnCache(t *testing.T) {
	const path = "/lib64/ld-linux-x86-64.so.2"
	elftest.Need(t, path, "/etc/ld.so.cache")
	data, _ := os.ReadFile(path)
	cache, _ := os.ReadFile("/etc/ld.so.cache")
	moved, err := elf.Parse(bytes.ReplaceAll(data, []byte("/etc/ld.so."), []byte("/opt/ld.so.")))
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	writeUnder(t, root, "/opt/ld.so.cache", string(cache))
	l := search.NewLoader(search.Root(root), path, moved)
	if l.CachePath != "/opt/ld.so.cache" || l.PreloadPath != "/opt/ld.so.preload" || len(l.Cached("libc.so.6")) == 0 {
		t.Errorf("cache %s with %d entries, preloads from %s", l.CachePath, l.Cache().Len(), l.PreloadPath)
	}
}

func TestCheckRefusesWhatTheLoaderDoes(t *testing.T) {
	for _, cc := range []string{"cc", "musl-gcc"} {
		elftest.Need(t, cc)
		c := elftest.Build(t, "search/environment-before-runpath", elftest.CC(cc))
		c.Env = nil
		library, _ := os.ReadFile(c.Path("own/liba.so"))
		program, _ := os.ReadFile(elftest.Build(t, "elf/program", elftest.CC(cc), elftest.Flags("-fPIE -pie")).Path("app"))
		files := map[string][]byte{"a library": library, "a program": program}
		for what, at := range map[string]int{"EI_VERSION": 6, "EI_OSABI": 7, "EI_ABIVERSION": 8, "EI_PAD": 12, "e_version": 20} {
			files[what] = slices.Clone(library)
			files[what][at] = 9
		}
		for what, data := range files {
			writeUnder(t, c.Dir, "/own/liba.so", string(data))
			verdict := processOf(t, c.Path("app")).Check(elftest.Open(t, c.Path("own/liba.so")))
			if err := c.Command().Run(); (err == nil) != (verdict == nil) {
				t.Errorf("%s, %s: the loader says %v, and Check %v", cc, what, err, verdict)
			}
		}
	}
}
