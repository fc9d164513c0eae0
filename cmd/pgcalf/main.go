// Command pgcalf runs a pgcalf database as a server for PostgreSQL's clients, runs SQL in one, or copies or checks its files.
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

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
)

const usage = `pgcalf is PostgreSQL 16 as a Go library. This command runs it as a server.

Usage:
  pgcalf serve [-D DIR] [-p PORT] [-k DIR] [--pwfile FILE] [-c NAME=VALUE]...
  pgcalf sql [-D DIR] [-d DATABASE] [-c SQL | -f FILE]...
  pgcalf backup [--progress] [--no-verify] URL|DIR COPY
  pgcalf check DIR
  pgcalf version

Options of serve:
  -D DIR          keep the data in DIR; without it, everything is in memory
  -p PORT         listen on this port (default 5432; 0 picks a free one)
  -k DIR          listen on a Unix socket in DIR too
  --pwfile FILE   give the user "postgres" the password in the first line of FILE
  -c NAME=VALUE   give a setting its value, over postgresql.conf; the last of a name wins
  --pprof ADDR    serve Go's profiles at http://ADDR/debug/pprof/ (loopback only)

serve prints the URLs to connect to. The first user and database are both "postgres".
It listens on localhost; -c listen_addresses=... goes wider once that user has a
password. SIGINT or SIGTERM stops it cleanly, and SIGHUP has it read
DIR/postgresql.conf again.

sql runs statements without a server, and prints their results as tables. They come
from each -c and -f in turn, or else from standard input, and may be the output of
pg_dump. It stops at the first error, and exits with 1. Without -D the database is
in memory; with it, DIR must not be in use.

backup copies the server at a postgres:// URL while it is written to, or a data
directory that is not in use, to the empty directory COPY, and then verifies that as
check does. It shows its progress on a terminal. If it fails, it leaves nothing.

check verifies a data directory that is not in use: its log, the checksum of every
block, every large value, and every index against its table. It changes nothing,
even after a crash. It prints each problem and a summary, and exits with 1 if it
found a problem or could not open DIR.
`

// usageError is a mistake in the command line.
type usageError struct{ error }

// misuse marks an error of parsing flags as one, unless it asks for help.
func misuse(err error) error {
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return err
	}
	return usageError{err}
}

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
		printError(stderr, err)
		return 1
	}
	return 0
}

// printError adds the lines that psql would.
func printError(w io.Writer, err error) {
	e := pgerr.From(err)
	_, _ = fmt.Fprintf(w, "%v%s\n", err, furtherLines(e.Detail, e.Hint, e.Where))
}

func furtherLines(detail, hint, where string) (lines string) {
	for _, line := range [][2]string{{"DETAIL", detail}, {"HINT", hint}, {"CONTEXT", where}} {
		if line[1] != "" {
			lines += "\n" + line[0] + ":  " + line[1]
		}
	}
	return lines
}

func dispatch(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if len(args) == 0 {
		return usageError{errors.New("no command given")}
	}
	switch args[0] {
	case "serve":
		return serve(ctx, args[1:], stdout, stderr)
	case "sql":
		return runSQL(ctx, args[1:], stdout, stderr)
	case "backup":
		return backUp(ctx, args[1:], stdout, stderr)
	case "check":
		return check(ctx, args[1:], stdout)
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
