package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// asCommand makes the test binary act as the command, so that it can be sent signals.
const asCommand = "PGCALF_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestCommandLines(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, c := range []struct {
		args   string
		status int
		output string
	}{
		{"--help", 0, "Usage:"},
		{"serve --help", 0, "Usage:"},
		{"check --help", 0, "check verifies"},
		{"check", 2, "one directory"},
		{"check a b", 2, "one directory"},
		{"check .", 1, "is not a data directory"},
		{"check nowhere", 1, "is not a data directory"},
		{"version", 0, "(PostgreSQL 16"},
		{"serve -p 0 --pprof 127.0.0.1:0", 0, "postgres://postgres@127.0.0.1:"},
		{"", 2, "no command"},
		{"graze", 2, `unknown command "graze"`},
		{"serve here", 2, `unexpected argument "here"`},
		{"serve -c work_mem", 2, "NAME=VALUE"},
		{"serve -c work_mem=lots", 1, `invalid value for parameter "work_mem"`},
		{"serve -p 70000", 1, `"port"`},
		{"serve -p 0 -c listen_addresses=*", 1, "has a password"},
		{"serve -p 0 --pwfile nowhere", 1, "cannot set the password"},
		{"serve -p 0 --pprof :0", 1, "loopback"},
	} {
		var output strings.Builder
		if status := run(stopped, strings.Fields(c.args), &output, &output); status != c.status || !strings.Contains(output.String(), c.output) {
			t.Errorf("pgcalf %s: status %d, output %q", c.args, status, output.String())
		}
	}
}

func TestSignalsStopTheServerCleanly(t *testing.T) {
	dir := t.TempDir()
	for before, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		command := exec.CommandContext(t.Context(), os.Args[0], "serve", "-D", dir, "-p", "0")
		command.Env, command.Stderr = append(os.Environ(), asCommand+"=1"), t.Output()
		stdout, err := command.StdoutPipe()
		if err != nil || command.Start() != nil {
			t.Fatal("could not start the command:", err)
		}
		if visits := visit(t, stdout); visits != int64(before+1) {
			t.Errorf("got %d visits after %d restarts", visits, before)
		}
		if err := command.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if err := command.Wait(); err != nil {
			t.Errorf("after %v: %v", signal, err)
		}
	}
}

// visit connects to the URL that the server prints, and counts itself.
func visit(t *testing.T, stdout io.Reader) (visits int64) {
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pgx.Connect(t.Context(), strings.TrimSpace(url))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	tag, err := conn.Exec(t.Context(), "create table if not exists visit (n int); insert into visit values (1); table visit")
	if err != nil {
		t.Fatal(err)
	}
	return tag.RowsAffected()
}
