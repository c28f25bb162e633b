package text_test

import (
	"io"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/elf/inspect"
	"ldtui/views/text"
)

func BenchmarkInspectLLVM(b *testing.B) {
	const path = "/usr/lib/x86_64-linux-gnu/libLLVM-14.so.1"
	elftest.Need(b, path)
	for name, write := range map[string]func(*inspect.Report) error{
		"text": func(r *inspect.Report) error { return text.WriteInspection(io.Discard, r, false) },
		"json": func(r *inspect.Report) error { return text.WriteInspectionJSON(io.Discard, r) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r, err := inspect.File(path, nil)
				if err == nil {
					err = write(r)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
