package trace

import (
	"bytes"
	"reflect"
	"time"

	"pgregory.net/rapid"

	"ldtui/trace/tracetest"
)

// senseless draws events with no regard for order or meaning.
func senseless(t *rapid.T) *Trace {
	tr, small := new(Trace), rapid.IntRange(0, 2)
	for i := range rapid.IntRange(1, 120).Draw(t, "events") {
		data := rapid.SampledFrom(Kinds()).Draw(t, "kind").New()
		tracetest.Draw(t, data)
		tr.Append(Event{Time: time.Duration(i * i / 9), PID: small.Draw(t, "pid"), TID: small.Draw(t, "tid"), Data: data})
	}
	return tr
}

// build makes a trace of process 1. An int among the items switches to that process.
func build(items ...any) *Trace {
	tr, pid := new(Trace), 1
	for _, item := range items {
		switch item := item.(type) {
		case int:
			pid = item
		case Data:
			tr.Append(Event{Time: time.Duration(tr.Len()) * time.Millisecond, PID: pid, TID: pid, Data: item})
		}
	}
	return tr
}

func end(tr *Trace) State { return tr.At(tr.Len()) }

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal[T any](t fataler, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func saved(t fataler, tr *Trace) []byte {
	t.Helper()
	var file bytes.Buffer
	equal(t, "error from Save", tr.Save(&file), nil)
	return file.Bytes()
}

func read(t fataler, file []byte) *Trace {
	t.Helper()
	tr, err := Read(bytes.NewReader(file))
	equal(t, "error from Read", err, nil)
	return tr
}

func fileOf(t fataler, file []byte) *File {
	t.Helper()
	f, err := newFile(bytes.NewReader(file), nil, nil)
	equal(t, "error from opening", err, nil)
	return f
}
