package trace

import (
	"encoding/binary"
	"strings"
)

// nameTable numbers the names and the shapes that a writer has stored.
type nameTable struct {
	indexes map[string]int
	names   []string
	bytes   int
	tables  int    // how many came before this one
	entries []byte // for those that are not in a block yet
}

// intern gives a name's index, and whether it is new. The name may lie in a mapped
// file, where any read can fault, so nothing changes until it has been copied.
func (t *nameTable) intern(name string) (index int, isNew bool) {
	if index, old := t.indexes[name]; old {
		return index, false
	}
	return t.add(strings.Clone(name)), true
}

func (t *nameTable) internShape(shape []byte) int {
	if index, old := t.indexes[string(shape)]; old {
		return index
	}
	return t.add(string(shape))
}

func (t *nameTable) add(name string) int {
	if t.indexes == nil {
		t.indexes = map[string]int{}
	}
	t.indexes[name], t.names, t.bytes = len(t.names), append(roomForOne(t.names), name), t.bytes+len(name)
	t.entries = append(binary.AppendUvarint(append(t.entries, entryName), uint64(len(name))), name...)
	return len(t.names) - 1
}

func (t *nameTable) full() bool { return len(t.names) >= maxNames || t.bytes >= maxNameBytes }

func (t *nameTable) forget() {
	*t = nameTable{tables: t.tables + 1, entries: append(t.entries, entryForget)}
}
