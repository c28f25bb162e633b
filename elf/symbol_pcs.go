package elf

// VariantPCS reports whether an arm64 function keeps registers that the lazy
// resolver does not, as one with vector arguments must. Its slot is never lazy.
func (s Symbol) VariantPCS() bool { return s.other&0x80 != 0 }
