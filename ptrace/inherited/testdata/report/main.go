// Command report prints the signal state that it started with, as /proc/PID/status does.
package main

import (
	"fmt"

	"ldtui/ptrace/inherited"
)

func main() {
	ignored, blocked := inherited.Signals()
	fmt.Printf("SigBlk:\t%016x\nSigIgn:\t%016x\n", blocked, ignored)
}
