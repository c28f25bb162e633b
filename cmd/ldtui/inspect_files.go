package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"ldtui/elf"
	"ldtui/elf/inspect"
	"ldtui/elf/oldest"
	"ldtui/trace/words"
	"ldtui/views/text"
)

// inspection is one run of inspect.
type inspection struct {
	inspector                     *inspect.Inspector
	tree, check, asJSON, demangle bool

	reported, failing, unreadable int
	linked                        bool // a program or library was among them
	oldest                        oldest.Set
	missed                        map[string]int // by how many files
}

// inspected is what came of one file.
type inspected struct {
	page   []byte
	linked bool
	missed []string
	oldest []oldest.Need
	err    error
}

// batch is some files that one goroutine reports on, while those before them are printed.
type batch struct {
	inputs  []inspect.Input
	results []inspected
	pages   bytes.Buffer
	running sync.WaitGroup
}

const (
	maxBatchSize = 32
	// maxOpenFiles keeps well below the kernel's limit on mappings.
	maxOpenFiles = 8192
)

func (job *inspection) run(w io.Writer, paths []string) error {
	if job.inspector.Brief {
		debug.SetGCPercent(400) // the outlines are small and all stay, so collecting early is a fifth of the time for nothing
	}
	var status statusLine
	defer status.clear()
	inputs := job.inspector.Inputs(paths, func(found int) { status.show("listing files, %s so far", words.Number(found)) })
	out, done := bufio.NewWriterSize(w, 64<<10), 0
	for b := range job.inspectAll(inputs) {
		status.clear()
		for i, result := range b.results {
			if len(inputs) == 1 && result.err != nil && !errors.Is(result.err, inspect.ErrPassedOver) {
				return job.explain(b.inputs[i], result.err)
			}
			job.take(out, b.inputs[i], &result)
		}
		if err := out.Flush(); err != nil {
			return err
		}
		done += len(b.inputs)
		status.show("inspecting, %s of %s files", words.Number(done), words.Number(len(inputs)))
	}
	status.clear()
	return job.finish(w, paths)
}

// inspectAll works on several batches side by side, and yields them in order.
func (job *inspection) inspectAll(inputs []inspect.Input) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		ring := make([]batch, 4*runtime.GOMAXPROCS(0)) // the first ones are slow, as they read the common libraries
		queue := make(chan *batch, len(ring))
		defer close(queue)
		for range min(runtime.GOMAXPROCS(0), len(inputs)) {
			go job.work(queue)
		}
		size := min(len(inputs)/len(ring)+1, maxBatchSize)
		for started, ended := 0, 0; ended < started || len(inputs) > 0; {
			full := job.inspector.OpenFiles() > maxOpenFiles
			switch {
			case full && started == ended:
				job.inspector.Close()
			case !full && started < ended+len(ring) && len(inputs) > 0:
				b, n := &ring[started%len(ring)], min(size, len(inputs))
				b.inputs, inputs, started = inputs[:n], inputs[n:], started+1
				b.running.Add(1)
				queue <- b
			default:
				b := &ring[ended%len(ring)]
				b.running.Wait()
				if !yield(b) {
					return
				}
				ended++
			}
		}
	}
}

func (job *inspection) work(queue <-chan *batch) {
	reporter := job.inspector.NewReporter()
	for b := range queue {
		b.results = slices.Grow(b.results[:0], len(b.inputs))
		b.pages.Reset()
		b.pages.Grow(128 << 10)
		for _, input := range b.inputs {
			var result inspected
			if fault := elf.Guard(func() { result = job.inspect(reporter, input, &b.pages) }); fault != nil {
				result.err = fault
			}
			b.results = append(b.results, result)
		}
		b.running.Done()
	}
}

func (job *inspection) inspect(reporter *inspect.Reporter, input inspect.Input, pages *bytes.Buffer) inspected {
	r, err := reporter.Report(input)
	if err != nil {
		return inspected{err: err}
	}
	start := pages.Len()
	switch {
	case job.asJSON:
		err = text.WriteInspectionJSON(pages, r)
	case job.check && !job.tree:
		text.WriteProblems(pages, r, job.demangle)
	default:
		text.WriteInspection(pages, r, job.demangle)
	}
	result := inspected{page: pages.Bytes()[start:], err: err}
	if r.Tree != nil {
		result.linked, result.missed, result.oldest = true, text.Missed(r, job.demangle), r.Oldest
	}
	return result
}

// take prints a result, and counts it. The writer keeps the first error.
func (job *inspection) take(out *bufio.Writer, input inspect.Input, result *inspected) {
	if errors.Is(result.err, inspect.ErrPassedOver) {
		return
	} else if result.err != nil {
		job.unreadable++
		_ = out.Flush()
		remark("%v", job.explain(input, result.err))
		return
	}
	if job.reported > 0 && !job.asJSON && (job.tree || !job.check) {
		_ = out.WriteByte('\n')
	}
	_, _ = out.Write(result.page)
	job.reported++
	job.linked = job.linked || result.linked
	if len(result.missed) > 0 {
		job.failing++
	}
	for _, thing := range result.missed {
		job.missed[thing]++
	}
	for _, need := range result.oldest {
		job.oldest.Add(need)
	}
}

func (job *inspection) explain(input inspect.Input, err error) error {
	remedy := "give the path of an ELF program, library, .o or .a"
	if root := job.inspector.Root; root != "" && errors.Is(err, fs.ErrNotExist) {
		remedy = "paths are taken inside " + root + ", unless they start with ./"
	}
	return fmt.Errorf("cannot inspect %s: %w; %s", text.Safe(input.Path), cmp.Or(errors.Unwrap(err), err), remedy)
}

// finish sums up, and gives the exit status.
func (job *inspection) finish(w io.Writer, paths []string) error {
	var summary string
	if job.tree && job.linked && !job.asJSON {
		needs := job.oldest.Needs()
		job.inspector.NameSymbols(needs)
		summary = "\n" + text.OldestVersions(needs)
	}
	if job.check && job.reported > 0 {
		summary += text.CheckVerdict(job.reported, job.failing, job.missed)
	}
	if !job.asJSON {
		if _, err := io.WriteString(w, summary); err != nil {
			return err
		}
	}
	switch {
	case job.unreadable > 0:
		return exitError{status: statusTrouble}
	case job.reported == 0:
		return fmt.Errorf("there is no ELF program or library in %s", words.List(paths))
	case job.failing > 0:
		return exitError{status: 1}
	}
	return nil
}
