package views

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"ldtui/views/timeline"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

func TestGoldenScreens(t *testing.T) {
	tour := readTour(t)
	for _, size := range [][2]int{{80, 24}, {140, 40}} {
		var got strings.Builder
		for _, c := range []struct{ name, at, keys string }{
			{"first event", "", ""},
			{"maps", "load:libc", "S"},
			{"search", "load:libgreet", "4"},
			{"eager batch", "bind:stdout", ""},
			{"first call", "main", "2 / greet enter t esc i i i i i i"},
			{"symbols", "bind:salutation", "3"},
			{"calls", "dlerror", ""},
			{"time", "main", "6"},
			{"findings", "fail", "7"},
			{"output", "", "c"},
			{"detail", "bind:greet", "enter"},
			{"help", "", "?"},
		} {
			u := newUser(t, timeline.Replay(tour), size[0], size[1])
			if c.at != "" {
				u.goTo(c.at)
			}
			fmt.Fprintf(&got, "== %s\n", c.name)
			for line := range strings.Lines(u.keys(c.keys).screen()) {
				fmt.Fprintln(&got, strings.TrimRight(line, " \n"))
			}
		}
		compareGolden(t, fmt.Sprintf("testdata/%dx%d.golden", size[0], size[1]), got.String())
	}
}

func compareGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	wanted := strings.Split(string(want), "\n== ")
	for i, screen := range strings.Split(got, "\n== ") {
		if i >= len(wanted) || screen != wanted[i] {
			t.Errorf("%s differs; if this is right, run go test ./views -update\n%s", path, screen)
		}
	}
}
