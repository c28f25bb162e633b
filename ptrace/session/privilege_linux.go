package session

import (
	"sync"

	"golang.org/x/sys/unix"

	"ldtui/elf/search"
)

// privileged reports whether ldtui may trace a set-user-ID program without the
// kernel dropping that program's privilege.
var privileged = sync.OnceValue(func() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_PTRACE) != 0
})

// losesPrivilege reports whether the program would gain a privilege untraced
// that it does not gain under ldtui.
func losesPrivilege(path string) bool { return !privileged() && search.GainsPrivilege(path) }

func privilegeReason(path string) string {
	return "it runs " + path + ", which is set-user-ID or otherwise privileged and would lose that if traced; run ldtui as root to see it"
}
