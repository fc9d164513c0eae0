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
	"runtime"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf"
)

type serveFlags struct {
	dir, pprof string
	port       uint
	options    []pgcalf.Option
}

func parseServeFlags(args []string) (f serveFlags, err error) {
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&f.dir, "D", "", "")
	flags.UintVar(&f.port, "p", 5432, "")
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
	defer runtime.KeepAlive(newBallast())
	logger := slog.New(slog.NewTextHandler(stderr, nil))
	db, err := pgcalf.Open(flags.dir, append(flags.options, pgcalf.Logger(logger))...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	url, err := db.Listen(fmt.Sprintf("127.0.0.1:%d", flags.port))
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(stdout, url); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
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
