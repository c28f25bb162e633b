package rtld_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/trace/override"
)

// runUnder runs the overrides fixture with some arguments, under overrides that are spelled as flags.
func runUnder(t *testing.T, c elftest.Case, flags, args string) (tr *trace.Trace, output string) {
	t.Helper()
	c.Argv = slices.Concat(c.Argv, strings.Fields(args))
	o := rtldtest.Options(t, c)
	for flag := range slices.Chunk(strings.Fields(flags), 2) {
		parsed, err := override.Parse(override.Kind(flag[0][len("--"):]), flag[len(flag)-1])
		if err != nil {
			t.Fatal(err)
		}
		o.Overrides = append(o.Overrides, parsed)
	}
	tr = rtldtest.Run(t, o)
	printed, err := os.ReadFile(o.Stdio[1].Name())
	if err != nil {
		t.Fatal(err)
	}
	return tr, strings.TrimSpace(string(printed))
}

func TestOverrides(t *testing.T) {
	for _, s := range systems(t) {
		// Their paths mean other files inside those two.
		if s.confine == "mount" || s.confine == "chroot" {
			continue
		}
		quick := []string{"native", "by-ld.so", "musl", "musl-seccomp", "i386", "no-pie", "now", "seccomp"}
		if loaderFolder == "" && !slices.Contains(quick, s.name) {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			if s.needs != "" {
				elftest.Need(t, s.needs)
			}
			c := s.build(t, "systems/overrides")
			checkOverrides(t, c, s.traits(t, c))
		})
	}
}

func checkOverrides(t *testing.T, c elftest.Case, s traits) {
	for _, test := range []struct {
		flags, args, want string
		env               []string
		skip              bool
	}{
		{args: "word helpers ./extra.so:extra ./needy.so:needy", want: "first left,left extra failed"},

		{flags: "--use libword.so=second/libword.so", args: "word child word", want: "second second"},
		{flags: "--use libword.so=elsewhere/libother.so", args: "word file ./user.so:user", want: "elsewhere libpart.so elsewhere"},
		{flags: "--use absent.so=extra.so", args: "absent.so:extra /no/such/absent.so:extra", want: "extra extra"},
		{flags: "--use ./absent.so=extra.so", args: "./extra.so:extra ./absent.so:extra", want: "extra extra"},
		{flags: "--use liar.so=extra.so", env: []string{"LD_PRELOAD=./liar.so"}, args: "length", want: "6"},
		{flags: "--hide libword.so --use libword.so=second/libword.so", args: "word", want: "second"},

		{flags: "--hide first/libword.so", args: "word child word", want: "second second"},
		{flags: "--hide */first/libw* --hide extra.so", args: "word ./extra.so:extra", want: "second failed"},

		{flags: "--rebind libright.so:helper=libright.so", args: "helpers child helpers", want: "left,right left,right"},
		{flags: "--rebind help*=libright.so", args: "helpers", want: "right,right"},
		{
			flags: "--rebind libleft.so:helper=provider.so", args: "helpers ./provider.so:helper close helpers",
			want: "left,left provider provider,left",
		},
		{flags: "--rebind extra=extra.so", args: "./extra.so:extra ./needy.so:needy", want: "extra extra"},
		{flags: "--rebind app:strnlen=libc.so*", env: []string{"LD_PRELOAD=./liar.so"}, args: "length", want: "6"},

		{flags: "--dlopen extra.so=+GLOBAL", args: "./extra.so:extra ./needy.so:needy", want: "extra extra"},
		{flags: "--dlopen needy.so=+LAZY", args: "./needy.so:other", want: "other", skip: s.name == "now" || s.name == "no-plt"},
	} {
		if test.skip {
			continue
		}
		c.Env = test.env
		tr, got := runUnder(t, c, test.flags, test.args)
		if got != test.want || rtldtest.Status(tr) != 0 {
			t.Errorf("with %s, %s gives %q and status %d, want %q", test.flags, test.args, got, rtldtest.Status(tr), test.want)
		}
		if effects := rtldtest.All[*trace.Override](tr); (len(effects) == 0) != (test.flags == "") {
			t.Errorf("with %s the override events are %+v", test.flags, effects)
		}
		checkNoGap(t, tr)
	}
}

