package text

import (
	"fmt"
	"slices"
	"strings"

	"ldtui/trace/diff"
	"ldtui/trace/words"
)

// NoDifferences is the verdict on two runs that are alike.
const NoDifferences = "No differences: the same libraries, bindings, loader variables and outcome."

// Differences lays out what [diff.Compare] found in the traces named a and b.
func Differences(a, b string, found []diff.Difference) string {
	if len(found) == 0 {
		return NoDifferences + "\n"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "A  %s\nB  %s\n%s%s\n", Safe(a), Safe(b), words.Count(len(found), "difference"),
		when(len(found) > 1, ", the likeliest to matter first"))
	for i, d := range found {
		fmt.Fprintf(&out, "\n%d. %s%s\n", i+1, Safe(d.Summary), aside(after("in ", Base(d.Program))))
		symbols := some(d.Symbols, Demangle)
		objects := some(d.Objects, Base)
		out.WriteString(when(len(d.Symbols) > 0, "   symbols: "+symbols+"\n"))
		out.WriteString(when(len(d.Objects) > 0, either(len(d.Symbols) > 0, "   used by: ", "   objects: ")+objects+"\n"))
		fmt.Fprintf(&out, "   A  %s\n   B  %s\n", differenceSide(d.A), differenceSide(d.B))
	}
	return out.String()
}

func differenceSide(s diff.Side) string {
	if len(s.Seqs) == 0 {
		return Safe(s.Value)
	}
	return fmt.Sprintf("%s  #%d", Safe(s.Value), s.Seqs[0])
}

// SafeDifference applies [Safe] to all of a difference's text.
func SafeDifference(d diff.Difference) diff.Difference {
	d.Summary, d.Program, d.A.Value, d.B.Value = Safe(d.Summary), Safe(d.Program), Safe(d.A.Value), Safe(d.B.Value)
	d.Symbols, d.Objects = slices.Clone(d.Symbols), slices.Clone(d.Objects)
	for _, names := range [][]string{d.Symbols, d.Objects} {
		for i, name := range names {
			names[i] = Safe(name)
		}
	}
	return d
}
