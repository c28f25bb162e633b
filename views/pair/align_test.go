package pair

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ldtui/trace"
)

// run makes a landmark of each letter: a first call of a small one, a dlsym of a capital.
func run(letters string) *trace.Trace {
	t := new(trace.Trace)
	for letter := range strings.SplitSeq(letters, "") {
		t.Append(landmark(letter))
	}
	return t
}

func landmark(letter string) trace.Event {
	if letter == strings.ToUpper(letter) {
		return trace.Event{PID: 1, TID: 1, Data: &trace.Dlsym{Symbol: letter}}
	}
	return trace.Event{PID: 1, TID: 1, Data: &trace.Bind{Symbol: letter, Flags: trace.BindLazy}}
}

// spell aligns two runs, and gives each stop as two letters, with - for a run that waits.
// If live, a run's next landmark is known only once the alignment has asked for it.
func spell(letters [2]string, live bool) string {
	al := newAlignment(run(letters[0]), run(letters[1]))
	if live {
		al = newAlignment(run(""), run(""))
	}
	var stops []string
	for {
		for i := range al.lanes {
			al.lanes[i].complete = al.lanes[i].trace.Len() == len(letters[i])
		}
		added, needed := al.extend()
		if !added && needed == [2]bool{} {
			return strings.Join(stops, " ")
		}
		spelled := []byte("--")
		for i, l := range al.lanes {
			if n := len(al.stops) - 1; added && al.stops[n][i] != al.stops[n-1][i] {
				spelled[i] = letters[i][al.stops[n][i]]
			} else if needed[i] {
				l.trace.Append(landmark(letters[i][l.trace.Len():][:1]))
			}
		}
		if added {
			stops = append(stops, string(spelled))
		}
	}
}

func TestAlignment(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		live       bool
		want       string
	}{
		{"the same", "AxB", "AxB", false, "AA xx BB"},
		{"lazy against now", "AxyBzC", "ABC", false, "AA x- y- BB z- CC"},
		{"lazy against now, live", "AxyBzC", "ABC", true, "AA x- y- BB z- CC"},
		{"one more on the left", "AXYB", "AB", false, "AA X- Y- BB"},
		{"one more on the right", "AB", "AXB", false, "AA -X BB"},
		{"one in place of another", "AXB", "AYB", false, "AA XY BB"},
		{"one ends early", "ABCD", "AE", false, "AA BE C- D-"},
		{"a live run catches up", "AXBCD", "ABCD", true, "AA XB B- CC DD"},
	} {
		if got := spell([2]string{c.a, c.b}, c.live); got != c.want {
			t.Errorf("%s: %s beside %s gave %q, want %q", c.name, c.a, c.b, got, c.want)
		}
	}
}

func TestAlignmentVisitsEveryLandmarkOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.StringMatching(`[A-Dx-z]{0,30}`)
		runs := [2]string{letters.Draw(t, "a"), letters.Draw(t, "b")}
		stops := strings.Fields(spell(runs, rapid.Bool().Draw(t, "live")))
		for i, want := range runs {
			var got []byte
			for _, s := range stops {
				got = append(got, s[i])
			}
			if strings.ReplaceAll(string(got), "-", "") != want || slices.Contains(stops, "--") {
				t.Fatalf("the stops are %v", stops)
			}
		}
	})
}