func TestNoASLRRepeatsAddresses(t *testing.T) {
	c := elftest.Build(t, "systems/overrides")
	tr, first := runUnder(t, c, "--no-aslr", "address child address")
	if _, second := runUnder(t, c, "--no-aslr", "address child address"); first != second || len(rtldtest.All[*trace.Override](tr)) != 1 {
		t.Errorf("the addresses are %s and then %s", first, second)
	}
	if _, later := runUnder(t, c, "", "address child address"); later == first {
		t.Error("a later run is not randomized either")
	}
}

func TestTheTraceOfAnOverriddenRunIsTrue(t *testing.T) {
	c := elftest.Build(t, "systems/overrides")
	flags := "--use libword.so=elsewhere/libother.so --rebind libright.so:helper=libright.so --hide extra.so --dlopen user.so=+NODELETE"
	tr, _ := runUnder(t, c, flags, "word helpers ./extra.so:extra ./user.so:user close")
	var got []string
	for _, e := range tr.Events() {
		switch d := e.Data.(type) {
		case *trace.Search:
			if d.Result == trace.ResultFound && strings.Contains(d.Path, "elsewhere") || d.Name == "./extra.so" {
				got = append(got, strings.Join([]string{d.Name, d.Path, string(d.Rule), string(d.Result)}, " "))
			}
		case *trace.Bind:
			if d.Symbol == "helper" && tr.Path(d.From) == c.Path("first/libright.so") {
				got = append(got, "helper in "+tr.Path(d.To))
			}
		case *trace.Dlclose:
			if !d.Unloaded {
				got = append(got, "kept "+d.Name)
			}
		}
	}
	want := []string{
		"libword.so " + c.Path("elsewhere/libother.so") + " --use found",
		"libpart.so " + c.Path("elsewhere/libpart.so") + " RUNPATH found",
		"helper in " + c.Path("first/libright.so"),
		"./extra.so " + c.Path("extra.so") + " path missing",
		"kept " + c.Path("user.so"),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestARebindIsNotTakenForTheProgramsWrite(t *testing.T) {
	c := elftest.Build(t, "systems/overrides")
	tr, _ := runUnder(t, c, "--rebind helper=provider.so", "helpers ./provider.so:helper helpers ./extra.so:absent")
	if writes := rtldtest.All[*trace.Write](tr); len(writes) > 0 || len(rtldtest.All[*trace.Crash](tr)) != 1 {
		t.Errorf("at the crash the writes are %+v", writes)
	}
}

func TestHidingFilesIsLikeRemovingThem(t *testing.T) {
	c := elftest.Build(t, "systems/overrides")
	const args = "word helpers ./extra.so:extra ./user.so:user"
	files := []string{"first/libword.so", "second/libword.so", "first/libleft.so", "extra.so", "user.so"}
	for subset := range 1 << len(files) {
		var flags string
		var gone []string
		for i, file := range files {
			if subset>>i&1 != 0 {
				flags, gone = flags+" --hide ./"+file, append(gone, c.Path(file))
			}
		}
		_, got := runUnder(t, c, flags, args)

		rename := func(from, to string) {
			for _, file := range gone {
				if err := os.Rename(file+from, file+to); err != nil {
					t.Fatal(err)
				}
			}
		}
		rename("", ".gone")
		untraced := c.Command()
		untraced.Args, untraced.Env = append(untraced.Args, strings.Fields(args)...), rtldtest.BaseEnv
		want, _ := untraced.CombinedOutput() // it often fails, and says why
		rename(".gone", "")
		if got != strings.TrimSpace(string(want)) {
			t.Errorf("with%s it prints %q, and without those files %q", flags, got, want)
		}
	}
}
