package rtld

import (
	"maps"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/source"
	"ldtui/trace"
)

// View is what the watcher knows of one thread's process, for a caller that examines it
// while it is stopped. It emits nothing.
type View struct{ t *thread }

// Object is a loaded object, with its file.
type Object struct {
	*trace.Load
	File *elf.File
}

// View reports false for a thread whose program cannot be watched.
func (w *Watcher) View(th *ptrace.Thread) (View, bool) {
	im := w.images[th.Process]
	return View{newThread(th, im, w.run)}, im != nil
}

// Objects lists those whose files can be read, in load order.
func (v View) Objects() (all []Object) {
	for _, id := range slices.Sorted(maps.Keys(v.t.byID)) {
		if o := v.t.byID[id]; o.file.Readable() {
			all = append(all, Object{o.Load, o.file.File})
		}
	}
	return all
}

// Flavor is the kind of the process's loader.
func (v View) Flavor() trace.Flavor { return v.t.flavor }

// Locate names an address, in a PLT too.
func (v View) Locate(addr uint64) trace.Location {
	at := v.t.locate(addr)
	if o := v.t.byID[at.Object]; o != nil && o.file.Readable() && (o.slotOfStub(addr) != 0 || addr == o.address(o.file.PLT().Header)) {
		if name, start := v.t.nameForDisassembly(addr); name != "" {
			at.Function, at.Offset = strings.Clone(name), addr-start
		}
	}
	return at
}

// RDebugs lists the address of the loader's r_debug for each namespace.
func (v View) RDebugs() []uint64 { return v.t.rDebugs() }

// LinkMaps lists the addresses of the link maps, a chain for each namespace.
func (v View) LinkMaps() (chains [][]uint64) {
	heads, _ := v.t.listHeads()
	for _, head := range heads {
		var chain []uint64
		v.t.walk(head, func(addr uint64, _ []uint64) { chain = append(chain, addr) })
		chains = append(chains, chain)
	}
	return chains
}

// Stack reads the thread's stack.
func (v View) Stack(s ptrace.Stopped) *source.Stack {
	return v.t.name(v.t.backtraceAt(s, false, maxStackFrames))
}

// Reachable gives the path by which ldtui reaches one of the process's files.
func (v View) Reachable(path string) string { return v.t.root.Path(path) }
