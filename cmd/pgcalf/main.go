// Command pgcalf runs a pgcalf database as a server for PostgreSQL's clients.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/pgcalf/pgcalf/settings"
)

const usage = `pgcalf is PostgreSQL 16 as a Go library. This command runs it as a server.

Usage:
  pgcalf serve [-D DIR] [-p PORT] [-c NAME=VALUE]...
  pgcalf version

Options of serve:
  -D DIR          keep the data in DIR; without it, everything is in memory
  -p PORT         listen on this port of 127.0.0.1 (default 5432; 0 picks a free one)
  -c NAME=VALUE   give a setting its value, as in postgresql.conf; the last of a name wins
  --pprof ADDR    serve Go's profiles at http://ADDR/debug/pprof/ (loopback only)

serve prints the URL to connect to. The user and the database are both "postgres",
with no password. SIGINT or SIGTERM stops it cleanly.
`

// usageError is a mistake in the command line.
type usageError struct{ error }

func main() {
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restoreSignals) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run carries out a command line and returns the exit status. A server runs until ctx ends.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	err := dispatch(ctx, args, stdout, stderr)
	if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(stdout, usage)
	}
	if _, misused := errors.AsType[usageError](err); misused {
		_, _ = fmt.Fprintf(stderr, "pgcalf: %v\nTry \"pgcalf --help\".\n", err)
		return 2
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, err)
		return 1
	}
	return 0
}

func dispatch(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if len(args) == 0 {
		return usageError{errors.New("no command given")}
	}
	switch args[0] {
	case "serve":
		return serve(ctx, args[1:], stdout, stderr)
	case "version", "--version", "-V":
		_, err := fmt.Fprintf(stdout, "pgcalf %s (PostgreSQL %s)\n", version(), settings.ServerVersion)
		return err
	case "help", "--help", "-h":
		return flag.ErrHelp
	}
	return usageError{fmt.Errorf("unknown command %q", args[0])}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
