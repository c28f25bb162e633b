package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"ldtui/elf"
	"ldtui/elf/inspect"
	"ldtui/views/text"
)

func newInspectCommand() *cobra.Command {
	var asJSON, demangle bool
	cmd := &cobra.Command{
		Use:   "inspect [--json] FILE",
		Short: "Describe a program, library, object or archive without running it",
		Long: `Describe a file without running it or its loader.

For a program or library it shows the interpreter, soname, search path,
binding mode, RELRO, segments, PLT entries and exports. It predicts the
dependency tree and each import's provider under your LD_LIBRARY_PATH and
LD_PRELOAD.

For an object (.o) it shows the sections, symbols and pending relocations,
and for an archive (.a) the members.`,
		Example: `  ldtui inspect /bin/ls
  ldtui inspect --demangle ./libplugin.so
  ldtui inspect main.o
  ldtui inspect --json ./app | jq '.imports[] | select(.provider == null)'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var err error
			fault := elf.Guard(func() { err = inspectFile(cmd.OutOrStdout(), args[0], asJSON, demangle) })
			return cmp.Or(fault, err)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVarP(&demangle, "demangle", "C", false, "show C++ and Rust symbols as their source spells them")
	return cmd
}

func inspectFile(w io.Writer, path string, asJSON, demangle bool) error {
	report, err := inspect.File(path, os.Environ())
	if err != nil {
		return fmt.Errorf("cannot inspect %s: %w; give the path of an ELF program, library, .o or .a",
			text.Safe(path), cmp.Or(errors.Unwrap(err), err))
	}
	if asJSON {
		return text.WriteInspectionJSON(w, report)
	}
	return text.WriteInspection(w, report, demangle)
}
