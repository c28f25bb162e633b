package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"ldtui/trace/words"
	"ldtui/views"
	"ldtui/views/lesson"
	"ldtui/views/lesson/handout"
	"ldtui/views/text"
	"ldtui/views/timeline"
)

// demoFlags say what to do with a lesson.
type demoFlags struct {
	export, html                               string
	list, check, record, recorded, noQuestions bool
}

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [--check | --record | --html FILE | --export DIR] [LESSON]",
		Short: "Take a guided lesson on dynamic linking",
		Long: `Take a guided lesson, or pick one from a list. Space moves to the next point and
backspace to the one before. Enter leaves the script to explore, and ? gives the
other keys.

LESSON is a name from --list, or a folder such as ./mine. To write your own,
--export one and edit its lesson.txt.

A lesson is built in a temporary folder and run live. That runs the shell
commands in its lesson.txt, so read a stranger's first. With --recorded it plays
a recording, which runs nothing. So does a lesson that cannot be built or traced
here, and it says why.`,
		Example: `  ldtui demo
  ldtui demo lazy-binding
  ldtui demo lazy-binding --html handout.html
  ldtui demo dlopen --export mine
  ldtui demo --check ./mine
  ldtui demo --record ./mine`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeLesson,
	}
	f, flags := new(demoFlags), cmd.Flags()
	flags.BoolVar(&f.list, "list", false, "print the lessons, one to a line")
	flags.StringVar(&f.export, "export", "", "write the lesson's sources, its script and a Makefile to `DIR`")
	flags.StringVar(&f.html, "html", "", "write the lesson as one web page to `FILE`")
	flags.BoolVar(&f.check, "check", false, "play the lesson unseen, and name the line of each mistake")
	flags.BoolVar(&f.record, "record", false, "write a recording into the lesson's folder")
	flags.BoolVar(&f.recorded, "recorded", false, "play the recording, and run no command")
	flags.BoolVar(&f.noQuestions, "no-questions", false, "leave out the questions")
	cmd.MarkFlagsMutuallyExclusive("list", "export", "html", "check", "record")
	cmd.MarkFlagsMutuallyExclusive("list", "export", "record", "recorded")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lessons, err := lesson.All()
		if err != nil {
			return err
		}
		chosen, err := chooseLesson(lessons, args)
		unseen := slices.IndexFunc(unseenFlags, flags.Changed)
		switch {
		case err != nil:
			return err
		case f.list:
			return listLessons(cmd.OutOrStdout(), lessons)
		case chosen != nil && !f.check && chosen.Mistakes() != nil:
			return chosen.Mistakes()
		case unseen < 0:
			return teach(lessons, chosen, f.options())
		case chosen == nil || flags.Lookup(unseenFlags[unseen]).Value.String() == "":
			return fmt.Errorf("--%s lacks a lesson or a name; see the examples in `ldtui demo --help`", unseenFlags[unseen])
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		done, err := f.useUnseen(ctx, chosen)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), text.Safe(done))
		}
		return err
	}
	return cmd
}

// unseenFlags are those that use a lesson without a screen.
var unseenFlags = []string{"export", "html", "check", "record"}

// useUnseen does what one of those flags asks, and says what it did.
func (f *demoFlags) useUnseen(ctx context.Context, l *lesson.Lesson) (string, error) {
	switch o := f.options(); {
	case f.check:
		if err := l.Check(ctx, o); err != nil {
			return "", exitError{1, err}
		}
		return "The lesson " + l.ID + " plays as it is written.", nil
	case f.record && o.NotLive != nil:
		return "", o.NotLive
	case f.record:
		folder, err := l.Record(ctx, o.Launch)
		return "Wrote " + folder + ". With it, the lesson plays where it cannot be built.", err
	case f.html != "":
		return writeHandout(ctx, l, f.html, o)
	}
	if err := l.Export(f.export); err != nil {
		return "", fmt.Errorf("cannot export the lesson: %w", err)
	}
	return fmt.Sprintf("Wrote %s to %s. There, `make run` builds and runs it, and `ldtui demo .` plays it.", l.ID, f.export), nil
}

func writeHandout(ctx context.Context, l *lesson.Lesson, name string, o lesson.Options) (string, error) {
	if info, err := os.Stat(name); err == nil && info.Size() > 0 {
		if old, _ := os.ReadFile(name); !bytes.HasPrefix(old, []byte(handout.Mark)) {
			return "", fmt.Errorf("%s exists and is no handout; choose another name, or remove it first", name)
		}
	}
	var page bytes.Buffer
	notLive, err := l.WriteHandout(ctx, &page, o)
	if err != nil {
		return "", err
	}
	done := "Wrote " + name
	if notLive != nil {
		why, _, _ := strings.Cut(notLive.Error(), "\n")
		done += " from the recording, because " + why
	}
	return done + ".", os.WriteFile(name, page.Bytes(), 0o666)
}

// chooseLesson gives the lesson that the arguments name, or nil if there are none.
func chooseLesson(lessons []*lesson.Lesson, args []string) (*lesson.Lesson, error) {
	if len(args) == 0 {
		return nil, nil
	}
	if i := slices.IndexFunc(lessons, func(l *lesson.Lesson) bool { return l.ID == args[0] }); i >= 0 {
		return lessons[i], nil
	}
	if _, err := os.Stat(args[0]); err != nil && !strings.Contains(args[0], "/") {
		return nil, fmt.Errorf("there is no lesson or folder called %s; `ldtui demo --list` names the lessons", words.Spelled(args[0]))
	}
	return lesson.Open(args[0])
}

func listLessons(out io.Writer, lessons []*lesson.Lesson) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, l := range lessons {
		fmt.Fprintf(table, "%s\t%s\n", l.ID, l.Title)
	}
	return table.Flush()
}

func completeLesson(_ *cobra.Command, args []string, begun string) (ids []string, _ cobra.ShellCompDirective) {
	if strings.ContainsAny(begun, "./~") {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	if lessons, err := lesson.All(); err == nil && len(args) == 0 {
		for _, l := range lessons {
			ids = append(ids, cobra.CompletionWithDesc(l.ID, l.Title))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func teach(lessons []*lesson.Lesson, first *lesson.Lesson, o lesson.Options) error {
	if views.NeedTerminal() != nil {
		return errors.New("a lesson needs a terminal; without one, try `ldtui demo --list` or `ldtui demo LESSON --html FILE`")
	}
	if first != nil && !slices.Contains(lessons, first) {
		lessons = append(lessons, first)
	}
	return lesson.Teach(lessons, first, o)
}

func (f *demoFlags) options() lesson.Options {
	o := lesson.Options{NoQuestions: f.noQuestions, Launch: func(dir string, argv, env []string, tty *os.File) (timeline.Process, error) {
		return launch{dir: dir, argv: argv, env: env, stdio: [3]*os.File{tty, tty, tty}, terminal: true}.startLive()
	}}
	if f.recorded {
		o.NotLive = errors.New("--recorded asked for one")
	} else if runtime.GOOS != "linux" {
		o.NotLive = errors.New("running a lesson live needs Linux")
	}
	return o
}
