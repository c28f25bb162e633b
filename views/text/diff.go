package text

import (
	"fmt"
	"slices"
	"strings"

	"ldtui/trace/diff"
)

// Differences lays out what [diff.Compare] found in the traces named a and b.
func Differences(a, b string, found []diff.Difference) string {
	if len(found) == 0 {
		return "No differences: the same libraries, bindings, loader variables and outcome.\n"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "A  %s\nB  %s\n%s%s\n", Safe(a), Safe(b), Count(len(found), "difference"),
		when(len(found) > 1, ", the likeliest to matter first"))
	for i, d := range found {
		fmt.Fprintf(&out, "\n%d. %s%s\n", i+1, Safe(d.Summary), aside(after("in ", Base(d.Program))))
		for _, row := range [][2]string{
			{"symbols", some(len(d.Symbols), func(i int) string { return Demangle(d.Symbols[i]) })},
			{"used by", when(len(d.Symbols) > 0, baseNames(d.Objects))},
			{"objects", when(len(d.Symbols) == 0, baseNames(d.Objects))},
		} {
			if row[1] != "" {
				fmt.Fprintf(&out, "   %s: %s\n", row[0], row[1])
			}
		}
		fmt.Fprintf(&out, "   A  %s\n   B  %s\n", differenceSide(d.A), differenceSide(d.B))
	}
	return out.String()
}

func baseNames(paths []string) string {
	return some(len(paths), func(i int) string { return Base(paths[i]) })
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
