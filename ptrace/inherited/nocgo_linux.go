//go:build !cgo

package inherited

var first state

func firstState() *state { return &first }

// firstMmap takes the place that the runtime keeps for cgo's mmap, for one call.
func firstMmap() //nolint:unused // the runtime calls it
