package trace

// Write is a change to a GOT slot, or to a relocated word that RELRO protects. ldtui reads
// the slots again at each live stop and at a crash, and then knows only that one has
// changed. Under a write breakpoint it sees the instruction, the loader's own too.
type Write struct {
	Object  ObjectID // whose slot it is
	Slot    uint64
	Symbol  string
	Version string
	Old     uint64
	Value   uint64
	Target  Location // what Value points to
	Relro   bool     // the loader had made the slot read-only

	// These are set only if the write was seen.
	By          Location // the instruction; if Instruction is empty, the one after it
	Instruction string
	Stack       Stack
}

// Seen reports whether ldtui stopped at the instruction that wrote the slot. Otherwise
// the write came at some time before the events that share this one's time.
func (w *Write) Seen() bool { return w.By.Addr != 0 }

func (w *Write) fields(v visitor) {
	number(v, "object", asObject, &w.Object)
	number(v, "slot", asAddress, &w.Slot)
	v.text("symbol", &w.Symbol)
	v.text("version", &w.Version)
	number(v, "old", asAddress, &w.Old)
	number(v, "value", asAddress, &w.Value)
	v.location("target", &w.Target)
	boolean(v, "relro", &w.Relro)
	v.location("by", &w.By)
	v.text("instruction", &w.Instruction)
	w.Stack.fields(v)
}
