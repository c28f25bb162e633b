package explain_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace/explain"
)

// Every healthy run is a control: made to end with status 1, it must draw no error or warning.
// .ci/calibrate sets LDTUI_CALIBRATE to the folder of its conda environments, and so runs them all.
func TestHealthyProgramsDrawNoAlarm(t *testing.T) {
	controls, err := os.ReadFile(elftest.Testdata("calibration", "controls.txt"))
	if err != nil {
		t.Fatal(err)
	}
	environments := os.Getenv("LDTUI_CALIBRATE")
	for line := range strings.Lines(string(controls)) {
		fields := strings.SplitN(strings.TrimSpace(line), " | ", 3)
		name, always := strings.CutPrefix(fields[0], "*")
		if strings.HasPrefix(line, "#") || len(fields) < 3 || !always && environments == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if environments == "" {
				elftest.Need(t, "getent", "curl", "clang", "ffmpeg", "python3", "/usr/lib/x86_64-linux-gnu/libomp.so.5")
			}
			c := elftest.Build(t, "calibration")
			c.Argv = []string{"sh", "-c", `fail() { LD_PRELOAD=$PWD/fail.so exec "$@"; }; ` + fields[2]}
			c.Env = []string{"HOME=" + c.Dir}
			if environment, ok := strings.CutPrefix(fields[1], "conda:"); ok {
				prefix := filepath.Join(environments, environment)
				c.Argv[2] = `PATH=$PREFIX/bin:$PATH; ` + c.Argv[2]
				c.Env = append(c.Env, "PREFIX="+prefix)
			}
			tr := rtldtest.Record(t, c)
			if status := rtldtest.Status(tr); status != 1 {
				t.Errorf("status %d", status)
			}
			findings := explain.Findings(tr)
			checkForm(t, tr, findings)
			requireHealthy(t, findings)
		})
	}
}
