package session

import (
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/trace"
)

func newHeader(o Options, started time.Time) trace.Header {
	var system unix.Utsname
	_ = unix.Uname(&system) // it fails only for a bad pointer
	return trace.Header{
		Ldtui:        o.Version,
		Kernel:       unix.ByteSliceToString(system.Sysname[:]) + " " + unix.ByteSliceToString(system.Release[:]),
		Machine:      unix.ByteSliceToString(system.Machine[:]),
		Distribution: distribution(),
		Started:      started,
		Bind:         o.Bind,
		Attached:     o.PID != 0,
		Home:         os.Getenv("HOME"),
	}
}

func distribution() string {
	release, _ := elf.Contents("/etc/os-release")
	for line := range strings.Lines(string(release)) {
		if name, ok := strings.CutPrefix(line, "PRETTY_NAME="); ok {
			return strings.Trim(name, "\"' \r\n")
		}
	}
	return ""
}
