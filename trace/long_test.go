package trace

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// story makes up long runs, with addresses and IDs that differ as they would.
type story struct {
	Trace
	random *rand.Rand
	id     ObjectID
	now    time.Duration
}

func newStory() *story {
	s := &story{random: rand.New(rand.NewPCG(1, 2))}
	s.add(1, &Exec{Path: "/root"})
	s.load(1, "/root", 10)
	return s
}

func (s *story) add(pid int, all ...Data) {
	for _, data := range all {
		if classOf(data) != classEager {
			s.now += time.Duration(s.random.IntN(50_000))
		}
		s.Append(Event{Time: s.now, PID: pid, TID: pid, Data: data})
	}
}

func (s *story) load(pid int, path string, binds int) ObjectID {
	s.id++
	id, base := s.id, 0x7f0000000000+s.random.Uint64N(1<<20)<<20
	s.add(pid, &Request{Name: path}, &Mmap{Addr: base, Size: 1 << 20, Path: path, Object: id},
		&Load{Object: id, Path: path, Base: base, Start: base, End: base + 1<<20}, &Relocate{Object: id, Duration: time.Duration(id)})
	for i := range uint64(binds) {
		s.add(pid, &Bind{From: id, To: id, Symbol: fmt.Sprint("symbol", i*i), Slot: base + 8*i, Value: base + i*i*i%(1<<20)})
	}
	return id
}

// compiles runs a program n times, two at once, under pids that come round again. The last run fails.
func compiles(n, binds int) *story {
	s := newStory()
	for i := range n {
		pid := 2 + i%7
		s.add(1, &Fork{Child: pid})
		s.add(pid, &Exec{Path: "/cc"})
		id := s.load(pid, "/cc", binds)
		if i == 0 {
			s.add(pid, &Rival{Name: "cc", Object: id})
		} else {
			s.add(2+(i-1)%7, &Exit{})
		}
		s.add(pid, &Main{At: Location{Object: id}})
	}
	s.add(2+(n-1)%7, &Message{Text: "symbol lookup error"}, &Exit{Status: 127}, &Unmet{Name: "late"})
	s.add(1, &Exit{Status: 2})
	return s
}

// reloads opens and closes a plugin n times, and crashes in the one from the middle.
func reloads(n int, name func(i int) string) (s *story, crashedIn ObjectID) {
	s = newStory()
	for i := range n {
		s.add(1, &Enter{Func: "dlopen", Name: name(i)})
		id := s.load(1, name(i), 5)
		if name(i) != name(i+1) {
			s.add(1, &Unused{Object: id})
		}
		s.add(1, &Dlopen{Func: "dlopen", Name: name(i), Object: id}, &Dlsym{Symbol: "run", Object: id}, &Dlsym{Symbol: "f", Object: 1},
			&Enter{Func: "dlclose", Object: id})
		if i == n/3 {
			s.add(1, &Bind{From: 1, To: 1, Symbol: "late", Slot: 8, Flags: BindLazy})
		}
		s.add(1, &Unload{Object: id}, &Dlclose{Object: id, Unloaded: true})
		if i == n/2 {
			crashedIn = id
		}
	}
	s.add(1, &Crash{PC: Location{Object: crashedIn}}, &Exit{Status: 139})
	return s, crashedIn
}

func (s *story) file(t *testing.T, window int) *File {
	f := fileOf(t, saved(t, &s.Trace))
	f.Window = window
	return f
}

func numberedEvent(t *Trace, e Event) Event {
	e.Seq = t.Number(e.Seq)
	return e
}

func TestAProgramSeenBeforeCostsLittle(t *testing.T) {
	size := func(n int) int { return len(saved(t, &compiles(n, 2000).Trace)) }
	if first, each := size(1), (size(41)-size(1))/40; each > first/50 {
		t.Errorf("the first run takes %d bytes, and each other %d", first, each)
	}
}

