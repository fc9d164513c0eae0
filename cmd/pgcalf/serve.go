package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	_ "net/http/pprof" // served only with --pprof
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/expr"
)

type serveFlags struct {
	dir, pprof, passwordFile string
	options                  []pgcalf.Option
}

func parseServeFlags(args []string) (f serveFlags, err error) {
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&f.dir, "D", "", "")
	flags.StringVar(&f.passwordFile, "pwfile", "", "")
	for letter, name := range map[string]string{"p": "port", "k": "unix_socket_directories"} {
		flags.Func(letter, "", func(value string) error {
			f.options = append(f.options, pgcalf.Set(name, value))
			return nil
		})
	}
	flags.StringVar(&f.pprof, "pprof", "", "")
	flags.Func("c", "", func(setting string) error {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return errors.New("want NAME=VALUE")
		}
		f.options = append(f.options, pgcalf.Set(name, value))
		return nil
	})
	if err = flags.Parse(args); err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	return f, misuse(err)
}

func serve(ctx context.Context, args []string, stdout, stderr io.Writer) (err error) {
	flags, err := parseServeFlags(args)
	if err != nil {
		return err
	}
	if flags.pprof != "" {
		profiler, err := serveProfiles(flags.pprof)
		if err != nil {
			return fmt.Errorf("pgcalf: cannot serve profiles on %q: %w", flags.pprof, err)
		}
		defer func() { _ = profiler.Close() }()
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	defer runtime.KeepAlive(newBallast())
	logger := slog.New(slog.NewTextHandler(stderr, nil))
	db, err := pgcalf.Open(flags.dir, append(flags.options, pgcalf.Logger(logger))...)
	if errors.Is(err, pgcalf.ErrRecoveryTargetReached) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := setPassword(ctx, db, flags.passwordFile); err != nil {
		return fmt.Errorf("pgcalf: cannot set the password: %w", err)
	}
	urls, err := db.ListenAsConfigured()
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(stdout, strings.Join(urls, "\n")); err != nil {
		return err
	}
	recovered := make(chan error, 1)
	go func() { recovered <- db.AwaitRecovery(ctx) }()
	for {
		select {
		case err := <-recovered:
			if errors.Is(err, pgcalf.ErrRecoveryTargetReached) || ctx.Err() != nil {
				return nil
			} else if err != nil {
				return err
			}
		case <-hangups:
			_ = db.Reload() // It logs what is wrong.
		case <-ctx.Done():
			return nil
		}
	}
}

// setPassword gives the role postgres the first line of a file, if one is named. A standby has its primary's.
func setPassword(ctx context.Context, db *pgcalf.DB, file string) error {
	if file == "" || db.InRecovery() {
		return nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	line, _, _ := strings.Cut(string(text), "\n")
	if line = strings.TrimSuffix(line, "\r"); line == "" {
		return fmt.Errorf("the first line of %q is empty", file)
	}
	db.SQL().SetMaxIdleConns(0) // It would hold a place, and keep the database from being copied.
	_, err = db.SQL().ExecContext(ctx, "ALTER ROLE postgres PASSWORD "+expr.QuoteLiteral(line))
	return err
}

func serveProfiles(address string) (*http.Server, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() {
		return nil, errors.New("only a loopback address is allowed")
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	profiler := &http.Server{ReadHeaderTimeout: time.Minute}
	go func() { _ = profiler.Serve(listener) }()
	return profiler, nil
}
