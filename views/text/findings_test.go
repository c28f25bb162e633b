package text

import (
	"strings"
	"testing"

	"ldtui/trace"
	"ldtui/trace/explain"
)

func TestALongListOfSymbolsLeavesTheVerdictOnTheScreen(t *testing.T) {
	symbols := strings.Repeat("icu::Calendar::getTimeZone(), ", 200) + "last"
	findings := []explain.Finding{{Severity: explain.Error, Evidence: []explain.Evidence{{Text: symbols}}}}
	if page := (Page{Width: 80}).Findings(new(trace.Trace), findings); strings.Count(page, "\n") > 30 || !strings.Contains(page, "--all") {
		t.Error(page)
	}
	if page := (Page{All: true}).Findings(new(trace.Trace), findings); !strings.Contains(page, symbols) {
		t.Errorf("--all leaves some out:\n%s", page)
	}
}
