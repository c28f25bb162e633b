package search_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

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
		l := search.NewLoader("", path, open(t, path))
		if l.Musl || !slices.Equal(l.Defaults(), want) {
			t.Errorf("%s: musl %t, defaults %q, want %q", path, l.Musl, l.Defaults(), want)
		}
		banner := elftest.Output(t, path, "--version")
		for _, file := range []string{path, l.Cached("libc.so.6")[0].Path} {
			if version := search.Version(open(t, file)); !strings.Contains(banner, "version "+version+".\n") {
				t.Errorf("%s: version %q, but the loader says %s", file, version, banner)
			}
		}
	}
}

func TestMuslVersion(t *testing.T) {
	elftest.Need(t, muslLoader)
	banner := elftest.Output(t, "sh", "-c", muslLoader+" 2>&1 || true")
	if version := search.Version(open(t, muslLoader)); !strings.Contains(banner, "Version "+version+"\n") {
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
	writeUnder(t, root, search.PreloadPath, "a.so b.so # c.so\n\td.so:e.so")
	glibc := search.NewLoader(search.Root(root), glibcLoader, open(t, glibcLoader))
	musl := search.NewLoader(search.Root(root), "/opt"+muslLoader, open(t, muslLoader))
	for want, got := range map[string][]string{
		"/a|/b|/c":                       musl.Defaults(),
		"/lib|/usr/local/lib|/usr/lib":   search.NewLoader(search.Root(root), muslLoader, open(t, muslLoader)).Defaults(),
		"a.so|b.so|d.so|e.so":            glibc.PreloadFile(),
		"/my|lib.so|a.so,b.so\tc.so":     glibc.SplitPreload("/my lib.so::a.so,b.so\tc.so"),
		"/my|lib.so|a.so,b.so|tabbed.so": musl.SplitPreload("/my lib.so::a.so,b.so\ttabbed.so"),
	} {
		if strings.Join(got, "|") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if n := glibc.Cache().Len(); n != 0 {
		t.Errorf("a root without a cache has %d entries", n)
	}
}
