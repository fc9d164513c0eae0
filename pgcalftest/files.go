package pgcalftest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/server/script"
)

// NewTemplateFS returns a template that is made by running the .sql files of fsys and its directories,
// in the order of their paths, in which numbers count by value: 2_b.sql comes before 10_a.sql.
//
// Each file runs on a new connection, a statement at a time as in psql, so it may be the output of
// pg_dump. What undoes a migration is left out: files named down.sql or *.down.sql, and the rest of a
// file from a line "-- +goose Down", "-- +migrate Down" or "-- migrate:down".
func NewTemplateFS(fsys fs.FS, options ...pgcalf.Option) *Template {
	return NewTemplate(func(ctx context.Context, db *pgcalf.DB) error {
		names, err := migrationNames(fsys)
		for i := 0; err == nil && i < len(names); i++ {
			err = runFile(ctx, db, fsys, names[i])
		}
		return err
	}, options...)
}

var (
	digits     = regexp.MustCompile(`[0-9]+`)
	downMarker = regexp.MustCompile(`(?im)^--\s*(\+goose\s+|\+migrate\s+|migrate:)down\b`)
)

func migrationNames(fsys fs.FS) (names []string, err error) {
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		base := "." + strings.ToLower(path.Base(name))
		if err == nil && !entry.IsDir() && strings.HasSuffix(base, ".sql") && !strings.HasSuffix(base, ".down.sql") {
			names = append(names, name)
		}
		return err
	})
	if len(names) == 0 {
		return nil, cmp.Or(err, errors.New("there is no .sql file"))
	}
	padded := func(name string) string {
		return digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%032s", number) })
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(padded(a), padded(b)) })
	return names, err
}

func runFile(ctx context.Context, db *pgcalf.DB, fsys fs.FS, name string) error {
	text, err := fs.ReadFile(fsys, name)
	if err != nil {
		return err
	}
	conn, err := pgconn.ConnectConfig(ctx, &db.Config("postgres").ConnConfig.Config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for statement := range script.Statements(downMarker.Split(string(text), 2)[0]) {
		if _, err := statement.Run(ctx, conn, io.Discard, func(*pgconn.ResultReader) {}); err != nil {
			return fmt.Errorf("%s:%d: %w", name, statement.ErrorLine(err), err)
		}
	}
	if conn.TxStatus() != 'I' {
		return fmt.Errorf("%s leaves a transaction open", name)
	}
	return nil
}
