package main

import (
	"runtime/debug"
	"sync"
)

// version names this build: the release tag, or else the commit and its time,
// as the go command recorded them.
var version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
})
