package explain_test

import (
	"testing"

	"pgregory.net/rapid"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/trace/tracetest"
)

// A trace may come from anyone, and its events need make no sense.
func TestAnyEventsCanBeExplained(t *testing.T) {
	texts := rapid.SampledFrom([]string{
		"a: undefined symbol: b", "a: version `b' not found (required by c)", "a: cannot allocate memory in static TLS block",
		"a: cannot open shared object file: No such file or directory",
	})
	rapid.Check(t, func(t *rapid.T) {
		var tr trace.Trace
		for range rapid.IntRange(0, 200).Draw(t, "events") {
			data := rapid.SampledFrom(trace.Kinds()).Draw(t, "kind").New()
			tracetest.Draw(t, data)
			switch d := data.(type) {
			case *trace.Message:
				d.Text = texts.Draw(t, "text")
			case *trace.Request:
				d.Reason = rapid.SampledFrom([]trace.Reason{trace.ReasonNeeded, trace.ReasonDlopen, trace.ReasonPreload}).Draw(t, "reason")
			case *trace.Load:
				d.Role = trace.RoleLibrary
				d.Reason = rapid.SampledFrom([]trace.Reason{trace.ReasonNeeded, trace.ReasonDlopen}).Draw(t, "reason")
			case *trace.Dlclose:
				d.Error = ""
			}
			pid := rapid.IntRange(1, 2).Draw(t, "pid")
			tr.Append(trace.Event{PID: pid, TID: pid, Data: data})
		}
		for _, f := range explain.Findings(&tr) {
			if f.Summary == "" || f.Fix == "" || f.Seq < 0 || f.Seq >= tr.Len() {
				t.Fatalf("incomplete finding %+v", f)
			}
		}
		if answers, _ := explain.Why(&tr, "*", 20); len(answers) > 20 {
			t.Fatalf("%d answers", len(answers))
		}
	})
}
