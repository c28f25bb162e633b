// Package walk repeats the look-up behind a binding, from the files that a trace names.
package walk

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"ldtui/elf"
	"ldtui/elf/scope"
	"ldtui/elf/search"
	"ldtui/trace"
)

// Question is all that a look-up needs of a trace, so that it can be answered while the trace grows.
type Question struct {
	bind  *trace.Bind
	rules scope.Rules
	scope []trace.ObjectID
	loads map[trace.ObjectID]*trace.Load
	pid   int // zero unless the process may still have its files
}

// Ask prepares the look-up behind the Bind event at seq. If its process is alive,
// files that were since deleted or replaced may still be read.
func Ask(t *trace.Trace, seq int, alive bool) Question {
	s := t.At(seq)
	q := Question{bind: s.Event().Data.(*trace.Bind), loads: map[trace.ObjectID]*trace.Load{}}
	q.scope = s.Scope(q.bind.From)
	for _, id := range append([]trace.ObjectID{q.bind.From, q.bind.To}, q.scope...) {
		q.loads[id] = t.LoadOf(id)
	}
	p := search.Process{Loader: &search.Loader{Musl: s.Loader() != nil && s.Loader().Flavor == trace.Musl}}
	if exec := s.Process().Exec; exec != nil {
		p.Env, p.Secure = p.ReadEnv(exec.Env), exec.Secure
	}
	q.rules = p.Rules()
	if alive {
		q.pid = s.Process().PID
	}
	return q
}

// Answer reads the files. It fails if one that the look-up reaches is not the one that was loaded.
func (q Question) Answer() (w *trace.Walk, err error) {
	files := files{Question: q, open: map[trace.ObjectID]*elf.File{}}
	defer files.close()
	fault := elf.Guard(func() { w = files.walk() })
	if err := cmp.Or(fault, files.err); err != nil {
		return nil, err
	}
	return w, nil
}

// files opens the objects of a question as the look-up reaches them.
type files struct {
	Question
	open map[trace.ObjectID]*elf.File
	err  error // about the first that it could not
}

func (fs *files) get(id trace.ObjectID) *elf.File {
	load := fs.loads[id]
	if fs.open[id] != nil || load == nil || fs.err != nil {
		return fs.open[id]
	}
	paths := []string{load.Path}
	if fs.pid != 0 {
		paths, _ = filepath.Glob(fmt.Sprintf("/proc/%d/map_files/%x-*", fs.pid, load.Start))
		paths = append(paths, search.Root(fmt.Sprintf("/proc/%d/root", fs.pid)).Path(load.Path), load.Path)
	}
	for _, path := range paths {
		f, err := elf.Open(path)
		if err != nil {
			continue
		}
		// Stripping a file changes its size, and neither its build ID nor its tables.
		if f.BuildID() == load.BuildID && (load.BuildID != "" || f.Size() == load.FileSize) {
			fs.open[id] = f
			return f
		}
		f.Close()
	}
	fs.err = fmt.Errorf("%s is gone, or is not the file that was loaded", load.Path)
	return nil
}

func (fs *files) close() {
	for _, f := range fs.open {
		f.Close()
	}
}

func (fs *files) walk() *trace.Walk {
	b := fs.bind
	query, ok := fs.query()
	if !ok {
		fs.err = cmp.Or(fs.err, errors.New("the file of its object has no such slot"))
		return nil
	}
	s := scope.Scope[trace.ObjectID]{From: b.From, File: fs.get, Unique: scope.Unique[trace.ObjectID]{}}
	if b.Is(trace.BindUnique) { // its owner was settled by an earlier look-up
		owner := s
		owner.From, owner.Lists = 0, [][]trace.ObjectID{{b.To}}
		owner.Find(query)
	}
	s.Lists = [][]trace.ObjectID{fs.scope}
	steps := s.Walk(query)

	w := &trace.Walk{
		Symbol: b.Symbol, Version: b.Version, Inferred: true, Hash: elf.Hash(b.Symbol), Rule: trace.WalkRule(steps.Rule),
		Provider: steps.Provider, Offset: steps.Definition.Value, Ifunc: steps.Definition.Ifunc(), TLS: steps.Definition.TLS(),
	}
	switch {
	case steps.Definition.Absolute():
		w.Address = w.Offset
	case w.Provider != 0 && !w.TLS:
		w.Address = fs.loads[w.Provider].Base + w.Offset
	}
	for _, v := range steps.Visits {
		w.Visits = append(w.Visits, visit(v))
	}
	return w
}

// query finds the relocation, which knows more of the reference than its binding does.
func (fs *files) query() (scope.Query, bool) {
	if from := fs.get(fs.bind.From); from != nil {
		for r := range from.Relocs() {
			if fs.loads[fs.bind.From].Base+r.Offset == fs.bind.Slot && from.Symbol(r.Symbol).Name == fs.bind.Symbol {
				return fs.rules.Reference(from.Symbol(r.Symbol), r.Class), true
			}
		}
	}
	return scope.Query{}, false
}

// maxOthers is how many symbols of other names are kept from one chain.
const maxOthers = 32

func visit(v scope.Visit[trace.ObjectID]) trace.Visit {
	out := trace.Visit{
		Object: v.Object, SysV: v.SysV, Hash: v.Hash, Bucket: v.Bucket, Buckets: v.Buckets, Defines: v.Defines,
		BloomWord: v.BloomWord, BloomBit1: v.BloomBits[0], BloomBit2: v.BloomBits[1], Rejected: v.Rejected,
	}
	for i, c := range v.Chain {
		if i >= maxOthers && (c.Verdict == scope.OtherHash || c.Verdict == scope.OtherName) {
			out.Omitted++
			continue
		}
		out.Chain = append(out.Chain, trace.Candidate{
			Index: c.Index, Symbol: strings.Clone(c.Name), Version: strings.Clone(c.Version), Hidden: c.Hidden,
			Verdict: trace.Verdict(c.Verdict),
		})
	}
	return out
}
