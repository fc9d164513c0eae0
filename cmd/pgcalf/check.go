package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/toast"
)

// errDamaged ends a check that has printed its problems.
var errDamaged = errors.New("pgcalf: the data directory is damaged")

func parseCheckFlags(args []string) (dir string, err error) {
	flags := flag.NewFlagSet("check", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	if err = flags.Parse(args); err == nil && (flags.NArg() != 1 || flags.Arg(0) == "") {
		err = errors.New("check takes one directory")
	}
	return flags.Arg(0), misuse(err)
}

// check opens a directory under an overlay, so that not even its recovery changes it.
func check(ctx context.Context, args []string, stdout io.Writer) (err error) {
	dir, err := parseCheckFlags(args)
	if err != nil {
		return err
	}
	fs := vfs.ReadOnly()
	defer func() { err = errors.Join(err, fs.Close()) }()
	problems := 0
	checked, err := session.CheckDirectory(ctx, session.Config{Dir: dir, FS: fs, Codecs: toast.NewRegistry()}, func(problem error) {
		problems++
		printError(stdout, problem)
	})
	if err != nil {
		return fmt.Errorf("pgcalf: %w", err)
	}
	_, err = fmt.Fprintf(stdout, "databases: %d, tables: %d, indexes: %d, problems: %d\n", checked.Databases, checked.Tables, checked.Indexes, problems)
	if problems > 0 {
		return errDamaged
	}
	return err
}
