package main

import (
	"runtime"
	"runtime/debug"
)

// prepareHeap readies the heap for a command that is over in milliseconds.
func prepareHeap() {
	postponeGC()
	useHugePages()
}

// postponeGC lets the heap grow to 56 MB before its first collection, in place of
// 4 MB; up to 26 of those are the untouched ballast of useHugePages. Most commands end
// before then, and a collection would hold up the traced program. After it the usual
// pace returns, so that memory stays flat.
func postponeGC() {
	usual := debug.SetGCPercent(1400)
	runtime.AddCleanup(new([16]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
