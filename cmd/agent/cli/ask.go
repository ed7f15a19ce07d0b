package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// canAsk reports whether a person is there to answer a question.
func (a *app) canAsk() bool { return !a.flags.noStdin && isTerminal(a.stdin) && isTerminal(a.stderr) }

// ask shows a prompt and returns the line typed. Check canAsk first.
func (a *app) ask(ctx context.Context, prompt string) (string, error) {
	if a.answers == nil {
		a.answers = bufio.NewReader(a.stdin)
	}
	fmt.Fprint(a.stderr, a.safe(prompt))
	line, err := await(ctx, func() (string, error) { return a.answers.ReadString('\n') })
	if err != nil {
		fmt.Fprintln(a.stderr)
		return "", context.Canceled // Ctrl-D gives up, as Ctrl-C does
	}
	return strings.TrimSpace(line), nil
}

// askSecret is ask without showing what is typed.
func (a *app) askSecret(ctx context.Context, prompt string) (string, error) {
	fd := int(a.stdin.(*os.File).Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }() // Ctrl-C would leave echo off
	fmt.Fprint(a.stderr, a.safe(prompt))
	defer fmt.Fprintln(a.stderr)
	secret, err := await(ctx, func() ([]byte, error) { return term.ReadPassword(fd) })
	return strings.TrimSpace(string(secret)), err
}

// confirm asks a question whose default answer is no, as it is with nobody to ask.
func (a *app) confirm(ctx context.Context, question string) bool {
	if !a.canAsk() {
		return false
	}
	answer, _ := a.ask(ctx, question+" [y/N] ")
	return slices.Contains([]string{"y", "yes", "是"}, strings.ToLower(answer))
}

// await lets Ctrl-C end a read that cannot itself be interrupted.
func await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
