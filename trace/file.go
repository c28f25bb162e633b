package trace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
)

// defaultWindow is the memory for about three runs of a compiler.
const defaultWindow = 32 << 20

// File is a trace of any length. It keeps a few words about each process, and reads
// the events again for each question, in memory that follows the processes that were
// alive at one time. It is not for concurrent use.
type File struct {
	Header Header
	// Incomplete says why the events end early. It is nil for a whole file. A pass
	// can find what opening the file did not.
	Incomplete error
	// Window is about how many bytes of events a pass gathers before it lets some go.
	// A file of up to three times that is simply read whole.
	Window int
	// Abridged is the most events that a pass has left out of long processes, as
	// repeats of their other dl* calls.
	Abridged int
	// Progress is told of each pass. It may be nil.
	Progress Progress

	source    source
	expansion int64 // see maxExpansion
	extent    Extent
	survey    survey
	whole     *Trace                  // of a short file, once it is read
	names     []*[namesPerPage]string // its table, unless it has several
	outline   []entry
}

// source is a file's bytes.
type source interface {
	io.ReaderAt
	Size() int64
}

// Progress is told, during each pass, how many of a file's bytes have been read.
type Progress func(done, size int64)

// OpenFile opens a trace, which may be gzipped, or a pipe. If it is cut short, damaged
// or too large, it holds the events before that point, and sets [File.Incomplete].
// When there are none, that is its error. Progress may be nil.
func OpenFile(path string, progress Progress) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f, err := newFileFrom(file, progress)
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s is %w", path, err)
	}
	return f, err
}

func newFileFrom(file *os.File, progress Progress) (*File, error) {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return newFile(regularFile{io.NewSectionReader(file, 0, info.Size()), file}, nil, progress)
	}
	defer file.Close()
	spool := new(Spool)
	return newFile(spool, io.TeeReader(file, spool), nil)
}

type regularFile struct {
	*io.SectionReader
	io.Closer
}

// NewFile is [OpenFile] for what has been written to a spool, which the File then owns.
func NewFile(spool *Spool) (*File, error) { return newFile(spool, nil, nil) }

// newFile makes the first pass, through first if that is what fills the source.
func newFile(from source, first io.Reader, progress Progress) (*File, error) {
	f := &File{source: from, Progress: progress, Window: defaultWindow}
	if first == nil {
		first = f.bytes()
	}
	defer f.endPass()
	r, err := newReader(first, f.budget())
	if err == nil {
		f.expansion = maxExpansion
		if r.dec.version1 {
			f.expansion = version1Expansion
		}
		err = f.survey.read(r, &f.extent, f.budget)
		f.Header = r.header
		if r.dec.tables == 0 {
			f.names = r.dec.names
		}
	}
	partial := errors.Is(err, ErrCut) || errors.Is(err, ErrDamaged) || errors.Is(err, ErrTooLarge)
	switch {
	case err == nil:
		return f, nil
	case partial && f.Len() > 0:
		f.endAt(f.Len(), err)
		return f, nil
	case partial && r != nil:
		err = fmt.Errorf("%w before its first event", err)
	}
	_ = f.Close()
	return nil, err
}

// Close closes the file. The traces that were read from it stay usable.
func (f *File) Close() error {
	if closer, ok := f.source.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// Len is the number of events.
func (f *File) Len() int { return f.extent.Events }

// usualCost is about the bytes of memory that an event takes.
const usualCost = 256

// short reports whether the file is read whole, whatever the question.
func (f *File) short() bool { return f.Len() <= 3*f.Window/usualCost }

// Fits reports whether [File.Whole] can be expected to hold every event.
func (f *File) Fits() bool { return f.Len() <= f.budget()/usualCost }

// budget is how many bytes of events may be in memory at one time.
func (f *File) budget() int { return int(min(freeMemory+f.expansion*f.source.Size(), maxMemory)) }

// endAt makes the file end before an event, for every later pass too.
func (f *File) endAt(seq int, why error) {
	f.extent.Events, f.Incomplete = seq, fmt.Errorf("%w after event %d", why, seq-1)
	if seq == 0 {
		f.Incomplete = fmt.Errorf("%w before its first event", why)
	}
}

func (f *File) bytes() io.Reader {
	all := io.NewSectionReader(f.source, 0, f.source.Size())
	if f.Progress == nil {
		return all
	}
	return io.TeeReader(all, &counter{size: all.Size(), report: f.Progress})
}

func (f *File) endPass() {
	if f.Progress != nil {
		f.Progress(f.source.Size(), f.source.Size())
	}
}

type counter struct {
	done, size int64
	report     Progress
}

func (c *counter) Write(p []byte) (int, error) {
	c.done += int64(len(p))
	c.report(c.done, c.size)
	return len(p), nil
}

// selection says which runs a pass reads. Eager ones need the process's ordinary ones.
type selection func(*lifetime, class) bool

func everything(*lifetime, class) bool { return true }

// runs makes a pass, and yields the reader at each run, with the run's process.
func (f *File) runs() iter.Seq2[*reader, *lifetime] {
	return func(yield func(*reader, *lifetime) bool) {
		defer f.endPass()
		r, err := newReader(f.bytes(), f.budget())
		if err != nil {
			f.endAt(0, err)
			return
		}
		r.dec.names, r.dec.known = f.names, f.names != nil
		waiting, current := f.survey.processes, map[int]*lifetime{}
		for seq := 0; seq < f.Len(); seq = r.run.end {
			for ; len(waiting) > 0 && waiting[0].Started <= seq; waiting = waiting[1:] {
				current[waiting[0].PID] = waiting[0]
			}
			if !r.next() || current[r.run.pid] == nil {
				f.endAt(seq, cmp.Or(r.err, errChanged))
				return
			}
			if !yield(r, current[r.run.pid]) {
				return
			}
		}
	}
}

// entries makes a pass, and yields the selected events with their processes.
func (f *File) entries(selected selection) iter.Seq2[entry, *lifetime] {
	return func(yield func(entry, *lifetime) bool) {
		for r, p := range f.runs() {
			wanted, next := selected(p, r.run.class), r.run.first
			if !wanted && r.run.class != classOutline {
				continue
			}
			for e := range r.events {
				if e.Seq >= f.Len() || wanted && !yield(e, p) {
					return
				}
				next++
			}
			if r.err != nil {
				f.endAt(next, r.err)
				return
			}
		}
	}
}

var errChanged = fmt.Errorf("%w (it changed while it was read)", ErrDamaged)

// Whole reads every event into memory.
func (f *File) Whole() *Trace {
	if f.whole != nil {
		return f.whole
	}
	t, cost := &Trace{Header: f.Header}, 0
	if f.short() {
		f.whole, t.events, t.notes = t, make([]Event, 0, f.Len()), make([]note, 0, f.Len())
	}
	for e := range f.entries(everything) {
		cost += e.cost
		if cost > f.budget() {
			f.endAt(e.Seq, errMemory)
			break
		}
		t.Append(e.Event)
	}
	t.Incomplete = f.Incomplete
	return t
}

// Open reads a whole trace file. See [OpenFile].
func Open(path string) (*Trace, error) { return wholeOf(OpenFile(path, nil)) }

// Read is [Open] for a stream.
func Read(r io.Reader) (*Trace, error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return wholeOf(newFile(bytes.NewReader(file), nil, nil))
}

func wholeOf(f *File, err error) (*Trace, error) {
	if err != nil {
		return nil, err
	}
	defer f.Close()
	t := f.Whole()
	if t.Len() == 0 && t.Incomplete != nil {
		return nil, t.Incomplete
	}
	return t, nil
}
