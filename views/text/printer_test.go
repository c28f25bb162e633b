package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ldtui/trace"
	"ldtui/trace/diff"
	"ldtui/trace/explain"
	"ldtui/trace/tracetest"
)

func printer(events ...trace.Data) Printer {
	t := new(trace.Trace)
	for _, data := range events {
		t.Append(trace.Event{PID: 1, TID: 1, Data: data})
	}
	return Printer{Trace: t}
}

func TestEveryKindIsDescribed(t *testing.T) {
	for _, kind := range trace.Kinds() {
		data := kind.New()
		tracetest.Fill(data)
		p := printer(data)
		e := p.Trace.Events()[0]
		if p.Summary(e) == "" || p.Sentence(e) == "" || len(p.Details(e)) == 0 || len(Label(data)) > LabelWidth {
			t.Errorf("%s: label %q, summary %q, sentence %q, details %v", kind, Label(data), p.Summary(e), p.Sentence(e), p.Details(e))
		}
	}
}

func TestBindingsSayHowTheyAreKnown(t *testing.T) {
	for flags, want := range map[trace.BindFlags][2]string{
		trace.BindLazy:     {"app → libc.so.6  f(int)  (lazy)", "First call to f(int)"},
		trace.BindInferred: {"app → libc.so.6  f(int)  (inferred)", "is inferred"},
		trace.BindFound:    {"app → libc.so.6  f(int)  (found)", "when ldtui attached"},
	} {
		p := printer(&trace.Load{Object: 1, Path: "/app"}, &trace.Load{Object: 2, Path: "/lib/libc.so.6"},
			&trace.Bind{From: 1, To: 2, Symbol: "_Z1fi", Flags: flags})
		if e := p.Trace.Events()[2]; p.Summary(e) != want[0] || !strings.Contains(p.Sentence(e), want[1]) {
			t.Errorf("got %q and %q, want %q", p.Summary(e), p.Sentence(e), want)
		}
	}
}

func hostile(t *rapid.T) Printer {
	p := printer()
	for range rapid.IntRange(1, 60).Draw(t, "events") {
		kind := rapid.SampledFrom(append([]trace.Kind{trace.KindExec, trace.KindLoad, trace.KindBind}, trace.Kinds()...)).Draw(t, "kind")
		data := kind.New()
		tracetest.Draw(t, data)
		p.Trace.Append(trace.Event{PID: rapid.IntRange(1, 2).Draw(t, "pid"), Data: data})
	}
	return p
}

func TestHostileTracesStayText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := hostile(t)
		for _, e := range p.Trace.Events() {
			if all := fmt.Sprint(Label(e.Data), p.Summary(e), p.Sentence(e), p.Details(e)); !printable(all) {
				t.Fatalf("%q", all)
			}
		}
		var documents, timeline bytes.Buffer
		var spool trace.Spool
		saveErr := p.Trace.Save(&spool)
		f, err := trace.NewFile(&spool)
		if err := errors.Join(saveErr, err); err != nil {
			t.Fatal(err)
		}
		f.Window = rapid.SampledFrom([]int{0, 2000, f.Window}).Draw(t, "window")
		events := f.Select(trace.Filter{})
		err = errors.Join(p.Dump(&documents, events, DumpOptions{true, true}), p.Perfetto(&timeline, f, events))
		if err != nil || !json.Valid(timeline.Bytes()) {
			t.Fatalf("%v: %s", err, &timeline)
		}
		if found := diff.Compare(p.Trace, p.Trace); found != nil {
			t.Fatalf("it differs from itself: %v", found)
		}
		documents.WriteString(Differences("a", "b", diff.Compare(p.Trace, hostile(t).Trace)))
		documents.WriteString(p.Report(explain.Findings(p.Trace), nil))
		for line := range strings.SplitSeq(documents.String(), "\n") {
			if !printable(line) {
				t.Fatalf("%q", line)
			}
		}
	})
}
