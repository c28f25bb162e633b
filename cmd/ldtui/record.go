package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"ldtui/trace"
)

// statusRecordFailed is what env exits with when it fails itself.
const statusRecordFailed = 125

type recordFlags struct {
	start        *startFlags
	keep         *keepFlags
	output       string
	pid          string
	waitChildren bool
}

func newRecordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record [-o TRACE] [flags] {-- PROGRAM [ARG...] | -p PID}",
		Short: "Record a run to a trace file, without a screen",
		Long: `Run a program, with all that it starts, and write what the loader does to a trace.
The program keeps its input, output and exit status. The trace holds none of its
arguments or output, and of its environment only the loader's variables.

With -p, record a running process until it ends or you press Ctrl-C.

ldtui's own failures exit 125, or 126 if the program cannot be run, or 127 if it
is not found.`,
		Example: `  ldtui record -o bug.ldtrace -- ./app --port 80
  ldtui record -e LD_PRELOAD=./libshim.so --bind now -- curl --version
  ldtui record -p 4121`,
	}
	f := recordFlags{start: addStartFlags(cmd), keep: addKeepFlags(cmd)}
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write the trace to `FILE` (default: a new name)")
	cmd.Flags().StringVarP(&f.pid, "pid", "p", "", "record the running process `PID`")
	cmd.Flags().BoolVar(&f.waitChildren, "wait-children", false, "go on until the program's children have ended too")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return exitError{statusRecordFailed, cmd.Root().FlagErrorFunc()(cmd, err)}
	})
	cmd.RunE = func(_ *cobra.Command, argv []string) error {
		err := f.record(argv)
		if _, hasStatus := errors.AsType[exitError](err); err != nil && !hasStatus {
			return exitError{statusRecordFailed, err}
		}
		return err
	}
	return cmd
}

func (f *recordFlags) launch(argv []string) (l launch, done func(), err error) {
	l, done, err = f.start.launch(argv, [3]*os.File{os.Stdin, os.Stdout, os.Stderr})
	if err != nil {
		return l, nil, err
	}
	l.keepArgs, l.waitChildren = f.keep.args, f.waitChildren
	switch {
	case f.pid == "" && len(argv) == 0:
		err = errors.New("nothing to record; give a program, as in `ldtui record -- ls /`, or -p PID")
	case f.pid == "":
	case len(argv) > 0 || len(f.start.env) > 0 || f.start.bind != "" || f.start.stdin != "" || f.keep.output || len(l.overrides) > 0:
		err = errors.New("-p records a process as it is; leave out the program, -e, --bind, --stdin, --keep-output and any override")
	default:
		l.pid, err = parsePID(f.pid)
	}
	return l, done, err
}

func (f *recordFlags) record(argv []string) error {
	l, done, err := f.launch(argv)
	if err != nil {
		return err
	}
	defer done()
	deferGarbageCollection()
	var r recording
	l.idle = r.flush
	var output outputCopier
	if f.keep.output {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed output is the program's affair
		if err := output.intercept(&l.stdio); err != nil {
			return err
		}
	}
	// A process that is attached to must not get these, and ldtui must not die of
	// one while it has the threads stopped.
	leave := make(chan os.Signal, 1)
	if l.pid != 0 {
		signal.Notify(leave, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
		signal.Ignore(syscall.SIGTSTP) // a stopped ldtui would hold the process at its next dlopen
	}
	// The program is held before its first instruction, so it has done nothing if
	// the file is refused, and an earlier trace survives a mistyped program.
	s, err := l.start()
	if err != nil {
		return err
	}
	defer s.Close()
	file, err := f.create(argv)
	if err != nil {
		return err
	}
	r.writer = trace.NewWriter(file, s.Header())
	if l.pid != 0 {
		go func() {
			<-leave
			s.Leave()
		}()
		remark("recording process %d; press Ctrl-C to stop", l.pid)
	}
	output.start(s)
	started := l.pid != 0
	err = s.Record(func(e trace.Event) {
		if !started { // a program that runs untraced starts only just before its first event
			started = true
			dropInherited(f.keep.output)
		}
		r.add(e)
	})
	output.drain()
	if err == nil && f.keep.output {
		err = s.Record(r.add) // for the last of the output
	}
	_ = s.Close()
	defer output.wait()
	if err := errors.Join(r.writer.Close(), file.Close()); err != nil {
		return fmt.Errorf("the trace %s is incomplete: %w; free some space, or choose another file with -o", file.Name(), err)
	}
	if err != nil {
		return err
	}
	if err := s.StartError(); err != nil {
		r.remarks = append(r.remarks, err.Error())
	}
	remarkOnIdle(s.IdleOverrides())
	r.conclude(file.Name(), f.output == "")
	if l.pid != 0 {
		return nil
	}
	return exitError{status: r.status}
}

func (f *recordFlags) create(argv []string) (*os.File, error) {
	switch {
	case f.output != "":
		return trace.Create(f.output)
	case f.pid != "":
		return trace.CreateNew("pid-" + f.pid)
	}
	return trace.CreateNew(argv[0])
}

// deferGarbageCollection spares a short run the collections that would find little, and
// cost it an eighth of its time. A long one gets the usual bound on its memory.
func deferGarbageCollection() {
	usual := debug.SetGCPercent(800)
	time.AfterFunc(time.Second/2, func() { debug.SetGCPercent(usual) })
}
