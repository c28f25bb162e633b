package session

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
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
func losesPrivilege(path string) bool {
	var st unix.Stat_t
	if privileged() || unix.Stat(path, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFREG {
		return false
	}
	const setGID = unix.S_ISGID | unix.S_IXGRP
	_, noCapabilities := unix.Getxattr(path, "security.capability", nil)
	return st.Mode&unix.S_ISUID != 0 && int(st.Uid) != os.Geteuid() ||
		st.Mode&setGID == setGID && int(st.Gid) != os.Getegid() ||
		noCapabilities == nil
}

func privilegeReason(path string) string {
	return "it runs " + path + ", which is set-user-ID or otherwise privileged and would lose that if traced; run ldtui as root to see it"
}
