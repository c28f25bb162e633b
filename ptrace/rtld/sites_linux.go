package rtld

import (
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
)

// hooksIn gives the hooks of a loader or a C library. Only the first call for a file has to search.
func (o *Options) hooksIn(arch *machine.Arch, file *binary) *ptrace.HookSet {
	if file.hooks == nil {
		file.sites = o.sitesIn(arch, file)
		file.hooks = ptrace.NewHookSet(arch, file.sites.Hooks)
	}
	return file.hooks
}

func (o *Options) sitesIn(arch *machine.Arch, file *binary) (set sites.Set) {
	switch flavorOf(file) {
	case trace.Glibc:
		set = sites.GlibcLoader(arch, file.File)
	case trace.Musl:
		set = sites.Musl(arch, file.File, o.GuardExec)
	default:
		if isLibc(file.facts.Soname) {
			return sites.Libc(arch, file.File, o.GuardExec)
		}
	}
	if !set.FollowsLoads() {
		return sites.AnyLoader(arch, file.File)
	}
	return set
}
