package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestARefusedProgramIsNotKeptMapped(t *testing.T) {
	data, err := os.ReadFile("/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "refused")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	kind, refusal := kindOf(path), explainExec("refused", path, unix.EACCES)
	if kind != "" || refusal.Status != statusCannotRun {
		t.Errorf("it is taken for %q, with status %d", kind, refusal.Status)
	}
	if maps, _ := os.ReadFile("/proc/self/maps"); strings.Contains(string(maps), path) {
		t.Errorf("it is still mapped:\n%s", maps)
	}
}
