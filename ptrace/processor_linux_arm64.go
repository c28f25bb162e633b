package ptrace

import "runtime"

func ticks() uint64

// processor cannot be read without a system call, so probes all claim to be on the first.
// The tracer is taken to be on another, if there is one.
func processor() uint32 { return uint32(min(1, runtime.NumCPU()-1)) }

// relax tells the processor that this is a spin loop.
func relax()
