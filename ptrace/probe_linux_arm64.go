package ptrace

import (
	"errors"
	"time"
)

// arm64 has no probes: traps serve every hook.

func probeRoutine() []byte { return nil }

func (Stopped) inject(func(injector) error) error { return errors.ErrUnsupported }

func (*Thread) cutTextShort() bool { return false }

func (*Tracer) silentHit(*Thread, *registers) {}

func ticks() uint64 { return uint64(time.Now().UnixNano()) }

func processor() uint32 { return 0 }

func pause() {}
