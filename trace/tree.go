package trace

// Node is one row of a tree. Rows come in the order of drawing: each is followed
// by its descendants.
type Node[T any] struct {
	Item   T
	Depth  int
	Parent int  // its row, or None
	Last   bool // no sibling follows
}

// tree arranges n items. Each names its parent, an earlier item or None.
func tree[T any](n int, item func(i int) (value T, parent int)) []Node[T] {
	values, parents := make([]T, n), make([]int, n)
	for i := range n {
		values[i], parents[i] = item(i)
	}
	// These are indexed by item+1, so that None stands for the whole forest.
	descendants, row, next := make([]int, n+1), make([]int, n+1), make([]int, n+1)
	for i := n - 1; i >= 0; i-- {
		descendants[parents[i]+1] += descendants[i+1] + 1
	}
	row[0] = None
	nodes := make([]Node[T], n)
	for i, parent := range parents {
		self, up := i+1, parent+1
		row[self], next[self] = next[up], next[up]+1
		next[up] += descendants[self] + 1
		node := Node[T]{Item: values[i], Parent: row[up], Last: next[up] > row[up]+descendants[up]}
		if parent != None {
			node.Depth = nodes[row[up]].Depth + 1
		}
		nodes[row[self]] = node
	}
	return nodes
}
