package archive

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Command is the value of a setting such as archive_command.
type Command struct{ Setting, Text string }

// Placeholders are what follows a percent sign, and what that stands for.
type Placeholders map[byte]string

func (c Command) expand(values Placeholders) (string, error) {
	var line strings.Builder
	invalid := pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, c.Setting, c.Text)
	for rest := c.Text; ; rest = rest[1:] {
		before, after, found := strings.Cut(rest, "%")
		if line.WriteString(before); !found {
			return line.String(), nil
		}
		if rest = after; rest == "" {
			return "", invalid.WithDetail(`String ends unexpectedly after escape character "%%".`)
		}
		switch value, known := values[rest[0]]; {
		case rest[0] == '%':
			line.WriteByte('%')
		case known:
			line.WriteString(quote(value))
		default:
			return "", invalid.WithDetail(`String contains unexpected placeholder "%%%c".`, rest[0])
		}
	}
}

// quote leaves a harmless name bare, since commands often put quotes of their own around it.
func quote(name string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./"
	if name != "" && strings.Trim(name, harmless) == "" {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

// Run runs the command in a directory. The end of ctx kills it, with its children.
func (c Command) Run(ctx context.Context, dir string, values Placeholders) error {
	line, err := c.expand(values)
	if err != nil {
		return err
	}
	var output beginning
	shell := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	shell.Dir, shell.Stdout, shell.Stderr, shell.WaitDelay = dir, &output, &output, time.Second
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	if err := shell.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s failed: %w: %q", c.Setting, err, strings.TrimSpace(string(output)))
	}
	return nil
}

// Declined reports whether a command ran and said no. It did not if the shell could not run it, or a signal ended it.
func Declined(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() > 0 && exit.ExitCode() <= 125
}

// beginning keeps as much of an output as is worth logging.
type beginning []byte

func (b *beginning) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 1<<10-len(*b))]...)
	return len(p), nil
}
