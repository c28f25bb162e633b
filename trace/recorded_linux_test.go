package trace_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

func TestMapsAgreeWithTheKernel(t *testing.T) {
	c := elftest.Build(t, "compare")
	c.Argv = append(c.Argv, "maps")
	options := rtldtest.Options(t, c)
	tr := rtldtest.Run(t, options)
	output, err := os.ReadFile(options.Stdio[1].Name())
	if err != nil {
		t.Fatal(err)
	}

	const page = 4096
	describe := func(prot string, offset uint64) string { return fmt.Sprintf("%s at offset %#x", prot, offset) }
	kernel := map[uint64]string{}
	for line := range strings.Lines(string(output)) {
		var start, end, offset uint64
		var prot string
		if _, err := fmt.Sscanf(line, "%x-%x %s %x", &start, &end, &prot, &offset); err == nil && strings.Contains(line, "/") {
			for addr := start; addr < end; addr += page {
				kernel[addr] = describe(prot[:3], offset+addr-start)
			}
		}
	}
	if len(kernel) == 0 {
		t.Fatalf("no map in %q", output)
	}
	for _, m := range tr.At(tr.Len()).Maps() {
		for addr := m.Start; addr < m.End; addr += page {
			got := describe(m.Prot.String(), m.Offset+addr-m.Start)
			if m.Path != "" && m.By != trace.ByLdtui && got != kernel[addr] {
				t.Errorf("%#x of %s is %s, but the kernel says %q", addr, m.Path, got, kernel[addr])
			}
			delete(kernel, addr)
		}
	}
	if len(kernel) > 0 {
		t.Errorf("%d pages are missing from:\n%s", len(kernel), output)
	}
}
