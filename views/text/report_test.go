package text

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ldtui/trace"
	"ldtui/trace/explain"
)

func TestHomesAreHidden(t *testing.T) {
	r := report{homes: []string{"/srv/ann smith/", "", "/"}}
	for in, want := range map[string]string{
		"/home/bob/lib/a.so":                  "~/lib/a.so",
		"PATH=/srv/ann smith/x:/root:/rootfs": "PATH=~/x:~:/rootfs",
		"link with -L/Users/c.d/lib":          "link with -L~/lib",
		"it is in /var/home/eve.":             "it is in ~.",
		"/opt/home/bob /srv/ann smithy /":     "/opt/home/bob /srv/ann smithy /",
	} {
		if got := r.hideHomes(in); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReportFitsAndHoldsNamesAsText(t *testing.T) {
	name := "/home/bob/@team\n```\n# <img src=x>" + strings.Repeat("é`", 300)
	events := []trace.Data{&trace.Exec{Path: name, Env: slices.Repeat([]string{name}, 100)}}
	for id := range trace.ObjectID(2000) {
		events = append(events, &trace.Load{Object: id + 1, By: id, Path: name})
	}
	finding := explain.Finding{
		Kind: explain.LoadFailed, Severity: explain.Error, PID: 1, Summary: name, Fix: name,
		Evidence: slices.Repeat([]explain.Evidence{{Text: name}}, 50),
	}
	got := printer(events...).Report(slices.Repeat([]explain.Finding{finding}, 100), "")

	if len(got) > 65_536 || strings.Contains(got, "bob") {
		t.Errorf("%d bytes, home shown: %t", len(got), strings.Contains(got, "bob"))
	}
	parts := strings.Split(got, "```")
	var outside []string
	for pair := range slices.Chunk(parts, 2) {
		outside = append(outside, pair[0])
	}
	markdown := strings.Join(outside, "")
	if len(parts)%2 == 0 || strings.Contains(markdown, "@") || strings.Contains(markdown, "img") {
		t.Errorf("a name is outside a code block: %s", markdown)
	}
	for _, heading := range []string{"System", "Findings", "Library tree", "Last events"} {
		if !strings.Contains(markdown, fmt.Sprintf("\n### %s\n", heading)) {
			t.Errorf("no %s in %s", heading, markdown)
		}
	}
}
