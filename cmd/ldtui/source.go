package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ldtui/trace"
)

// traceOrProgram ends the usage line of a command that has a [source].
const traceOrProgram = "{TRACE | -- PROGRAM [ARG...]}"

// source is where a command's one trace comes from: a file, or a run of the program after --.
type source struct {
	cmd   *cobra.Command
	start *startFlags
	flags *pflag.FlagSet // those of start
	pid   string
}

func addSource(cmd *cobra.Command) *source {
	var starter cobra.Command
	s := &source{cmd: cmd, start: addStartFlags(&starter), flags: starter.Flags()}
	cmd.Flags().AddFlagSet(s.flags)
	return s
}

// orProcess lets -p stand in for the trace.
func (s *source) orProcess() *source {
	s.cmd.Flags().StringVarP(&s.pid, "pid", "p", "", "in place of a trace, take a snapshot of the running process `PID`")
	return s
}

// program gives the command line after --, or nil.
func (s *source) program() []string {
	if dash := s.cmd.ArgsLenAtDash(); dash >= 0 {
		return s.cmd.Flags().Args()[dash:]
	}
	return nil
}

// read gives answer the trace that args name. They are the last of the command's arguments.
func (s *source) read(args []string, answer func(*trace.File) error) error {
	argv := s.program()
	switch {
	case s.pid != "" && len(args) > 0:
		return errors.New("-p stands in place of a trace or a program; give only one of them")
	case s.pid != "":
		return s.readSnapshot(answer)
	case len(argv) > 0 && len(argv) == len(args):
		f, err := recordPrivately(s.start, argv)
		if err != nil {
			return err
		}
		defer f.Close()
		return conclude(answer(f), opened{File: f, name: "the run's trace"})
	case len(argv) > 0 || len(args) != 1:
		return fmt.Errorf("%s takes one trace, or a program after --; usage: %s", s.cmd.Name(), s.cmd.UseLine())
	}
	if err := s.refuseStartFlags(); err != nil {
		return err
	}
	return readFiles(args, func(files []*trace.File) error { return answer(files[0]) })
}

func (s *source) readSnapshot(answer func(*trace.File) error) error {
	pid, err := parsePID(s.pid)
	if err = cmp.Or(err, s.refuseStartFlags()); err != nil {
		return err
	}
	f, err := launch{pid: pid, snapshot: true}.recordPrivately()
	if err != nil {
		return err
	}
	defer f.Close()
	return conclude(answer(f), opened{File: f, name: "the snapshot"})
}

func (s *source) refuseStartFlags() (err error) {
	s.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			err = fmt.Errorf("--%s is for running a program; put -- before its name", flag.Name)
		}
	})
	return err
}

// recordPrivately runs a program to its end, and leaves no file. The program's output goes
// to standard error, which leaves standard output to the answer.
func recordPrivately(flags *startFlags, argv []string) (*trace.File, error) {
	l, done, err := flags.launch(argv, [3]*os.File{os.Stdin, os.Stderr, os.Stderr})
	if err != nil {
		return nil, err
	}
	defer done()
	return l.recordPrivately()
}

func (l launch) recordPrivately() (*trace.File, error) {
	s, err := l.startPrivately()
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return recordToSpool(s, func(trace.Event) {})
}

// startPrivately is for a command whose exit status is its own, and not the program's.
func (l launch) startPrivately() (tracee, error) {
	s, err := l.start()
	if exit, ok := errors.AsType[exitError](err); ok {
		return nil, exit.err
	}
	return s, err
}

// recordToSpool also shows each event to observe.
func recordToSpool(s tracee, observe func(trace.Event)) (*trace.File, error) {
	spool := new(trace.Spool)
	w := trace.NewWriter(spool, s.Header())
	err := s.Record(func(e trace.Event) {
		_ = w.Write(e) // Close tells of a failure
		observe(e)
	})
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	if err := s.StartError(); err != nil {
		remark("%v", err)
	}
	remarkOnIdle(s.IdleOverrides())
	return trace.NewFile(spool, nil)
}
