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
		pid, err := parsePID(s.pid)
		if err = cmp.Or(err, s.refuseStartFlags()); err != nil {
			return err
		}
		return launch{pid: pid, snapshot: true}.read("the snapshot", answer)
	case len(argv) > 0 && len(argv) == len(args):
		// The program's output goes to standard error, which leaves standard output to the answer.
		l, done, err := s.start.launch(argv, [3]*os.File{os.Stdin, os.Stderr, os.Stderr})
		if err != nil {
			return err
		}
		defer done()
		return l.read("the run's trace", answer)
	case len(argv) > 0 || len(args) != 1:
		return fmt.Errorf("%s takes one trace, or a program after --; usage: %s", s.cmd.Name(), s.cmd.UseLine())
	}
	if err := s.refuseStartFlags(); err != nil {
		return err
	}
	return readFiles(args, func(files []*trace.File) error { return answer(files[0]) })
}

func (s *source) refuseStartFlags() (err error) {
	s.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			err = fmt.Errorf("--%s is for running a program; put -- before its name", flag.Name)
		}
	})
	return err
}

// read gives answer the trace of a whole run, and leaves no file.
func (l launch) read(name string, answer func(*trace.File) error) error {
	s, err := l.start()
	if err != nil {
		return withoutStatus(err) // the command has exit statuses of its own
	}
	f, err := recordToSpool(s, func(trace.Event) {})
	_ = s.Close() // the run is over
	if err != nil {
		return err
	}
	defer f.Close()
	return conclude(answer(f), opened{File: f, name: name})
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
	return trace.NewFile(spool)
}