func TestAStreamSaysWhatTheWholeDoes(t *testing.T) {
	service, _ := reloads(400, func(int) string { return "/p.so" })
	for _, s := range []*story{compiles(100, 50), service} {
		var streamed, whole JSONEncoder
		n, largest := 0, 0
		for tr, e := range s.file(t, 100_000).Select(Filter{}) {
			equal(t, "JSON", string(streamed.Append(nil, tr, e)), string(whole.Append(nil, &s.Trace, s.Events()[n])))
			equal(t, "depth", tr.Depth(e.Seq), s.Depth(n))
			n, largest = n+1, max(largest, tr.Len())
		}
		if n != s.Len() || largest > s.Len()/5 {
			t.Errorf("%d events of %d, with %d in memory at once", n, s.Len(), largest)
		}
	}
}

func TestPartsHoldEachProcessOnce(t *testing.T) {
	s := compiles(100, 50)
	var got []Event
	for part := range s.file(t, 100_000).Parts(0) {
		for _, e := range part.Events() {
			if part.Owns(e.Seq) && e.Data.Kind() != KindFork {
				got = append(got, numberedEvent(part, e))
			}
		}
		rival := dataAt[*Rival](part, part.OfKind(KindRival).Last())
		if part.Len() > s.Len()/5 || rival == nil || part.LoadOf(rival.Object) == nil || part.OfKind(KindMessage).Len() != 1 {
			t.Fatalf("a part of %d events lacks the first run's evidence or the last's failure", part.Len())
		}
	}
	slices.SortFunc(got, func(a, b Event) int { return a.Seq - b.Seq })
	equal(t, "events", got, slices.DeleteFunc(slices.Clone(s.Events()), func(e Event) bool { return e.Data.Kind() == KindFork }))
}

func TestOnlyRepeatsArePassedOver(t *testing.T) {
	s := compiles(50, 50)
	s.add(1, &Fork{Child: 99})
	s.add(99, &Exec{Path: "/cc"})
	id := s.load(99, "/cc", 49)
	s.add(99, &Main{At: Location{Object: id}}, &Exit{})
	var got []string
	for state := range s.file(t, 20_000).Programs(SkipRepeats) {
		if p := state.Process(); p.Exit != nil {
			got = append(got, fmt.Sprint(p.Exec.Path, " ", state.Bindings().Len(), " ", p.Exit.Status))
		}
	}
	slices.Sort(got)
	// The first run has evidence that the second lacks.
	equal(t, "programs", got, []string{"/cc 49 0", "/cc 50 0", "/cc 50 0", "/cc 50 127", "/root 10 2"})
}

// Ten shells each run the same failing program twice, and only the fourth passes a failure on.
func TestAFailureThatRepeatsIsReadWhereItMayMatter(t *testing.T) {
	s := newStory()
	for i := range 10 {
		shell := 100 + 10*i
		s.add(1, &Fork{Child: shell})
		for pid := shell + 1; pid <= shell+2; pid++ {
			s.add(shell, &Fork{Child: pid})
			s.add(pid, &Exec{Path: "/grep"}, &Exit{Status: 1})
		}
		s.add(shell, &Exit{Status: map[int]int{3: 1}[i]})
	}
	s.add(1, &Exit{Status: 1})
	var failed []int
	for e, exit := range Each[*Exit](s.file(t, 1000).Outline().OfKind(KindExit)) {
		if exit.Status != 0 {
			failed = append(failed, e.PID)
		}
	}
	equal(t, "failures", failed, []int{101, 132, 130, 192, 1})
}

func TestOneProcessIsReadAlone(t *testing.T) {
	s := compiles(100, 50)
	f := s.file(t, 20_000)
	nodes := f.Processes()
	equal(t, "processes", []any{len(nodes), nodes[50].Item.Failed(), nodes[100].Item.Complaint}, []any{101, false, "symbol lookup error"})
	for _, node := range []Node[Summary]{nodes[0], nodes[50], nodes[100]} {
		p := node.Item
		tr := f.Process(context.Background(), p.Started, 1<<30)
		var got []Event
		for e := range tr.At(tr.SeqOf(p.Ended)).Events().All() {
			got = append(got, numberedEvent(tr, e))
		}
		equal(t, "events", got, slices.Collect(s.At(p.Ended).Events().All()))
		equal(t, "evidence", tr.OfKind(KindRival).Len(), 1)
		equal(t, "the process of its last event", f.ProcessOf(p.Ended).Started, p.Started)
	}
}

