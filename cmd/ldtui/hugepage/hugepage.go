// Package hugepage puts Go's heap on huge pages, since faulting in small ones is a tenth
// of a command's cost, or more. Advice holds only for what is mapped already, so the heap
// is made to grow first, with ballast that is never touched.
//
// The package imports next to nothing, so that it is initialized ahead of those that
// allocate.
package hugepage

import "unsafe"

const (
	// step is how much Go maps for its heap at a time, and also the size at which it
	// first collects.
	step = 4 << 20

	hugePage = 2 << 20
	heapPage = 8 << 10
	// Go serves less than this from up to 64 pages that it has set aside.
	uncached, cachedPages = 16 * heapPage, 64
)

// One huge page holds all of a short run. More would take enough ballast to start a
// collection, which nothing can postpone this early.
func init() { //nolint:gochecknoinits // it must run before other packages allocate
	end := ballast(uncached) + uncached
	skip := max(-end%hugePage, uncached) + heapPage
	start := (ballast(skip) + skip) &^ (hugePage - 1)
	advise(start, step)
	for range cachedPages {
		if ballast(heapPage) >= start {
			break
		}
	}
}

// Reserve asks for huge pages for the heap's next steps. It leaves [Ballast] steps of
// garbage, for which the caller has to postpone the collector.
func Reserve(steps int) {
	var start uintptr
	for i := range uintptr(steps) { // each is just too large for the room that there is
		start = ballast((i+1)*step + heapPage)
	}
	advise(start, uintptr(2*(steps+1))*step)
}

// Ballast is how many steps [Reserve] uses up. They cost no memory until they are reused.
func Ballast(steps int) int { return steps * (steps + 1) / 2 }

// latest keeps the compiler from putting ballast on the stack.
var latest []byte

func ballast(size uintptr) (addr uintptr) {
	latest = make([]byte, size)
	addr, latest = uintptr(unsafe.Pointer(&latest[0])), nil
	return addr
}
