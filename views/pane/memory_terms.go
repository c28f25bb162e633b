package pane

// memoryTerms explains the rows of the Memory pane by their names, and failing that by their section's.
var memoryTerms = map[string]string{
	"threads":   "Enter shows this thread's stack. Registers and TLS are then its too.",
	"registers": "The program's own value, even where the thread waits for ldtui.",

	"auxv":            "The kernel hands the loader this vector, on the first stack.",
	"AT_PHDR":         "The program's headers, from which the loader finds its dynamic section.",
	"AT_BASE":         "Where the kernel mapped the loader.",
	"AT_ENTRY":        "Where the loader jumps when it is done.",
	"AT_SYSINFO_EHDR": "The vDSO: a library that the kernel supplies.",
	"AT_SECURE":       "When it is not 0, the loader ignores most of its variables.",
	"AT_HWCAP":        "The processor's features, by which IFUNC resolvers may choose.",
	"AT_RANDOM":       "Sixteen random bytes, for the stack protector.",
	"AT_EXECFN":       "The path that was given to exec.",

	"r_version": "The loader keeps r_debug for debuggers. Version 2 has r_next.",
	"r_map":     "The first link_map: the program's, in the first namespace.",
	"r_brk":     "An empty function that the loader calls around each change, for a debugger to break at.",
	"r_state":   "Whether the chain is whole, or an object is being added or removed.",
	"r_ldbase":  "Where the loader itself is.",
	"r_next":    "The r_debug of the next namespace, which dlmopen made.",

	"link_map": "The loader's record of one object. They are chained in load order, and dlopen returns one as its handle.",
	"l_addr":   "The load bias: what is added to each address in the file.",
	"l_name":   "The path by which it was opened. glibc leaves the program's empty.",
	"l_ld":     "Its dynamic section.",
	"l_next":   "The object that was loaded next.",
	"l_prev":   "The object that was loaded before.",

	"dynamic":       "The dynamic section is all that the loader reads of an object, besides its program headers.",
	"DT_NEEDED":     "A library to load with it, as an offset in DT_STRTAB.",
	"DT_SONAME":     "The name by which others ask for it.",
	"DT_RPATH":      "Folders to search, before LD_LIBRARY_PATH, also for its libraries' needs.",
	"DT_RUNPATH":    "Folders to search, after LD_LIBRARY_PATH, for its own needs alone.",
	"DT_DEBUG":      "The loader writes the address of r_debug here.",
	"DT_PLTGOT":     "The GOT that the PLT jumps through.",
	"DT_JMPREL":     "The relocations of the PLT's slots, which may be left until the first call.",
	"DT_RELA":       "The relocations that are applied at load.",
	"DT_REL":        "The relocations that are applied at load.",
	"DT_SYMTAB":     "The symbols that it defines and needs.",
	"DT_STRTAB":     "Their names.",
	"DT_GNU_HASH":   "The table in which a name is looked up.",
	"DT_INIT_ARRAY": "Its initializers.",
	"DT_FINI_ARRAY": "Its finalizers.",

	"got":    "A PLT stub jumps to the address in this slot.",
	"GOT[0]": "Reserved. On x86 the linker puts the dynamic section's address here.",
	"GOT[1]": "PLT0 hands this to the resolver, so that it knows whose slot to fill. It is 0 in an object that is bound at load.",
	"GOT[2]": "The lazy resolver, to which PLT0 jumps. It is 0 in an object that is bound at load.",

	"thread pointer": "Each thread has its own. Static blocks lie at fixed offsets from it.",
	"dtv":            "The dynamic thread vector: this thread's block for each module, which __tls_get_addr reads.",
	"block":          "This thread's copy of the object's thread-local variables.",
}
