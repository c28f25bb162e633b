package explain

import (
	"cmp"
	"path"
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

// env gives a program's variables as its loader reads them.
func env(s trace.State) search.Env {
	return (&search.Loader{Musl: flavor(s) == trace.Musl}).ReadEnv(execOf(s).Env)
}

// preloading gives the LD_PRELOAD that puts a file before what a program preloads already.
func preloading(s trace.State, file string) string {
	return strings.TrimSuffix(file+":"+env(s).Preload, ":")
}

// absolute resolves a path against the folder that a program started in.
func absolute(s trace.State, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(execOf(s).Dir, name)
}

func flavor(s trace.State) trace.Flavor {
	if loader := s.Loader(); loader != nil {
		return loader.Flavor
	}
	return trace.Unknown
}
