package rtld

import (
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
	"ldtui/trace/override"
)

// hooksIn gives the hooks of a loader or a C library. Only the first call for a file has to search.
func (r *run) hooksIn(arch *machine.Arch, file *binary) *ptrace.HookSet {
	if file.hooks == nil {
		file.sites = r.sitesIn(arch, file)
		file.hooks = ptrace.NewHookSet(arch, file.sites.Hooks)
	}
	return file.hooks
}

func (r *run) sitesIn(arch *machine.Arch, file *binary) (set sites.Set) {
	switch flavorOf(file) {
	case trace.Glibc:
		set = sites.GlibcLoader(arch, file.File, r.extraSites())
	case trace.Musl:
		set = sites.Musl(arch, file.File, r.GuardExec, r.extraSites())
	default:
		if isPthread(file.facts.Soname) {
			return sites.Pthread(arch, file.File)
		}
		if isLibc(file.facts.Soname) {
			return sites.Libc(arch, file.File, r.GuardExec)
		}
	}
	if !set.FollowsLoads() {
		return sites.AnyLoader(arch, file.File)
	}
	return set
}

func (r *run) extraSites() sites.Extra {
	use, hide := r.rules[override.Use] != nil, r.rules[override.Hide] != nil
	return sites.Extra{Requesting: use, Opening: use || hide}
}
