// Package cli is the agent command. Import it to build the whole program with
// tools of your own:
//
//	func main() { os.Exit(cli.Main(myTool)) }
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/tools"
)

const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitBrokenPipe  = 141 // what a shell reports for any program whose reader has left
)

// errReported is a failure whose message has been printed already.
var errReported = errors.New("failed")

// Main runs the command line of this process, with the given tools beside the
// built-in ones, and returns the exit code. A tool replaces a built-in one of
// the same name.
func Main(own ...tools.Tool) int {
	stoppers := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // listening would undo nohup
		stoppers = append(stoppers, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stoppers...)
	defer func() { go stop() }() // it waits on another thread for each signal, and an exit need not
	// Only another Ctrl-C cuts the clean-up short: a terminal that closes can hang up twice.
	defer context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })()
	// A closed stdout must be an error, not death, so that child processes are stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	postponeGC()

	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv, own: own}
	return a.run(ctx, os.Args[1:])
}

func (a *app) run(ctx context.Context, args []string) int {
	defer a.close()
	a.args = args
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root, checkDashes(root, args)
	if err == nil {
		cmd, err = root.ExecuteContextC(ctx)
	}
	_, misconfigured := errors.AsType[config.Error](err)
	switch {
	case err == nil:
		return exitOK
	case ctx.Err() != nil || errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, errStdoutClosed):
		return exitBrokenPipe
	case errors.Is(err, errReported):
		return exitFailure
	case !a.started: // cobra refused the command line
		a.notify("%s\nSee '%s --help'.", explain(cmd, err), cmd.CommandPath())
		return exitUsage
	}
	a.notify("%v", err)
	if misconfigured {
		return exitUsage
	}
	return exitFailure
}

// usageError is a mistake on the command line. It exits as one in the config does.
func usageError(format string, args ...any) error { return config.Errorf(format, args...) }

var errStdoutClosed = errors.New("standard output was closed")

// print writes s, which must be safe for a terminal, to standard output.
func (a *app) print(s string) error {
	_, err := io.WriteString(a.stdout, s)
	if errors.Is(err, syscall.EPIPE) {
		return errStdoutClosed
	}
	return err
}
