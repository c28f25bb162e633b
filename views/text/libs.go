package text

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"ldtui/elf/oldest"
	"ldtui/trace"
	"ldtui/trace/libs"
	"ldtui/trace/words"
)

// Libraries lists libraries, each with who asked for it and the rule that found it.
func Libraries(list []*libs.Library) string {
	var out strings.Builder
	for _, l := range list {
		fmt.Fprintf(&out, "%s\n    %s\n", Safe(l.Path), askedBy(l))
	}
	return out.String()
}

func askedBy(l *libs.Library) string {
	who := Safe(string(l.Reason)) + after(" by ", Base(l.By))
	switch l.Reason {
	case libs.ReasonInterpreter:
		return "the loader of " + Base(l.By)
	case trace.ReasonPreload, trace.ReasonPreloadFile:
		who = "preloaded into " + Base(l.Program)
	}
	var names words.Set
	for _, name := range l.Names {
		if Base(name) != Base(l.Path) {
			names.Add(either(strings.Contains(name, "/fd/"), Safe(name), Base(name)))
		}
	}
	rule := when(l.Rule != "", ruleLabel(l.Rule, l.Owner))
	return join(who+when(len(names.Names) > 0, " as "+words.List(names.Names)), after("found by ", rule))
}

// OldestVersions says which versions of the system's libraries are needed, and what forces each.
func OldestVersions(needs []oldest.Need) string {
	if len(needs) == 0 {
		return "No particular version of a system library is needed.\n"
	}
	var out strings.Builder
	out.WriteString("The oldest system libraries that will do:\n")
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, need := range needs {
		// This one has no number to tell which release it takes.
		what := either(need.Version == "GLIBC_ABI_DT_RELR", "glibc 2.36, for its packed relocations", "it")
		fmt.Fprintf(table, "  %s\t%s\t%s needs %s\n",
			Safe(need.Version), Safe(need.Library), Base(need.File), cmp.Or(Safe(words.Brief(need.Symbol)), what))
	}
	_ = table.Flush() // a Builder cannot fail
	return out.String()
}
