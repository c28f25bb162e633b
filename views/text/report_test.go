package text

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ldtui/trace"
	"ldtui/trace/explain"
)

func TestNotesLeaveTheirRoomToTheTree(t *testing.T) {
	events := []trace.Data{&trace.Exec{Path: "/app"}}
	for id := range trace.ObjectID(600) {
		events = append(events, &trace.Load{Object: id + 1, By: min(id, 1), Path: fmt.Sprintf("/usr/lib/x86_64-linux-gnu/%040d.so", id)})
	}
	note := explain.Finding{Severity: explain.Note, Summary: "a note", Evidence: make([]explain.Evidence, 20)}
	got := printer(events...).Report(slices.Repeat([]explain.Finding{note}, 100), nil)
	_, got, _ = strings.Cut(got, "### Findings")
	findings, tree, _ := strings.Cut(got, "### Library tree")
	if strings.Count(findings, "\n") > 20 || !strings.Contains(tree, "0599.so") || strings.Contains(tree, "more lines") {
		t.Errorf("the notes are long, or the tree is cut:\n%s", findings)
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
	got := printer(events...).Report(slices.Repeat([]explain.Finding{finding}, 100), nil)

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
