// Package inherited gives the signal state that this process started with. Go's runtime
// changes that before any Go code runs, and does not say what it was. So it is read earlier
// still: by a C constructor under cgo, and otherwise at the runtime's first mmap.
package inherited

const signalCount = 64

// state is filled in by code that is not Go.
type state struct {
	blocked uint64
	actions [signalCount][4]uint64 // the kernel's struct sigaction, which begins with the handler
}

// Signals gives the signals that were ignored and those that were blocked, with bit 0 for signal 1.
func Signals() (ignored, blocked uint64) {
	const sigIgn = 1
	first := firstState()
	for i, action := range first.actions {
		if action[0] == sigIgn {
			ignored |= 1 << i
		}
	}
	return ignored, first.blocked
}
