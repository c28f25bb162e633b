package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"ldtui/views"
	"ldtui/views/lesson"
)

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [--list] [LESSON]",
		Short: "Take a guided lesson on dynamic linking",
		Long: `Take a guided lesson, or pick one from a list. Space moves to the next point and
backspace to the one before. Enter, or any key of the debugger, leaves the
script to explore; space resumes it.

A lesson is built in a temporary folder and run live. Without a C compiler, or
where ptrace is not available, it plays a recording and says so.`,
		Example: `  ldtui demo
  ldtui demo lazy-binding
  ldtui demo --list
  ldtui demo dlopen --export homework`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeLesson,
	}
	list := cmd.Flags().Bool("list", false, "print the lessons, one to a line")
	export := cmd.Flags().String("export", "", "write the lesson's sources and a Makefile to `DIR`")
	recorded := cmd.Flags().Bool("recorded", false, "play the recording, even where the lesson could run live")
	cmd.MarkFlagsMutuallyExclusive("list", "export", "recorded")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lessons, err := lesson.All()
		if err != nil {
			return err
		}
		chosen, err := chooseLesson(lessons, args)
		switch {
		case err != nil:
			return err
		case *list:
			return listLessons(cmd.OutOrStdout(), lessons)
		case !cmd.Flags().Changed("export"):
			return teach(lessons, chosen, *recorded)
		case chosen == nil || *export == "":
			return errors.New("--export needs a lesson and a folder, as in `ldtui demo dlopen --export homework`")
		}
		if err := chosen.Export(*export); err != nil {
			return fmt.Errorf("cannot export the lesson: %w", err)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s. There, `make run` builds and runs it.\n", chosen.ID, *export)
		return err
	}
	return cmd
}

// chooseLesson gives the lesson that the arguments name, or nil if there are none.
func chooseLesson(lessons []*lesson.Lesson, args []string) (*lesson.Lesson, error) {
	if len(args) == 0 {
		return nil, nil
	}
	i := slices.IndexFunc(lessons, func(l *lesson.Lesson) bool { return l.ID == args[0] })
	if i < 0 {
		return nil, fmt.Errorf("there is no lesson called %q; `ldtui demo --list` names them", args[0])
	}
	return lessons[i], nil
}

func listLessons(out io.Writer, lessons []*lesson.Lesson) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, l := range lessons {
		fmt.Fprintf(table, "%s\t%s\n", l.ID, l.Title)
	}
	return table.Flush()
}

func completeLesson(_ *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	if lessons, err := lesson.All(); err == nil && len(args) == 0 {
		for _, l := range lessons {
			ids = append(ids, cobra.CompletionWithDesc(l.ID, l.Title))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func teach(lessons []*lesson.Lesson, first *lesson.Lesson, recorded bool) error {
	if views.NeedTerminal() != nil {
		return errors.New("a lesson needs a terminal; without one, try `ldtui demo --list` or `ldtui demo LESSON --export DIR`")
	}
	o := lesson.Options{Launch: func(dir string, argv, env []string, tty *os.File) (views.Process, error) {
		return launch{dir: dir, argv: argv, env: env, stdio: [3]*os.File{tty, tty, tty}, terminal: true}.startLive()
	}}
	if recorded {
		o.NotLive = errors.New("--recorded asked for one")
	} else if runtime.GOOS != "linux" {
		o.NotLive = errors.New("running a lesson live needs Linux")
	}
	return lesson.Teach(lessons, first, o)
}
