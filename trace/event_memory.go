package trace

// Prot is a set of page permissions, with the kernel's values.
type Prot uint8

// The page permissions.
const (
	ProtRead Prot = 1 << iota
	ProtWrite
	ProtExec
)

// String gives the permissions as /proc does, such as "r-x".
func (p Prot) String() string {
	return [...]string{"---", "r--", "-w-", "rw-", "--x", "r-x", "-wx", "rwx"}[p&7]
}

// Mapper is who made a mapping.
type Mapper string

// The makers of mappings.
const (
	ByLoader Mapper = "loader"
	ByKernel Mapper = "kernel" // at exec
	ByLdtui  Mapper = "ldtui"  // probe code and the shared ring
	ByFound  Mapper = "found"  // already there when ldtui attached
)

// Mmap is a new mapping, which replaces whatever it overlaps. Size and Offset
// are as passed to the kernel, so Size need not be whole pages.
type Mmap struct {
	Addr, Size uint64
	Prot       Prot
	Flags      uint32 // MAP_*
	Path       string // empty when anonymous
	Offset     uint64
	Label      string // such as "[stack]"
	Object     ObjectID
	Segment    int // counts the object's segments from 1; 0 for none
	By         Mapper
	Errno      string // set when the call failed and mapped nothing
}

func (d *Mmap) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "prot", asProt, &d.Prot)
	number(v, "flags", asMapFlags, &d.Flags)
	v.text("path", &d.Path)
	number(v, "offset", asUnsigned, &d.Offset)
	v.text("label", &d.Label)
	number(v, "object", asObject, &d.Object)
	number(v, "segment", asSigned, &d.Segment)
	v.text("by", (*string)(&d.By))
	v.text("errno", &d.Errno)
}

// Mprotect is a change of permissions by the loader.
type Mprotect struct {
	Addr, Size uint64
	Prot       Prot
	Object     ObjectID
	Segment    int
	Relro      bool // it locks the object's relocated data
	Errno      string
}

func (d *Mprotect) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "prot", asProt, &d.Prot)
	number(v, "object", asObject, &d.Object)
	number(v, "segment", asSigned, &d.Segment)
	boolean(v, "relro", &d.Relro)
	v.text("errno", &d.Errno)
}

// Munmap is a removal of mappings by the loader.
type Munmap struct {
	Addr, Size uint64
	Object     ObjectID
}

func (d *Munmap) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "object", asObject, &d.Object)
}

// Pages is the kernel's count of each object's resident memory. Reading it is
// slow, so only a live run has it: at main, and when a dlopen returns.
type Pages struct {
	Ranges []PageRange
}

func (d *Pages) fields(v visitor) {
	list(v, "ranges", &d.Ranges, (*PageRange).fields)
}

// PageRange is the resident part of one mapping, in bytes.
type PageRange struct {
	Addr, Size uint64
	Object     ObjectID
	Shared     uint64 // also mapped by another process
	Clean      uint64 // from the file, mapped by this process alone
	Private    uint64 // written, so this process has its own copy
}

func (d *PageRange) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "size", asUnsigned, &d.Size)
	number(v, "object", asObject, &d.Object)
	number(v, "shared", asUnsigned, &d.Shared)
	number(v, "clean", asUnsigned, &d.Clean)
	number(v, "private", asUnsigned, &d.Private)
}
