package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/replication/backup"
)

func backUp(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("backup", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	skipVerify, shown := flags.Bool("no-verify", false, ""), flags.Bool("progress", isTerminal(stderr), "")
	err := flags.Parse(args)
	if err == nil && (flags.NArg() != 2 || flags.Arg(0) == "" || flags.Arg(1) == "") {
		err = errors.New("backup takes a URL or a directory to copy, and a directory for the copy")
	}
	if err != nil {
		return misuse(err)
	}
	bar := progressBar{out: io.Discard}
	if *shown {
		bar.out = stderr
	}
	source, dir, take := flags.Arg(0), flags.Arg(1), backup.OfDirectory
	if namesServer(source) {
		take = backup.OfServer
	}
	err = take(ctx, source, dir, backup.Options{Report: bar.show, SkipVerify: *skipVerify})
	if bar.end(); err != nil {
		return fmt.Errorf("pgcalf: backup failed: %w", err)
	}
	outcome := "verified"
	if *skipVerify {
		outcome = "not verified"
	}
	_, err = fmt.Fprintf(stdout, "copied %s to %s, %s\n", megabytes(bar.last.Done), dir, outcome)
	return err
}

// namesServer tells a connection string, which may hold a password, from a directory.
func namesServer(source string) bool {
	_, missing := os.Stat(source)
	return strings.HasPrefix(source, "postgres://") || strings.HasPrefix(source, "postgresql://") || missing != nil && strings.Contains(source, "=")
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20)) }

// progressBar redraws one line.
type progressBar struct {
	out   io.Writer
	last  backup.Progress
	drawn time.Time
}

func (b *progressBar) show(p backup.Progress) {
	if b.last = p; time.Since(b.drawn) >= 100*time.Millisecond || p.Verifying {
		b.draw()
	}
}

func (b *progressBar) draw() {
	const width = 30
	p, activity := b.last, ""
	if p.Verifying {
		activity = ", verifying"
	}
	part := min(float64(p.Done)/float64(max(p.Total, 1)), 1)
	_, _ = fmt.Fprintf(b.out, "\r[%-*s] %3.0f%%  %s of %s%s", width, strings.Repeat("=", int(part*width)), 100*part, megabytes(p.Done), megabytes(p.Total), activity)
	b.drawn = time.Now()
}

func (b *progressBar) end() {
	if !b.drawn.IsZero() {
		b.draw()
		_, _ = fmt.Fprintln(b.out)
	}
}
