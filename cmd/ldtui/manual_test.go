package main

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"ldtui/elf/elftest"
)

// The release takes its man pages from this test, which keeps the generator's
// dependencies, and their start-up time, out of the binary.
var manDir = flag.String("man-dir", "", "keep the man pages in this `folder`")

func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			all = append(all, allCommands(sub)...)
		}
	}
	return all
}

func TestManPages(t *testing.T) {
	dir, root := cmp.Or(*manDir, t.TempDir()), newRootCommand()
	root.DisableAutoGenTag = true
	for _, cmd := range allCommands(root) {
		// The generator reads Markdown, but help is plain text laid out by hand.
		cmd.Long = "```\n" + cmd.Long + "\n```"
	}
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "ldtui", Manual: "ldtui manual"}, dir); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range allCommands(root) {
		page, err := os.ReadFile(filepath.Join(dir, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1"))
		if err != nil || !strings.Contains(string(page), ".SH EXAMPLE") {
			t.Errorf("%s has no man page with examples: %v", cmd.CommandPath(), err)
		}
	}
}

func printedBy(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	if err := root.Execute(); err != nil {
		t.Fatalf("ldtui %v: %v", args, err)
	}
	return out.String()
}

func TestEveryHelpHasExamples(t *testing.T) {
	for _, cmd := range allCommands(newRootCommand()) {
		help := printedBy(t, append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
		_, examples, _ := strings.Cut(help, "Examples:")
		if cmd.Short == "" || cmd.Long == "" || !strings.Contains(examples, cmd.CommandPath()+" ") {
			t.Errorf("%s lacks a summary, a description or an example of itself:\n%s", cmd.CommandPath(), help)
		}
	}
}

func TestVersionFlagTellsTheBuild(t *testing.T) {
	if got := printedBy(t, "--version"); !strings.Contains(got, version()) {
		t.Errorf("--version printed %q, want %q", got, version())
	}
}

func TestCompletions(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			script := printedBy(t, "completion", shell)
			if !strings.Contains(script, cobra.ShellCompRequestCmd) {
				t.Errorf("the script never asks ldtui:\n%s", script)
			}
			elftest.Output(t, shell, "-n", "-c", script)
		})
	}
	if got := printedBy(t, cobra.ShellCompNoDescRequestCmd, "inspect", "--js"); !strings.HasPrefix(got, "--json\n") {
		t.Errorf("completing a flag gave %q", got)
	}
}
