package diff

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"ldtui/trace"
)

// binding is one of the things that an object's symbol was bound to. There can be
// several: at two versions, or in two processes.
type binding struct {
	to      *library // nil when nothing defines the symbol
	version string
	seq     int
	next    *binding
}

// maxAlternatives bounds the bindings kept for one symbol of one object.
const maxAlternatives = 64

type queuedBinding struct {
	symbol string
	binding
}

// queue holds an object's bindings until their number is known. Growing a map would hash each long name again.
func (r *run) queue(from trace.ObjectID, symbol string, b binding) {
	const maxQueued = 1 << 16
	if user := r.libraries[from]; user != r.user || len(r.queued) == maxQueued {
		r.flush()
		r.user = user
	}
	if r.user != nil {
		r.queued = append(r.queued, queuedBinding{symbol, b})
	}
}

func (r *run) flush() {
	if len(r.queued) > 0 && r.user.imports == nil {
		r.user.imports = make(map[string]*binding, len(r.queued))
	}
	for _, q := range r.queued {
		r.user.addBinding(q.symbol, q.binding)
	}
	r.queued = r.queued[:0]
}

func (l *library) addBinding(symbol string, b binding) {
	b.next = l.imports[symbol]
	n := 0
	for old := b.next; old != nil; old = old.next {
		if n++; n == maxAlternatives || old.to == b.to && old.version == b.version {
			return
		}
	}
	l.imports[symbol] = new(b)
}

// unmatched gives a binding of one list that agrees with none of the other, or nil.
func unmatched(list, other *binding, agree func(x, y *binding) bool) *binding {
	for x := list; x != nil; x = x.next {
		y := other
		for y != nil && !agree(x, y) {
			y = y.next
		}
		if y == nil {
			return x
		}
	}
	return nil
}

// conflict finds bindings that set two lists apart. A list that only lacks some
// is no conflict: whether a lazy function is ever called can be down to chance.
func conflict(as, bs *binding, agree func(a, b *binding) bool) (a, b *binding, found bool) {
	a, b = unmatched(as, bs, agree), unmatched(bs, as, func(b, a *binding) bool { return agree(a, b) })
	return a, b, a != nil && b != nil
}

// bindings compares the symbols that both runs bound, and groups those that changed alike.
func (c *comparison) bindings(pa *program, partner map[*library]*library) {
	sameProvider := func(a, b *binding) bool {
		if a.to == nil || b.to == nil {
			return a.to == b.to
		}
		return partner[a.to] == b.to || a.to.path == b.to.path
	}
	sameVersion := func(a, b *binding) bool { return a.version == b.version }
	var groups table[[3]string, Difference]
	for _, l := range pa.libraries.values {
		if partner[l] == nil {
			continue
		}
		changed := map[string]Difference{}
		for symbol, as := range l.imports {
			bs := partner[l].imports[symbol]
			if a, b, found := conflict(as, bs, sameProvider); found {
				d := Difference{Kind: Provider, A: a.provider(), B: b.provider(), weight: otherProvider}
				d.Summary = "Symbols come from " + path.Base(d.A.Value) + " in A, and from " + path.Base(d.B.Value) + " in B"
				changed[symbol] = d
			} else if a, b, found := conflict(as, bs, sameVersion); found {
				changed[symbol] = Difference{
					Kind: Version, Summary: "Symbols are bound at another version",
					A: a.versioned(), B: b.versioned(), weight: otherVersion,
				}
			}
		}
		for _, symbol := range slices.Sorted(maps.Keys(changed)) {
			d := changed[symbol]
			key := [3]string{string(d.Kind), d.A.Value, d.B.Value}
			group := groups.at(key, Difference{Kind: d.Kind, Summary: d.Summary, weight: d.weight})
			group.include(l, d.A, d.B)
			group.Symbols = append(group.Symbols, symbol)
		}
	}
	c.addGroups(groups.values)
}

func (b *binding) provider() Side {
	if b.to == nil {
		return side("nothing", b.seq)
	}
	return side(b.to.path, b.seq)
}

func (b *binding) versioned() Side { return side(cmp.Or(b.version, "no version"), b.seq) }

// include adds an object's case to a difference that stands for many.
func (d *Difference) include(l *library, a, b Side) {
	d.A = Side{a.Value, append(d.A.Seqs, a.Seqs...)}
	d.B = Side{b.Value, append(d.B.Seqs, b.Seqs...)}
	d.Objects = append(d.Objects, l.path)
}

func (c *comparison) addGroups(groups []*Difference) {
	for _, d := range groups {
		slices.Sort(d.A.Seqs)
		slices.Sort(d.B.Seqs)
		slices.Sort(d.Symbols)
		slices.Sort(d.Objects)
		d.Symbols, d.Objects = slices.Compact(d.Symbols), slices.Compact(d.Objects)
		c.add(*d)
	}
}
