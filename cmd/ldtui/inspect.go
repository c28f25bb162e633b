package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"ldtui/elf/inspect"
)

func newInspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [--tree] [--check] [--root DIR] [--json] PATH...",
		Short: "Describe files without running them, and say whether they will load",
		Long: `Describe files without running them or their loader. A folder stands for the
programs and libraries in and below it.

For a program or library it shows the interpreter, soname, search path,
binding mode, RELRO, segments, PLT entries and exports. It predicts the
dependency tree and each import's provider under your LD_LIBRARY_PATH and
LD_PRELOAD, and the oldest system libraries that will do.

For an object (.o) it shows the sections, symbols and pending relocations,
and for an archive (.a) the members.

With --root, the paths, links, loader and cache are those of another root file
system, of any supported architecture. To try files of this machine there, name
them as ./PATH.

The exit status is 1 if --check finds something missing, and 2 if a file
cannot be read.`,
		Example: `  ldtui inspect /bin/ls
  ldtui inspect --tree ./app
  ldtui inspect --check dist/
  ldtui inspect --check --root /srv/debian-arm64 /usr/bin
  ldtui inspect --check --root /srv/centos7 ./dist
  ldtui inspect --json ./app | jq '.imports[] | select(.provider == null)'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("inspect needs a file or a folder; usage: %s", cmd.UseLine())
			}
			return nil
		},
	}
	job := inspection{missed: map[string]int{}}
	root := cmd.Flags().String("root", "", "take paths, the loader and its cache from the root file system in `DIR`")
	cmd.Flags().BoolVar(&job.tree, "tree", false, "print only the dependencies and the oldest versions needed")
	cmd.Flags().BoolVar(&job.check, "check", false, "fail if a library, a version or a program's symbol is missing")
	cmd.Flags().BoolVar(&job.asJSON, "json", false, "print one JSON object for each file, on a line of its own")
	cmd.Flags().BoolVarP(&job.demangle, "demangle", "C", false, "show C++ and Rust symbols as their source spells them")
	_ = cmd.MarkFlagDirname("root") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if cmd.Flags().Changed("root") && *root == "" {
			return errors.New("--root needs a folder, and was given an empty name")
		}
		options := inspect.Options{
			Environ: os.Environ(), Root: *root, Brief: job.tree || job.check, Check: job.check, Exhaustive: job.asJSON,
		}
		if job.inspector, err = inspect.New(options); err != nil {
			return fmt.Errorf("--root %w; give the folder that holds the other system's /lib and /usr", err)
		}
		return job.run(cmd.OutOrStdout(), args)
	}
	return cmd
}
