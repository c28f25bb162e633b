package rtld_test

import (
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

func TestTheLoadersArgv0OptionIsAnArgumentToo(t *testing.T) {
	c := elftest.Build(t, "capture/titled")
	c.Argv = []string{programOf(t, c).Interpreter(), "--argv0", "app --password=secret", "./app"}
	for keep, name := range map[bool]string{false: c.Path("app"), true: c.Argv[2]} {
		o := rtldtest.Options(t, c)
		o.KeepArgs = keep
		var texts []string
		for _, e := range rtldtest.Run(t, o).Events() {
			switch d := e.Data.(type) {
			case *trace.Message:
				texts = append(texts, d.Text)
			case *trace.Dlerror:
				texts = append(texts, d.Message)
			default:
				texts = append(texts, trace.ErrorText(d))
			}
		}
		if all := strings.Join(texts, ""); !strings.Contains(all, name+": undefined symbol") || strings.Contains(all, "secret") != keep {
			t.Errorf("with KeepArgs %v the errors are %q", keep, all)
		}
	}
}
