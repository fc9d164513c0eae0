package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/server/script"
)

// A source is the SQL of -c, or the file of -f.
type source struct{ name, sql string }

type sqlFlags struct {
	dir, database string
	sources       []source
}

func parseSQLFlags(args []string) (f sqlFlags, err error) {
	flags := flag.NewFlagSet("sql", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&f.dir, "D", "", "")
	flags.StringVar(&f.database, "d", "postgres", "")
	flags.Func("c", "", func(sql string) error {
		f.sources = append(f.sources, source{sql: sql})
		return nil
	})
	flags.Func("f", "", func(name string) error {
		f.sources = append(f.sources, source{name: name})
		return nil
	})
	if err = flags.Parse(args); err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	if f.sources == nil {
		f.sources = []source{{name: "-"}}
	}
	return f, misuse(err)
}

func (s *source) read() (err error) {
	var text []byte
	switch s.name {
	case "":
		return nil
	case "-":
		s.name = "<stdin>"
		text, err = io.ReadAll(os.Stdin)
	default:
		text, err = os.ReadFile(s.name)
	}
	s.sql = string(text)
	return err
}

// runSQL runs statements in process, until one fails.
func runSQL(ctx context.Context, args []string, stdout, stderr io.Writer) (err error) {
	flags, err := parseSQLFlags(args)
	if err != nil {
		return err
	}
	for i := range flags.sources {
		if err := flags.sources[i].read(); err != nil {
			return fmt.Errorf("pgcalf: %w", err)
		}
	}
	db, err := pgcalf.Open(flags.dir, pgcalf.Logger(slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	config := &db.Config(flags.database).ConnConfig.Config
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { printError(stderr, serverError{(*pgconn.PgError)(n)}) }
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return fromServer(err)
	}
	defer conn.Close(ctx)
	out := bufio.NewWriter(stdout)
	for _, s := range flags.sources {
		if err := s.run(ctx, conn, out); err != nil {
			return err
		}
	}
	if conn.TxStatus() != 'I' {
		return errors.New("pgcalf: a transaction was left open, and has been rolled back")
	}
	return nil
}

func (s source) run(ctx context.Context, conn *pgconn.PgConn, out *bufio.Writer) error {
	for statement := range script.Statements(s.sql) {
		var rows *table
		tag, err := statement.Run(ctx, conn, out, func(result *pgconn.ResultReader) { rows = readTable(result) })
		if err == nil && rows != nil {
			rows.print(out)
		}
		if err == nil && tag.String() != "" && (rows == nil || tag.Insert() || tag.Update() || tag.Delete()) {
			_, _ = fmt.Fprintln(out, tag) // Flush has the error.
		}
		switch flushed := out.Flush(); {
		case err != nil && s.name != "":
			return fmt.Errorf("%s:%d: %w", s.name, statement.ErrorLine(err), fromServer(err))
		case err != nil:
			return fromServer(err)
		case flushed != nil:
			return flushed
		}
	}
	return nil
}

// A serverError is an error or a notice that reads as it does in psql.
type serverError struct{ *pgconn.PgError }

func fromServer(err error) error {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return serverError{e}
	}
	return err
}

func (e serverError) Error() string {
	where := e.Where
	if e.Severity != "ERROR" {
		where = ""
	}
	return e.Severity + ":  " + e.Message + furtherLines(e.Detail, e.Hint, where)
}
