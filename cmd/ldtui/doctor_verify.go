package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"ldtui/cmd/ldtui/rerun"
	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/trace/verify"
)

// verifyFlags are those of doctor --verify.
type verifyFlags struct {
	enabled bool
	timeout time.Duration
}

func addVerifyFlags(cmd *cobra.Command) *verifyFlags {
	f := new(verifyFlags)
	cmd.Flags().BoolVar(&f.enabled, "verify", false, "run the program again under each finding's experiment")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 0, "with --verify, end each run after `DURATION`, such as 90s")
	return f
}

func (f *verifyFlags) check(s *source, args []string) error {
	switch {
	case !f.enabled && f.timeout != 0:
		return errors.New("--timeout bounds the runs of --verify; add that flag, or leave this one out")
	case f.timeout < 0:
		return errors.New("--timeout takes a time above zero, such as 90s")
	case f.enabled && (len(args) == 0 || len(s.program()) != len(args) || s.pid != ""):
		return errors.New("--verify has to run the program itself; use `ldtui doctor --verify -- PROGRAM`")
	}
	return nil
}

// verification runs one program again and again, with the same input.
type verification struct {
	start *startFlags
	argv  []string
	input *rerun.Input
}

// diagnose runs a program, and gives report its trace and its verified findings.
func (f *verifyFlags) diagnose(start startFlags, argv []string, report func(*trace.File, []explain.Finding) error) error {
	l, done, err := start.launch(argv, [3]*os.File{os.Stdin, os.Stderr, os.Stderr})
	if err != nil {
		return err
	}
	defer done()
	start.stdin = ""
	v := verification{&start, argv, rerun.NewInput(l.stdio[0])}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	verifier := verify.Verifier{
		Timeout:  f.timeout,
		Progress: func(line string) { remark("%s", line) },
		Rerun: func(experiment []string, timeout time.Duration) (*verify.Run, error) {
			return v.rerun(ctx, experiment, timeout)
		},
	}
	remark("%s", verifier.Plan())
	if v.input.IsTerminal() {
		remark("only the first run can read the terminal; if the program needs input, give it with --stdin FILE")
	}

	var file *trace.File
	first := new(verify.Run)
	err = v.run(ctx, l, first, verifier.FirstTimeout(), func(s tracee) (err error) {
		file, err = recordToSpool(s, first.Observe)
		return err
	})
	if err != nil {
		return err
	}
	defer file.Close()
	return conclude(report(file, verifier.Verify(ctx, first, explain.Diagnose(file))), opened{File: file, name: "the run's trace"})
}

// rerun keeps only the end of the program's output, and no trace.
func (v verification) rerun(ctx context.Context, experiment []string, timeout time.Duration) (*verify.Run, error) {
	flags, err := v.start.with(experiment)
	if err != nil {
		return nil, err
	}
	l, _, err := flags.launch(v.argv, [3]*os.File{})
	if err != nil {
		return nil, err
	}
	run := new(verify.Run)
	for i := range run.LastLine {
		tail, err := rerun.NewTail()
		if err != nil {
			return nil, err
		}
		defer func() { run.LastLine[i] = tail.Close() }()
		l.stdio[1+i] = tail.Writer
	}
	return run, v.run(ctx, l, run, timeout, func(s tracee) error { return s.Record(run.Observe) })
}

// run kills the program at its timeout, or when the user interrupts.
func (v verification) run(ctx context.Context, l launch, run *verify.Run, timeout time.Duration, follow func(tracee) error) (err error) {
	var done func()
	if l.stdio[0], done, err = v.input.Next(); err != nil {
		return err
	}
	defer done()
	l.keepSignals = true
	s, err := l.start()
	if err != nil {
		return withoutStatus(err)
	}
	defer s.Close()
	defer context.AfterFunc(ctx, s.Kill)()
	began, limit := time.Now(), time.AfterFunc(timeout, s.Kill)
	err = follow(s)
	run.Took, run.TimedOut = time.Since(began), !limit.Stop()
	return err
}
