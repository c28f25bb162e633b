package main

import (
	"runtime"
	"runtime/debug"
)

// postponeGC lets the heap grow to 32 MB before its first collection, in place of
// 4 MB. Most commands end before then, and a collection would hold up the traced
// program. After it the usual pace returns, so that memory stays flat.
func postponeGC() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([16]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
