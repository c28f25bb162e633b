package explain

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ldtui/elf/elftest"
)

func TestShellWordsSurviveAShell(t *testing.T) {
	elftest.Need(t, "bash")
	piece := rapid.SampledFrom([]string{"a", " ", "'", `"`, `\`, "$HOME", "`", "*", "~", ";", "\n", "\r", "\x1b", "\xff", "é", "7"})
	rapid.Check(t, func(t *rapid.T) {
		word := strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "pieces"), "")
		out, err := exec.Command("bash", "-c", "printf '<%s>' "+shell(word)).Output()
		if err != nil || string(out) != "<"+word+">" {
			t.Fatalf("%s came back as %q, %v", shell(word), out, err)
		}
	})
}
