package explain_test

import (
	"strings"
	"testing"

	"ldtui/trace"
	"ldtui/trace/explain"
)

func why(tr *trace.Trace, name string) string {
	answers, _ := explain.Why(tr, name, 100)
	var b strings.Builder
	for _, answer := range answers {
		b.WriteString(answer.Title + "\n")
		for _, section := range answer.Sections {
			for _, fact := range section.Facts {
				b.WriteString(section.Heading + ": " + fact.Text + "\n")
			}
		}
	}
	return b.String()
}

func TestWhy(t *testing.T) {
	for fixture, questions := range map[string]map[string][]string{
		"env-beats-runpath": {
			"libcalc.so.1": {"loaded for app", "found through LD_LIBRARY_PATH", "fresh/libcalc.so.1, a different build", "app: calc_round",
				"loaded at start-up"},
			"calc":      {"installed/libcalc.so.1\n"},
			"lib*.so.?": {"installed/libcalc.so.1\n", "libc.so.6\n"},
			"puts":      {"app has a lazy slot for it, which was never bound"},
		},
		"helper-name-clash": {
			"grow_capacity": {"libparser.so.1 → libtrace.so.1, at the first call, from parser_reserve", "shadows its own definition"},
			"*_reserve":     {"app → libtrace.so.1", "app → libparser.so.1"},
		},
		"inline-function-clash": {
			"limit":     {"limit() [_Z5limitv]", "libtwo.so → libone.so"},
			"limit()":   {"libtwo.so → libone.so"},
			"_Z5limitv": {"libtwo.so → libone.so"},
		},
		"bound-by-another": {"plugin.so": {"Why it is still loaded: Because it is still open"},
			"entry": {"main in reload got it from plugin.so"}},
		"stale-data-pointer":   {"libname.so": {"app → plugin.so → libname.so", "called dlclose on plugin.so"}},
		"runpath-transitive":   {"libback.so.1": {"(not loaded)", "libfront.so.1 asked for it", "lib/libback.so.1 exists"}},
		"host-exports-nothing": {"host_tick_rate": {"plugin.so looks for it", "not in its dynamic symbol table"}},
		"library-too-old": {"plugin.so": {"unloaded because dlopen failed", "undefined symbol: helper"},
			"stderr": {"libc.so.6 → host", "the program's copy"}},
		"string-abi-in-result":   {"title()": {"plugin.so looks for it"}, "title[abi:cxx11]": {"plugin.so looks for it"}},
		"other-class-skipped":    {"libentry.so": {"lib32/libentry.so was rejected"}},
		"old-version-shadowed":   {"entry": {"app → libfirst.so", "shadows the one in libsecond.so"}},
		"weak-reference":         {"tracing_hook": {"app → nothing"}},
		"global-destroyed-twice": {"Registry::*": {"Registry::Registry()", "Registry::~Registry()"}},
	} {
		t.Run(fixture, func(t *testing.T) {
			t.Parallel()
			_, tr := record(t, fixture)
			for name, wants := range questions {
				for _, want := range wants {
					if got := why(tr, name); !strings.Contains(got, want) {
						t.Errorf("why %s lacks %q:\n%s", name, want, got)
					}
				}
			}
			if got := why(tr, "*.so*"); strings.Contains(got, "glibc-hwcaps") {
				t.Errorf("hardware subfolders are listed:\n%s", got)
			}
			if got := why(tr, "no such name"); got != "" {
				t.Errorf("an answer for an unknown name:\n%s", got)
			}
		})
	}
}
