package trace

import (
	"bytes"
	"reflect"
	"time"

	"pgregory.net/rapid"
)

// fill gives every field of v a value from next, by reflection, so that a field
// which a fields method forgets is noticed.
func fill(v reflect.Value, next func() uint64) {
	names := []string{"", "a", "dlopen", "dlclose", "found", "program", "b\xff\x1b[0m\"\\", "日本\u202e"}
	switch v.Kind() {
	case reflect.String:
		v.SetString(names[next()%uint64(len(names))])
	case reflect.Bool:
		v.SetBool(next()%2 == 1)
	case reflect.Pointer:
		if next()%2 == 1 {
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem(), next)
		}
	case reflect.Slice:
		for range next() % 3 {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			fill(v.Index(v.Len()-1), next)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), next)
		}
	default:
		v.Set(reflect.ValueOf(next()).Convert(v.Type()))
	}
}

// senseless draws events with no regard for order or meaning. Its numbers are
// mostly small, so that IDs, pids and addresses often meet.
func senseless(t *rapid.T) *Trace {
	numbers := rapid.OneOf(rapid.Uint64Range(0, 3), rapid.Uint64Range(0, 7), rapid.Uint64())
	next := func() uint64 { return numbers.Draw(t, "n") }
	tr := new(Trace)
	var now time.Duration
	for range rapid.IntRange(1, 120).Draw(t, "events") {
		data := kinds[rapid.SampledFrom(Kinds()).Draw(t, "kind")].blank()
		fill(reflect.ValueOf(data).Elem(), next)
		now += time.Duration(next() % 1000)
		tr.Append(Event{Time: now, PID: int(next() % 3), TID: int(next() % 2), Data: data})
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
