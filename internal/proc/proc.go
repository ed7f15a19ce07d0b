// Package proc is the one way to start a child process. A child gets a minimal
// environment, and neither it nor what it starts outlives its use or the agent.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/text"
)

// grace is how long a child has to end after it is asked to.
const grace = 500 * time.Millisecond

// maxDropped is how much Output drops before it takes the child for a runaway.
const maxDropped = 256 << 20

// Command says what to run. No shell is involved.
type Command struct {
	Args    []string          // the program and its arguments
	Dir     string            // the working folder, and the base of a program such as ./run
	Env     map[string]string // added to the minimal environment
	Secrets []string          // masked in Process.Stderr and in errors
	Log     io.Writer         // if set, gets all of stderr as it comes, unmasked
}

// Process is a running child. Its methods may be called from any goroutine.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.ReadCloser // ends once the child has exited and its output is read

	cmd    *exec.Cmd
	family *family
	stderr tail
	stop   sync.Once
	done   chan struct{}
	err    error
}

// Start runs c until it exits, Stop is called or ctx ends. In each case every
// process that it started is ended too. The caller must call Stop.
func Start(ctx context.Context, c Command) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	path, err := c.LookPath()
	if err != nil {
		return nil, err
	}
	// The pipes are ours because exec's would make Wait wait for grandchildren.
	inR, inW, inErr := os.Pipe()
	outR, outW, outErr := os.Pipe()
	errR, errW, errErr := os.Pipe()
	defer closeAll(inR, outW, errW)

	p := &Process{Stdin: inW, stderr: tail{secrets: c.Secrets, log: c.Log}, done: make(chan struct{})}
	p.cmd = &exec.Cmd{Path: path, Args: c.Args, Dir: c.Dir, Env: environ(c.Env), Stdin: inR, Stdout: outW, Stderr: errW}
	if err = errors.Join(inErr, outErr, errErr); err == nil {
		p.family, err = startFamily(p.cmd)
	}
	if err != nil {
		closeAll(inW, outR, errR)
		return nil, fmt.Errorf("starting %s: %w", c.Args[0], err)
	}
	stdout := &output{file: outR}
	p.Stdout = stdout
	go p.supervise(ctx, stdout, &output{file: errR})
	return p, nil
}

func (p *Process) supervise(ctx context.Context, stdout, stderr *output) {
	defer close(p.done)
	defer context.AfterFunc(ctx, p.Stop)()
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(&p.stderr, stderr) })

	err := p.cmd.Wait()
	p.family.kill()
	stdout.finish()
	giveUp := time.AfterFunc(grace, func() { stderr.Close() })
	copying.Wait()
	giveUp.Stop()
	closeAll(p.Stdin, stderr)

	if last := p.Stderr(); err != nil && last != "" {
		err = fmt.Errorf("%w: %s", err, last)
	}
	p.err = err
}

// Pid returns the child's process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed once the child and all that it started have ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done. The error of a child that failed wraps an
// *exec.ExitError and quotes the end of its stderr.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stderr returns the end of what the child has written to stderr, safe to print.
func (p *Process) Stderr() string { return p.stderr.String() }

// Stop closes the child's input and asks it to end, kills it if it does not,
// and waits for Done. It then closes Stdout. Further calls do nothing more.
func (p *Process) Stop() {
	p.stop.Do(func() {
		p.Stdin.Close()
		p.family.terminate()
		defer time.AfterFunc(grace, p.family.kill).Stop()
		<-p.done
		p.Stdout.Close()
	})
}

// Output runs c with the given input and returns the first limit bytes of its
// stdout. The rest is read and dropped, so that the child can finish its work.
func Output(ctx context.Context, c Command, input []byte, limit int64) (out []byte, dropped int64, err error) {
	p, err := Start(ctx, c)
	if err != nil {
		return nil, 0, err
	}
	defer p.Stop()
	go func() {
		_, _ = p.Stdin.Write(input) // a child need not read its input
		p.Stdin.Close()
	}()
	out, readErr := io.ReadAll(io.LimitReader(p.Stdout, limit))
	if int64(len(out)) == limit {
		dropped, readErr = io.Copy(io.Discard, io.LimitReader(p.Stdout, maxDropped))
	}
	if dropped == maxDropped {
		return out, dropped, fmt.Errorf("%s was stopped after printing more than %s", c.Args[0], text.Size(maxDropped))
	}
	if err = p.Wait(); ctx.Err() != nil {
		return out, dropped, context.Cause(ctx)
	}
	return out, dropped, errors.Join(err, readErr)
}

func closeAll(files ...io.Closer) {
	for _, f := range files {
		f.Close()
	}
}
