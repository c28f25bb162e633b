package explain_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/trace/explain"
)

// asLongFile gives a file that is read in parts, each with about a tenth of the events.
func asLongFile(t *testing.T, tr *trace.Trace) *trace.File {
	t.Helper()
	var spool trace.Spool
	saveErr := tr.Save(&spool)
	f, err := trace.NewFile(&spool)
	if err := errors.Join(saveErr, err); err != nil {
		t.Fatal(err)
	}
	f.Window = 30 * tr.Len()
	return f
}

// checkInParts fails unless a run has the same problems when it is read as a long one.
func checkInParts(t *testing.T, tr *trace.Trace, whole []explain.Finding) {
	t.Helper()
	problems := func(findings []explain.Finding) []explain.Finding { return findings[:explain.Problems(findings)] }
	if got, want := problems(explain.Diagnose(asLongFile(t, tr))), problems(whole); !reflect.DeepEqual(got, want) {
		t.Errorf("in parts:\n%+v\nwhole:\n%+v", got, want)
	}
}

// The recorder gathers the fault's evidence only the first time, when the script ignores it.
func TestTheFaultAtTheEndOfABuild(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "compare")
	const fault = "LD_LIBRARY_PATH=old ./app"
	c.Argv = []string{"sh", "-c", fault + "; for i in $(seq 30); do ./app; done; " + fault}
	tr := rtldtest.Record(t, c)
	findings := explain.Findings(tr)
	if first := findings[0]; first.Kind != explain.UndefinedSymbol || first.Severity != explain.Error || first.Seq < tr.Len()*9/10 {
		t.Fatalf("the first finding is %+v", first)
	}
	checkInParts(t, tr, findings)

	headings := map[string][]string{"greet": {"Bound", "Undefined"}, "libextra.so": {"Who needed it", "Unloaded", "Loaded again"}}
	for name, want := range headings {
		answers, _ := explain.WhyIn(asLongFile(t, tr), name, 1)
		for _, heading := range want {
			i := slices.IndexFunc(answers[0].Sections, func(s explain.Section) bool { return s.Heading == heading })
			if i < 0 {
				t.Fatalf("%s has no %q in %+v", name, heading, answers)
			}
			if fact := answers[0].Sections[i].Facts[0]; heading == "Bound" && tr.Events()[fact.Seq].Data.Kind() != trace.KindBind {
				t.Errorf("%+v cites another event", fact)
			}
		}
		if said := fmt.Sprint(answers); name == "libextra.so" && !strings.Contains(said, "At least 29 times") {
			t.Errorf("the repeats are not counted in %s", said)
		}
	}
}
