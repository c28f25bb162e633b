package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ldtui/elf/search"
	"ldtui/trace"
	"ldtui/trace/words"
)

const (
	preloadVariable     = "LD_PRELOAD"
	libraryPathVariable = "LD_LIBRARY_PATH"
	tunablesVariable    = "GLIBC_TUNABLES"
)

// execOf gives how a program was started, which is empty if the trace does not tell.
func execOf(s trace.State) *trace.Exec { return cmp.Or(s.Process().Exec, &trace.Exec{}) }

// env gives a program's variables as its loader reads them, or would outside secure mode.
func env(s trace.State) *search.Process {
	loader := &search.Loader{Musl: flavor(s) == trace.Musl}
	return &search.Process{Loader: loader, Env: loader.ReadEnv(execOf(s).Env, execOf(s).Options...)}
}

func libraryDirs(s trace.State) []string { return env(s).SplitLibraryPath(env(s).LibraryPath) }

// option gives an option that a program's loader was run with, or nothing.
func option(s trace.State, name string) string {
	for _, word := range slices.Backward(execOf(s).Options) {
		if strings.HasPrefix(word, name) {
			return word
		}
	}
	return ""
}

// citeOptions corrects a finding that speaks of a variable, where the loader had an option for that.
func citeOptions(d *doctor, f *draft) {
	s := d.t.At(f.Seq)
	for _, o := range [...]struct{ variable, option string }{{libraryPathVariable, "--library-path"}, {preloadVariable, "--preload"}} {
		word := option(s, o.option)
		if word == "" || !strings.Contains(fmt.Sprint(f.Summary, f.Evidence, f.Fix), o.variable) {
			continue
		}
		f.cite(s.OfKind(trace.KindExec).Last(), "The loader was run with %s, which stands for %s.", words.Spelled(word), o.variable)
		if strings.Contains(f.Fix, o.variable) {
			f.Fix = fmt.Sprintf("Here, change %s in place of %s. %s", o.option, o.variable, f.Fix)
		}
	}
}

// preloading gives the LD_PRELOAD that puts a file before what a program preloads already.
func preloading(s trace.State, file string) string {
	return strings.TrimSuffix(file+":"+env(s).Preload, ":")
}

func flavor(s trace.State) trace.Flavor {
	if loader := s.Loader(); loader != nil {
		return loader.Flavor
	}
	return trace.Unknown
}
