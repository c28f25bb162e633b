package search_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/elf/search"
)

const ldconfig = "/sbin/ldconfig"

// writeCache has ldconfig index a fixture, in one of its formats.
func writeCache(t testing.TB, format string) (path string, data []byte) {
	t.Helper()
	c := elftest.Build(t, "search/hwcaps-subfolder")
	path = c.Path("cache")
	// With -r, it neither reads nor writes anything outside the fixture.
	elftest.Output(t, ldconfig, "-r", c.Dir, "-X", "-c", format, "-C", "/cache", "/own")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, data
}

func compareWithLdconfig(t *testing.T, path string, data []byte) {
	t.Helper()
	var got, want []search.CacheEntry
	entry := regexp.MustCompile(`\t(\S+) \((.*)\) => (.*)`)
	for _, m := range entry.FindAllStringSubmatch(elftest.Output(t, ldconfig, "-p", "-C", path), -1) {
		want = append(want, search.CacheEntry{Name: m[1], Path: m[3], Hwcaps: strings.Contains(m[2], "hwcap")})
	}
	cache := search.ParseCache(data)
	for e := range cache.All() {
		got = append(got, search.CacheEntry{Name: e.Name, Path: e.Path, Hwcaps: e.Hwcaps})
		if !slices.Contains(slices.Collect(cache.Lookup(e.Name)), e) {
			t.Errorf("Lookup(%q) misses %s", e.Name, e.Path)
		}
	}
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("entries = %v, want %v", got, want)
	}
}

func TestCacheMatchesLdconfig(t *testing.T) {
	for _, format := range []string{"new", "old", "compat"} {
		t.Run(format, func(t *testing.T) {
			path, data := writeCache(t, format)
			compareWithLdconfig(t, path, data)
		})
	}
	t.Run("system", func(t *testing.T) {
		elftest.Need(t, "/etc/ld.so.cache")
		data, err := os.ReadFile("/etc/ld.so.cache")
		if err != nil {
			t.Fatal(err)
		}
		compareWithLdconfig(t, "/etc/ld.so.cache", data)
	})
}

func FuzzCache(f *testing.F) {
	for _, format := range []string{"new", "old", "compat"} {
		_, data := writeCache(f, format)
		f.Add(data, "liba.so")
	}
	f.Fuzz(func(t *testing.T, data []byte, name string) {
		cache := search.ParseCache(data)
		all := slices.Collect(cache.All())
		for e := range cache.Lookup(name) {
			if !slices.Contains(all, e) {
				t.Errorf("found %v, which is no entry", e)
			}
		}
	})
}
