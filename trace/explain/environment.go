package explain

import (
	"cmp"
	"strings"

	"ldtui/elf/search"
	"ldtui/trace"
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
	return &search.Process{Loader: loader, Env: loader.ReadEnv(execOf(s).Env)}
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
