package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"ldtui/cmd/ldtui/hugepage"
)

// prepareHeap readies the heap for a command that is over in milliseconds.
func prepareHeap(args []string) {
	const beforeGC = 8 // steps
	const shortRecording = 5 * time.Millisecond
	steps, recording := 3, len(args) > 0 && args[0] == "record"
	if !recording && endsInMiddlingFile(args) {
		steps = 7
	}
	postponeGC(hugepage.Ballast(steps) + max(steps, beforeGC))
	if recording { // which may never fill the first huge page
		time.AfterFunc(shortRecording, func() { hugepage.Reserve(steps) })
	} else {
		hugepage.Reserve(steps)
	}
}

// endsInMiddlingFile guesses whether a command will fill a few more steps with a trace.
// A larger one would go on to reuse the ballast, which Go then clears and makes resident.
func endsInMiddlingFile(args []string) bool {
	if len(args) == 0 {
		return false
	}
	info, err := os.Stat(args[len(args)-1])
	return err == nil && 400<<10 < info.Size() && info.Size() < 4<<20
}

// postponeGC lets the heap grow by some steps before its first collection. Most commands
// end before then, and a collection would hold up the traced program. After it the usual
// pace returns, so that memory stays flat.
func postponeGC(steps int) {
	usual := debug.SetGCPercent(100 * steps)
	runtime.AddCleanup(new([16]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
