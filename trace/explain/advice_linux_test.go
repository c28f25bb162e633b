package explain_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace/explain"
	"ldtui/trace/words"
)

func TestEveryFixWorksWhenFollowed(t *testing.T) {
	elftest.Need(t, "bash", "make", "patchelf", "python3")
	advice, err := os.ReadFile(elftest.Testdata("advice", "advice.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(advice), "\n") {
		fields := strings.SplitN(strings.TrimSpace(line), " | ", 3)
		if strings.HasPrefix(line, "#") || len(fields) < 3 {
			continue
		}
		t.Run(fmt.Sprint(fields[0], "-", i+1), func(t *testing.T) {
			t.Parallel()
			c := build(t, fields[0])
			fix := findingOf(t, c, explain.Findings(rtldtest.Record(t, c.Case))).Fix
			said := regexp.MustCompile(fields[1]).FindStringSubmatch(fix)
			if said == nil {
				t.Fatalf("%q is not in: %s", fields[1], fix)
			}
			script := strings.Join([]string{
				". " + words.Shell(elftest.Testdata("advice", "helpers.sh")),
				"argv=(" + words.Command(c.Argv...) + ") settings=(" + words.Command(c.Env...) + ")",
				fields[2],
				`exec env "${settings[@]}" "${argv[@]}" 2>complaints`,
			}, "\n")
			follow := exec.Command("bash", slices.Concat([]string{"-c", script, "advice"}, said[1:])...)
			follow.Dir, follow.Env = c.Dir, rtldtest.BaseEnv
			out, err := follow.CombinedOutput()
			complaints, _ := os.ReadFile(c.Path("complaints"))
			if err != nil || len(complaints) > 0 {
				t.Errorf("after following %q: %v\n%s%s", said[0], err, out, complaints)
			}
		})
	}
}
