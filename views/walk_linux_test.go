package views

import (
	"os"
	"path/filepath"
	"testing"

	"ldtui/trace"
	"ldtui/views/timeline"
)

func TestALookUpOpenedLiveIsKeptInTheSavedTrace(t *testing.T) {
	for style, table := range map[string]string{"gnu": "Bloom filter: maybe", "sysv": "SysV hash"} {
		options := fixture(t, "tour", "LDTUI_TEST_FLAGS=-Wl,--hash-style="+style)
		page := func(u *user) *user {
			return u.awaits("Look-up, inferred: greet").sees("libgreet.so", table).sees("● greet", "matches").
				sees("libgreet.so wins: base").sees("the address seen in the run")
		}
		path := filepath.Join(t.TempDir(), "run.ldtrace")
		u := debug(t, target(options), "bind:greet").resize(80, 24).keys("L").sees("Select a binding")
		page(u.keys("c L")).keys("esc c w " + path + " enter").sees("Saved")

		if err := os.RemoveAll(options.Dir); err != nil {
			t.Fatal(err)
		}
		saved, err := trace.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		replay := page(newUser(t, timeline.Replay(saved), 80, 24, "bind:greet").keys("c L"))
		replay.keys("esc 3 / __libc_start_main enter L").awaits("was not saved")
	}
}
