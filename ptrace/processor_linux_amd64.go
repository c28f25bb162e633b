package ptrace

func ticks() uint64

// processor tells the machine's processors apart.
func processor() uint32

// relax tells the processor that this is a spin loop.
func relax()
