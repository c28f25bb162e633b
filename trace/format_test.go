package trace

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	"pgregory.net/rapid"

	"ldtui/trace/tracetest"
)

func TestEveryFieldIsStored(t *testing.T) {
	for _, kind := range Kinds() {
		data := kind.New()
		equal(t, "the table's kind", data.Kind(), kind)
		tracetest.Fill(data)
		got := read(t, saved(t, build(data))).Events()[0].Data
		equal(t, "add the field to the end of the fields method of "+kind.String(), got, data)
	}
	tr := &Trace{Header: Header{"1", "Linux 6", "x86_64", "Debian", time.Unix(1e9, 5).UTC(), "now", true, "/srv/ann"}}
	tr.Append(Event{Data: &Exec{Path: "/bin/ls"}})
	equal(t, "home, which no event names", read(t, saved(t, tr)).Header.Home, "")
	tr.Append(Event{Data: &Exec{Path: "/srv/ann/app"}})
	equal(t, "header", read(t, saved(t, tr)).Header, tr.Header)
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tr := senseless(t)
		got := read(t, saved(t, tr))
		equal(t, "incomplete", got.Incomplete, nil)
		equal(t, "events", got.Events(), tr.Events())
	})
}

// manyBinds makes a trace in which every symbol is named twice, far apart.
func manyBinds(n int) *Trace {
	tr := new(Trace)
	for i := range n {
		symbol := i % (n/2 + 1)
		tr.Append(Event{PID: 1, TID: 1, Data: &Bind{
			From: ObjectID(i/200 + 1), To: ObjectID(symbol%50 + 1), Type: "JUMP_SLOT", Version: "V_1",
			Symbol: fmt.Sprintf("library_function_number_%d", symbol),
			Slot:   0x7f0000000000 + 8*uint64(i), Value: 0x7e0000000000 + uint64(symbol*7919%1e7),
		}})
	}
	return tr
}

func TestNameTableStartsAgain(t *testing.T) {
	tr := manyBinds(2*maxNames + 1000)
	for i := range 5 {
		tr.Append(Event{Data: &Output{Text: strings.Repeat(string(rune('a'+i%4)), maxNameBytes/3)}})
	}
	if !reflect.DeepEqual(read(t, saved(t, tr)).Events(), tr.Events()) {
		t.Fatal("the events differ")
	}
}

// readPrefix reads a spoilt file, which must give an error or a true prefix with one.
func readPrefix(t *testing.T, file []byte, whole *Trace) (int, error) {
	t.Helper()
	tr, err := Read(bytes.NewReader(file))
	if err != nil {
		return 0, err
	}
	equal(t, "events", tr.Events(), whole.Events()[:tr.Len()])
	return tr.Len(), tr.Incomplete
}

func TestCutAnywhere(t *testing.T) {
	whole := manyBinds(150)
	file := saved(t, whole)
	kept := 0
	for size := 1; size < len(file); size++ {
		n, err := readPrefix(t, file[:size], whole)
		if !errors.Is(err, ErrCut) || n < kept {
			t.Fatalf("at %d bytes: %d events after %d, %v", size, n, kept, err)
		}
		kept = n
	}
	equal(t, "events without the last byte", kept, whole.Len())
}

