package elf

import (
	"bytes"
	"slices"
)

// SameBuild reports whether two files have one build ID or, without those, load the same bytes.
func (f *File) SameBuild(other *File) bool {
	if f.BuildID() != "" && other.BuildID() != "" {
		return f.BuildID() == other.BuildID()
	}
	return slices.EqualFunc(f.Segments, other.Segments, func(x, y Segment) bool {
		return bytes.Equal(f.Bytes(x.Addr, x.FileSize), other.Bytes(y.Addr, y.FileSize))
	})
}
