// Package guard keeps a panic on any of the screen's goroutines from leaving the
// terminal raw. Bubble Tea sees to that only for the goroutines that it starts.
package guard

import (
	"sync"
	"sync/atomic"
)

var restore atomic.Pointer[func()]

// Terminal says how to restore the terminal, until done is called.
func Terminal(release func()) (done func()) {
	restore.Store(new(sync.OnceFunc(release)))
	return func() { restore.Store(nil) }
}

// Go runs work on a goroutine. A panic there ends ldtui as usual, once the terminal is restored.
func Go(work func()) {
	go func() {
		returned := false
		defer func() {
			if release := restore.Load(); !returned && release != nil {
				(*release)()
			}
		}()
		work()
		returned = true
	}()
}