func TestDamageAnywhere(t *testing.T) {
	whole := manyBinds(150)
	file := saved(t, whole)
	for i := range file {
		want := ErrDamaged
		if i < len(magic) {
			want = ErrNotTrace
		} else if i < len(magic)+4 {
			want = ErrNewer
		}
		spoilt := bytes.Clone(file)
		spoilt[i] ^= 0x10
		if _, err := readPrefix(t, spoilt, whole); !errors.Is(err, want) {
			t.Fatalf("byte %d: got %v, want %v", i, err, want)
		}
	}

	after := func(start int) int { return start + frameSize + int(binary.LittleEndian.Uint32(file[start:])) }
	third := after(after(preambleSize))
	for name, spoilt := range map[string][]byte{
		"a missing block": append(bytes.Clone(file[:third]), file[after(third):]...),
		"two traces":      append(bytes.Clone(file), file...),
	} {
		if _, err := readPrefix(t, spoilt, whole); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNewerVersionIsNamed(t *testing.T) {
	file := saved(t, manyBinds(1))
	file[len(magic)] = 7
	if _, err := Read(bytes.NewReader(file)); !errors.Is(err, ErrNewer) || !strings.Contains(err.Error(), "version 7") {
		t.Fatal(err)
	}
}

// laterBind is a Bind as a later ldtui might write it, under any kind.
type laterBind struct {
	Bind
	kind  Kind
	extra []Slot
}

func (b *laterBind) Kind() Kind { return b.kind }

func (b *laterBind) fields(v visitor) {
	b.Bind.fields(v)
	list(v, "extra", &b.extra, (*Slot).fields)
}

func TestLaterKindsAndFields(t *testing.T) {
	first, last := Bind{Symbol: "old", Slot: 8}, &Relocate{Unbound: []Slot{{Addr: 24, Symbol: "new", Version: "newer"}}}
	tr := read(t, saved(t, build(
		&laterBind{first, KindBind, []Slot{{Addr: 16, Symbol: "new"}}},
		&laterBind{Bind{Symbol: "newer"}, 200, nil},
		last,
	)))
	want := build(&first, &Unrecognized{Code: 200}, last).Events()
	equal(t, "events", tr.Events(), want)
	equal(t, "events saved again", read(t, saved(t, tr)).Events(), want)
}

// framed makes a file with true checksums around any blocks.
func framed(t fataler, blocks ...[]byte) []byte {
	t.Helper()
	var file bytes.Buffer
	w := newBlockWriter(&file)
	for _, block := range append(blocks, nil) {
		equal(t, "error", w.write(block), nil)
	}
	return file.Bytes()
}

// oneEvent makes a block that holds an event of any shape.
func oneEvent(shape []byte) []byte {
	names := nameTable{block: new([]byte)}
	var run runWriter
	run.add(&batch{events: 1}, names.internShape(shape), nil)
	return run.moveTo(*names.block)
}

func TestLimits(t *testing.T) {
	const items = 20 << 20
	hugeList := binary.AppendUvarint([]byte{byte(KindDuplicates), 2<<wireBits | wireList}, items)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(framed(t, oneEvent(append(hugeList, make([]byte, items+1)...))))
	equal(t, "error", errors.Join(err, w.Close()), nil)
	if _, err := Read(&packed); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a list that expands too far: %v", err)
	}

	nested := append([]byte{200}, bytes.Repeat([]byte{1<<wireBits | wireList, 1}, 1e6)...)
	if _, err := Read(bytes.NewReader(framed(t, oneEvent(nested)))); !errors.Is(err, ErrDamaged) {
		t.Errorf("deep lists: %v", err)
	}

	var chain []any
	for pid := 1; pid < 2*maxForkDepth; pid++ {
		chain = append(chain, pid, &Fork{Child: pid + 1})
	}
	if err := read(t, saved(t, build(chain...))).Incomplete; !errors.Is(err, ErrTooLarge) {
		t.Errorf("deep forks: %v", err)
	}
}

func TestFlushOutlastsTheWriter(t *testing.T) {
	in, out := io.Pipe()
	started := make(chan *Writer)
	go func() { started <- NewWriter(out, Header{}) }()
	blocks, err := newBlockReader(in)
	equal(t, "error", err, nil)
	_, err = blocks.next()
	equal(t, "error in the header", err, nil)

	w := <-started
	equal(t, "error", errors.Join(w.Write(Event{Data: &Main{}}), w.Flush()), nil)
	_, err = blocks.next() // Flush has not waited for this, and the event comes before Close
	equal(t, "error", err, nil)

	full := errors.New("no space left")
	in.CloseWithError(full)
	for _, e := range manyBinds(50_000).Events() {
		_ = w.Write(e) // it must not wait for ever
	}
	equal(t, "error from Close", w.Close(), full)
}

func TestWriteDoesNotAllocate(t *testing.T) {
	w, e := NewWriter(io.Discard, Header{}), manyBinds(1).Events()[0]
	equal(t, "allocations", testing.AllocsPerRun(100_000, func() { _ = w.Write(e) }), 0)
	equal(t, "error", w.Close(), nil)
}

func FuzzRead(f *testing.F) {
	f.Add(saved(f, manyBinds(3)))
	f.Fuzz(func(t *testing.T, file []byte) {
		if tr, err := Read(bytes.NewReader(file)); (tr == nil) == (err == nil) {
			t.Fatalf("trace %v with error %v", tr, err)
		}
	})
}

// FuzzBlock gets past the checksums, to the decoder and the index.
func FuzzBlock(f *testing.F) {
	r, err := newBlockReader(bytes.NewReader(saved(f, plugin())))
	equal(f, "error", err, nil)
	var entries []byte
	for block, _ := r.next(); block != nil; block, _ = r.next() {
		entries = append(entries, block...)
	}
	f.Add(entries)
	f.Fuzz(func(t *testing.T, block []byte) {
		if tr, err := Read(bytes.NewReader(framed(t, block))); err == nil && len(block) < 4096 {
			askEverything(end(tr))
			f := fileOf(t, framed(t, block))
			f.Window = len(block)
			for part := range f.Parts(0) {
				askEverything(end(part))
			}
			for part, e := range f.Select(Filter{}) {
				equal(t, "streamed", numberedEvent(part, e), tr.Events()[part.Number(e.Seq)])
			}
			equal(t, "events saved again", read(t, saved(t, tr)).Events(), tr.Events())
		}
	})
}

// faulty is an event whose reading panics after its own fields, as a name in a file
// that has shrunk would make it.
type faulty struct{ Data }

func (f faulty) fields(v visitor) {
	f.Data.fields(v)
	v.beginList("", 1, 0)
	v.beginItem()
	panic("bus error")
}

func TestAPanicLeavesNoHalfRecord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		w, want := NewWriter(&file, Header{}), new(Trace)
		for _, e := range rapid.SampledFrom([]*Trace{senseless(t), manyBinds(20)}).Draw(t, "events").Events() {
			if want.Len() == 0 || rapid.Bool().Draw(t, "whole") {
				equal(t, "error", w.Write(want.Append(e)), nil)
				continue
			}
			func() {
				defer func() { equal(t, "panic", recover(), any("bus error")) }()
				_ = w.Write(Event{Time: e.Time, PID: e.PID, TID: e.TID, Data: faulty{e.Data}})
			}()
		}
		equal(t, "error", w.Close(), nil)
		got := read(t, file.Bytes())
		equal(t, "events", []any{got.Incomplete, got.Events()}, []any{nil, want.Events()})
	})
}

// A file that is unmapped leaves its addresses to another, with other names.
func TestNamesAreComparedAndCopied(t *testing.T) {
	var file bytes.Buffer
	w, memory := NewWriter(&file, Header{}), []byte("one")
	for _, name := range []string{"one", "two", "one"} {
		copy(memory, name)
		equal(t, "error", w.Write(Event{Data: &Message{Text: unsafe.String(&memory[0], len(memory))}}), nil)
	}
	equal(t, "error", w.Close(), nil)
	var got []string
	for _, m := range Each[*Message](read(t, file.Bytes()).OfKind(KindMessage)) {
		got = append(got, m.Text)
	}
	equal(t, "names", got, []string{"one", "two", "one"})
}
