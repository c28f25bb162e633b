package pane

import (
	"slices"
	"strings"

	"ldtui/views/ui"
)

// glossary gives each term, the texts that show it to be on a screen, and its meaning.
var glossary = []struct{ term, shownAs, meaning string }{
	{"loader", "loader", "the program that runs before yours, to find its libraries, map them and connect them"},
	{"object", "Objects", "a program or library in memory"},
	{"map", "mapp mmap", "to make a file, or fresh memory, appear at some addresses of the process"},
	{"relocate", "relocat", "to fill in the addresses that an object uses, now that it is known where everything lies"},
	{"binding", "bind bound", "looking a symbol up and filling its slot: at load (now), or at the first call (lazy)"},
	{"GOT", "slot", "an object's table of addresses, with a slot for each function or variable that it gets from elsewhere"},
	{"PLT", "PLT @plt", "an object's stubs: a call goes to a stub, which jumps to whatever the function's slot holds"},
	{"resolver", "resolver", "the part of the loader that does a lazy binding"},
	{"link map", "GOT[1] link_map l_addr", "the loader's record of one object"},
	{"scope", "scope shadowed wins", "the objects in which a symbol is looked up, in order; the first definition wins"},
	{"weak", "weak", "a reference that may stay empty, or a definition that another may replace"},
	{"cache", "cache", "/etc/ld.so.cache, the index of installed libraries that ldconfig makes; it comes after RUNPATH"},
	{"RPATH", "RPATH", "folders to search, stored in a file; they come before LD_LIBRARY_PATH, and serve its dependencies too"},
	{"RUNPATH", "RUNPATH", "folders to search, stored in a file; they come after LD_LIBRARY_PATH, and serve that file alone"},
	{"vDSO", "vdso vDSO", "a small library that the kernel puts in every process, to tell the time without a system call"},
	{"IFUNC", "IFUNC ifunc", "a function with several variants, of which its library picks one for this processor"},
	{"COPY", "COPY copied", "a library's variable that the loader copies into the program; everyone then uses the copy"},
	{"TLS", "TLS", "thread-local storage: variables of which each thread has its own"},
	{"RELRO", "RELRO", "slots and other addresses that are made read-only once they are filled"},
	{"initializer", "initializ", "a function that the loader calls when an object arrives, such as a C++ constructor"},
	{"finalizer", "finaliz", "a function that the loader calls before an object goes"},
	{"dl*", "dlopen dlsym dlclose", "the calls with which a running program opens a library, finds a symbol in it, and closes it"},
	{"Bloom filter", "Bloom", "a few bits per symbol, with which an object says quickly that it lacks a name"},
	{"auxv", "auxv AT_", "the auxiliary vector: what the kernel tells a new program, such as where its headers and the vDSO are"},
	{"r_debug", "r_debug", "where the loader keeps the list of link maps, for debuggers"},
	{"◆", "◆", "the current event: what it changed, or the instruction that is next"},
	{"●", "●", "bound, found or returned"},
	{"○", "○", "not yet"},
	{"∅", "∅", "there is none, and the program can go on: a weak symbol, or a dlopen, dlsym or exec that found nothing"},
	{"✗", "✗", "failed"},
	{"!", "warning", "suspect: a finding, or a slot that the loader did not fill so"},
	{"▽", "▽", "shadowed: it defines the symbol too, but an earlier object wins"},
	{"◉", "◉", "a breakpoint stops here"},
}

// Glossary explains the terms that are in the texts, those of the first text first, and then all others.
func Glossary(texts ...string) (shown, others []Entry) {
	byText := make([][]Entry, len(texts))
	for _, g := range glossary {
		entry := Entry{Label: ui.Bold.Of(g.term), Value: g.meaning}
		i := slices.IndexFunc(texts, func(text string) bool {
			return slices.ContainsFunc(strings.Fields(g.shownAs), func(part string) bool { return strings.Contains(text, part) })
		})
		if i < 0 {
			others = append(others, entry)
		} else {
			byText[i] = append(byText[i], entry)
		}
	}
	return slices.Concat(byText...), others
}
