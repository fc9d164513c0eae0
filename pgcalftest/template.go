package pgcalftest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/pgcalf/pgcalf"
)

// Template is a migrated database, of which each test gets a fork. Make one for a package's tests, as a
// variable. It is safe for concurrent use.
type Template struct {
	migrate func(context.Context, *pgcalf.DB) error
	options []pgcalf.Option

	once sync.Once
	db   *pgcalf.DB
	err  error
}

// NewTemplate returns a template that is opened with the options and given to migrate when a test first
// needs it. What migrate commits is in every fork. It must not close the database.
func NewTemplate(migrate func(context.Context, *pgcalf.DB) error, options ...pgcalf.Option) *Template {
	return &Template{migrate: migrate, options: options}
}

// New returns a fork of the template. If the migration failed, so does the test. The options are those of [pgcalf.DB.Fork].
func (tp *Template) New(t testing.TB, options ...pgcalf.Option) *pgcalf.DB {
	t.Helper()
	if tp.once.Do(tp.build); tp.err != nil {
		t.Fatalf("pgcalftest: %v", tp.err)
	}
	db, err := tp.db.Fork(append([]pgcalf.Option{logTo(t)}, options...)...)
	return own(t, db, err)
}

// build belongs to no test, since the one that starts it may end first.
func (tp *Template) build() {
	tp.err = errors.New("the migration did not return")
	db, err := pgcalf.Open("", tp.options...)
	if tp.db = db; err == nil {
		if err = tp.migrate(context.Background(), db); err != nil {
			err = fmt.Errorf("the migration failed: %w", err)
		}
	}
	tp.err = err
}

// Close frees the template, which then gives no more forks. Those that it gave are not affected. A
// process that is about to end need not call it, unless it checks for goroutines that are left.
func (tp *Template) Close() error {
	if tp.once.Do(func() { tp.err = pgcalf.ErrClosed }); tp.db == nil {
		return nil
	}
	return tp.db.Close()
}
