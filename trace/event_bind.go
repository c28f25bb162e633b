package trace

import (
	"strings"
	"time"
)

// Relocate says that the loader has relocated an object. Its eager [Bind]
// events follow with the same time: they are read in one batch.
type Relocate struct {
	Object   ObjectID
	Duration time.Duration
	Partial  bool // an error stopped it; only the slots it reached follow
	Found    bool // done before ldtui attached

	Lazy bool   // its PLT slots wait for their first call
	Why  string // what made it eager: "-z now", "LD_BIND_NOW", "RTLD_NOW", "--bind now", "musl"

	Scopes    []ObjectID // owners of the [Scope] lists that it looks in, in order
	Relative  int        // relocations that name no symbol
	StaticTLS bool       // its thread-local data took space in the static block

	PLT0     uint64 // the PLT's header
	Resolver uint64 // GOT[2], where PLT0 jumps
	Unbound  []Slot // its lazy slots, by address
}

func (d *Relocate) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	number(v, "duration", asDuration, &d.Duration)
	boolean(v, "partial", &d.Partial)
	boolean(v, "found", &d.Found)
	boolean(v, "lazy", &d.Lazy)
	v.text("why", &d.Why)
	list(v, "scopes", &d.Scopes, objectItem)
	number(v, "relative", asSigned, &d.Relative)
	boolean(v, "static_tls", &d.StaticTLS)
	number(v, "plt0", asAddress, &d.PLT0)
	number(v, "resolver", asAddress, &d.Resolver)
	list(v, "unbound", &d.Unbound, (*Slot).fields)
}

// Slot is a lazy GOT slot before its first call.
type Slot struct {
	Addr    uint64
	Symbol  string
	Version string
	Value   uint64 // the way into the resolver
	Stub    uint64 // the PLT entry that callers use
}

func (d *Slot) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	number(v, "value", asAddress, &d.Value)
	number(v, "stub", asAddress, &d.Stub)
}

// Bind is one relocation that names a symbol, when it is resolved.
type Bind struct {
	From    ObjectID
	To      ObjectID // zero for an unresolved weak symbol
	Symbol  string   // mangled, without a version
	Version string
	Type    string // without the machine's prefix: "JUMP_SLOT", "GLOB_DAT", "64", "COPY"
	Slot    uint64
	Old     uint64
	Value   uint64    // for COPY, the address copied from
	Stub    uint64    // the PLT entry that jumps through Slot; zero when there is none
	Caller  *Location // of a lazy binding
	Flags   BindFlags
	Size    uint32    // of the variable, for COPY
	Variant *Location // the code that an IFUNC chose
}

func (b *Bind) fields(v visitor) {
	number(v, "from", asObject, &b.From)
	number(v, "to", asObject, &b.To)
	v.text("symbol", &b.Symbol)
	v.text("version", &b.Version)
	v.text("type", &b.Type)
	number(v, "slot", asAddress, &b.Slot)
	number(v, "old", asAddress, &b.Old)
	number(v, "value", asAddress, &b.Value)
	number(v, "stub", asAddress, &b.Stub)
	optionalLocation(v, "caller", &b.Caller)
	number(v, "flags", asBindFlags, &b.Flags)
	number(v, "size", asUnsigned, &b.Size)
	optionalLocation(v, "variant", &b.Variant)
}

// Holding is what a binding leaves in its slot.
type Holding uint8

// What a slot can hold.
const (
	HoldsAddress       Holding = iota
	HoldsCopy                  // the variable itself
	HoldsTLSModule             // the provider's number among those with thread-local data
	HoldsTLSOffset             // an offset into the provider's thread-local block
	HoldsStaticTLS             // an offset from the thread pointer
	HoldsTLSDescriptor         // a function that finds the variable, and its argument
)

// Holds tells that from the relocation's type, as any of the machines spells it.
func (b *Bind) Holds() Holding {
	switch t := strings.TrimPrefix(b.Type, "TLS_"); {
	case t == "COPY":
		return HoldsCopy
	case strings.HasPrefix(t, "DTPMOD"):
		return HoldsTLSModule
	case strings.HasPrefix(t, "DTP"):
		return HoldsTLSOffset
	case strings.HasPrefix(t, "TP"):
		return HoldsStaticTLS
	case strings.HasSuffix(t, "DESC"):
		return HoldsTLSDescriptor
	}
	return HoldsAddress
}

// TLS reports whether the slot serves a thread-local variable.
func (h Holding) TLS() bool { return h >= HoldsTLSModule }

// TLSOffset gives the signed offset that a [HoldsTLSOffset] or [HoldsStaticTLS] slot stands for.
func (b *Bind) TLSOffset() int64 {
	switch {
	case strings.HasSuffix(b.Type, "64"):
		return int64(b.Value)
	case b.Type == "TLS_TPOFF32": // the code subtracts it
		return -int64(int32(b.Value))
	}
	return int64(int32(b.Value))
}

// BindFlags are the yes-or-no facts of a binding.
type BindFlags uint16

// The facts of a binding.
const (
	BindLazy      BindFlags = 1 << iota // made at the first call
	BindWeak                            // the reference is weak
	BindIfunc                           // a resolver in the provider chose Value
	BindUnique                          // the definition is GNU_UNIQUE, which pins its provider
	BindInferred                        // To comes from a look-up, not from Value
	BindFound                           // already bound when ldtui attached
	BindForeign                         // Value is not what the loader would have put there
	BindUnwritten                       // the resolver gave Value to the call but left the slot as it was, as under LD_BIND_NOT
)

// Clone gives a copy that shares no memory with the binding.
func (b Bind) Clone() *Bind {
	b.Symbol, b.Version = strings.Clone(b.Symbol), strings.Clone(b.Version)
	if b.Caller != nil {
		b.Caller = new(*b.Caller)
	}
	return &b
}

// Is reports whether the binding has any of the flags.
func (b *Bind) Is(flags BindFlags) bool { return b.Flags&flags != 0 }