func TestALongProcessIsAbridged(t *testing.T) {
	for _, name := range []func(int) string{func(int) string { return "/p.so" }, func(i int) string { return fmt.Sprint("/p", i) }} {
		s, crashedIn := reloads(1000, name)
		f := s.file(t, 200_000)
		parts := slices.Collect(f.Parts(Abridge))
		tr := parts[0]
		if len(parts) != 1 || tr.Len() > s.Len()/10 || tr.Len()+f.Abridged != s.Len() {
			t.Fatalf("%d parts, with %d events of %d, and %d left out", len(parts), tr.Len(), s.Len(), f.Abridged)
		}
		for _, e := range tr.Events() {
			equal(t, "event", numberedEvent(tr, e), s.Events()[tr.Number(e.Seq)])
		}
		last := end(tr)
		first, _ := last.Object(2)
		crashed, _ := last.Object(crashedIn)
		equal(t, "loaded", ids(last.Objects()), []ObjectID{1})
		equal(t, "slots", len(last.Slots(1)), 11)
		equal(t, "the first plugin and the fatal one", []bool{first.Unloaded != None, crashed.Unloaded != None}, []bool{true, true})
		equal(t, "open calls", len(last.Threads()), 0)
		equal(t, "a path", tr.Path(300), s.Path(300))

		var loads []ObjectID
		for state := range f.Programs(0) {
			for _, load := range Own[*Load](state) {
				loads = append(loads, load.Object)
			}
		}
		equal(t, "loads without the shortcut", []int{len(loads), len(distinct(loads))}, []int{1001, 1001})
	}
}

func TestAnyEventsCanBeReadInPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := senseless(t)
		f := fileOf(t, saved(t, whole))
		f.Window = rapid.IntRange(0, 5000).Draw(t, "window")
		var got []Event
		for tr, e := range f.Select(Filter{}) {
			got = append(got, numberedEvent(tr, e))
		}
		equal(t, "events", got, whole.Events())
		equal(t, "processes", len(f.Processes()), len(end(whole).Processes()))
		started := rapid.IntRange(0, whole.Len()).Draw(t, "started")
		for _, part := range append(slices.Collect(f.Parts(SkipRepeats)), f.Outline(), f.Process(context.Background(), started, f.Window)) {
			askEverything(end(part))
		}
		equal(t, "incomplete", f.Incomplete, nil)
	})
}

func TestGzipAndPipes(t *testing.T) {
	s := compiles(30, 300)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	equal(t, "error", errors.Join(s.Save(w), w.Close()), nil)
	file := packed.Bytes()

	in, out, err := os.Pipe()
	equal(t, "error", err, nil)
	go func() {
		_, _ = out.Write(file)
		_ = out.Close()
	}()
	tr, err := wholeOf(newFileFrom(in, nil))
	equal(t, "from a pipe", []any{err, tr.Incomplete, tr.Events()}, []any{nil, nil, s.Events()})

	if n, err := readPrefix(t, file[:len(file)*9/10], &s.Trace); n == 0 || !errors.Is(err, ErrCut) {
		t.Errorf("cut short: %d events, %v", n, err)
	}
	for _, at := range []int{len(file) / 2, len(file) - 6} {
		damaged := bytes.Clone(file)
		damaged[at]++
		if _, err := readPrefix(t, damaged, &s.Trace); !errors.Is(err, ErrDamaged) {
			t.Errorf("damaged at %d: %v", at, err)
		}
	}
}

func TestASpoolOutgrowsMemory(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var spool Spool
	for _, fill := range []byte("ab") {
		_, err := spool.Write(bytes.Repeat([]byte{fill}, spoolMemory*2/3))
		equal(t, "error", err, nil)
	}
	got := make([]byte, 2)
	_, err := spool.ReadAt(got, spoolMemory*2/3-1)
	left, _ := os.ReadDir(os.TempDir())
	equal(t, "spool", []any{string(got), len(spool.memory), len(left), err, spool.Close()}, []any{"ab", 0, 0, nil, nil})
}
