package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/trace/libs"
	"ldtui/trace/words"
	"ldtui/views/text"
)

func newLibsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "libs [--json | --paths] [--only-under DIR]... " + traceOrProgram,
		Short: "List the libraries that a run really loaded",
		Long: `List every library of a run, with those that dlopen and child processes loaded:
its real path, who asked for it, and the rule that found it, which is inferred.

The list ends with the oldest glibc, libstdc++ and other versioned system
libraries that the run's own files can live with, and what forces each.

With --only-under, only the libraries from elsewhere are listed, and the exit
status is 1 if there are any. The system's libraries count too, even libc and
the loader: to allow them, add --only-under /usr/lib, or whatever the error names.`,
		Example: `  ldtui libs -- ./app
  ldtui libs --paths run.ldtrace | xargs -d '\n' cp -t bundle
  ldtui libs --only-under app --only-under /usr/lib -- app/bin/app`,
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object")
	asPaths := cmd.Flags().Bool("paths", false, "print one real path to a line")
	allowed := cmd.Flags().StringArray("only-under", nil, "fail unless every library is under `DIR` (repeatable)")
	_ = cmd.MarkFlagDirname("only-under") // the flag exists
	source := addSource(cmd).orProcess()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *asJSON && *asPaths {
			return errors.New("--json and --paths are two forms of the answer; give only one of them")
		}
		folders, err := realFolders(*allowed)
		if err != nil {
			return err
		}
		return source.read(args, func(f *trace.File) (err error) {
			var inventory libs.Inventory
			for s := range f.Programs(trace.SkipRepeats) {
				inventory.Add(s)
			}
			if !inventory.Started {
				return errors.New("the program never started, so its libraries are unknown; `ldtui doctor` says why")
			}
			listed := inventory.Outside(folders)
			switch out := cmd.OutOrStdout(); {
			case *asJSON:
				err = text.WriteJSON(out, inventory.Answer(folders))
			case *asPaths:
				err = writePaths(out, listed)
			case len(folders) > 0:
				_, err = io.WriteString(out, text.Libraries(listed))
			default:
				_, err = fmt.Fprintf(out, "%s%s.\n\n%s",
					text.Libraries(listed), words.Count(len(listed), "library"), text.OldestVersions(inventory.Oldest()))
			}
			if unseen := inventory.Unseen.Names; len(unseen) > 0 {
				remark("the list may be short: %s", text.Safe(words.List(unseen)))
			}
			if err == nil && len(folders) > 0 && len(listed) > 0 {
				return exitError{1, cameFromOutside(listed, *allowed)}
			}
			return err
		})
	}
	return cmd
}

func cameFromOutside(listed []*libs.Library, allowed []string) error {
	var flags []string
	for _, folder := range libs.SystemFolders(listed) {
		flags = append(flags, "--only-under "+folder)
	}
	remedy := ""
	if flags != nil {
		remedy = "; to allow the system's, add " + strings.Join(flags, " ")
	}
	return fmt.Errorf("%s came from outside %s%s", words.Count(len(listed), "library"), words.List(allowed), remedy)
}

// realFolders gives each folder's absolute name, and where its links lead if it is on this machine.
func realFolders(folders []string) (resolved []string, err error) {
	for _, folder := range folders {
		if folder == "" {
			return nil, errors.New("--only-under needs a folder, and was given an empty name")
		}
		// A trace may be from a machine where it is no link, as /lib is not on Alpine.
		if filepath.IsAbs(folder) && !strings.Contains(folder, "..") {
			resolved = append(resolved, filepath.Clean(folder))
		}
		// Links go first: in link/.. the dots lead back from the link's target.
		if target, err := filepath.EvalSymlinks(folder); err == nil {
			folder = target
		}
		if !filepath.IsAbs(folder) {
			here, err := syscall.Getwd() // unlike os.Getwd, it has no links
			if err != nil {
				return nil, fmt.Errorf("--only-under %s is relative, and the current folder is unknown: %w", text.Safe(folder), err)
			}
			folder = filepath.Join(here, folder)
		}
		resolved = append(resolved, filepath.Clean(folder))
	}
	return resolved, nil
}

// writePaths keeps a path's bytes for the command that reads it, unless they could act on a terminal or split the line.
func writePaths(out io.Writer, list []*libs.Library) error {
	var lines strings.Builder
	for _, l := range list {
		switch {
		case strings.HasPrefix(l.Path, "/memfd:"):
			remark("left out %s, which was never a file", text.Safe(l.Path))
		case strings.ContainsFunc(l.Path, unicode.IsControl) || terminalWidth(out) > 0:
			lines.WriteString(text.Safe(l.Path) + "\n")
		default:
			lines.WriteString(l.Path + "\n")
		}
	}
	_, err := io.WriteString(out, lines.String())
	return err
}
