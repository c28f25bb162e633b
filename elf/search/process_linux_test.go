package search_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"ldtui/elf/elftest"
	"ldtui/elf/search"
)

// The kernel's own answer is AT_SECURE, which the program gives as its status.
func TestGainsPrivilegeAgreesWithTheKernel(t *testing.T) {
	const variable = "LDTUI_TEST_PROGRAMS"
	if programs := os.Getenv(variable); programs != "" {
		for _, program := range filepath.SplitList(programs) {
			secure := exec.Command(program).Run() != nil
			fmt.Printf("%s: predicted %t, secure %t\n", filepath.Base(program), search.GainsPrivilege(program), secure)
		}
		return
	}
	elftest.Need(t, "cc")
	if os.Getuid() != 0 {
		t.Skip("only root can give capabilities to a file")
	}
	dir := t.TempDir()
	self, _ := os.Executable()
	elftest.Output(t, "sh", "-c", `cd "$0" && chmod 755 . .. && cp "$1" test &&
		echo 'unsigned long getauxval(unsigned long); int main(void) { return getauxval(23); }' | cc -xc -o plain - &&
		cp plain capable && install -m 4755 plain setuid && install -m 2755 plain setgid`, dir, self)
	const netRaw = "\x01\x00\x00\x02" + "\x00\x20\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" // cap_net_raw=ep
	if err := unix.Setxattr(dir+"/capable", "security.capability", []byte(netRaw), 0); err != nil {
		t.Skipf("this file system takes no capabilities: %v", err)
	}
	for _, user := range []uint32{0, 65534} {
		cmd := exec.Command(dir+"/test", "-test.run", t.Name())
		cmd.Dir, cmd.Env = dir, []string{variable + "=./plain:./capable:./setuid:./setgid"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
		raw, err := cmd.CombinedOutput()
		output := string(raw)
		if agreed := strings.Count(output, "true, secure true") + strings.Count(output, "false, secure false"); err != nil || agreed != 4 {
			t.Errorf("as user %d: %v\n%s", user, err, output)
		}
	}
}
